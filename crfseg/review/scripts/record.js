// The decisions about the open text, and the steps that made them. See corrections/decisions.py.

let lastTime = 0;
const now = () => (lastTime = Math.max(Date.now(), lastTime + 1));
export const newId = () => Array.from(crypto.getRandomValues(new Uint32Array(2)), (part) => part.toString(36)).join("");

const flipped = (decision) => ({ ...decision, stands: !decision.stands, changed: Math.max(now(), decision.changed + 1) });
const byRank = (one, other) => one.distance - other.distance || other.time - one.time || (one.id < other.id ? -1 : 1);

export class Record {
  // At a desk, a step may also have decisions about other files: `bundles` tells ours.
  constructor(draft, size, { decisions, followed, drafts, steps = [], bundle = "", bundles = null }) {
    Object.assign(this, { draft, size, followed, drafts, bundle, bundles });
    this.decisions = new Map(decisions.map((decision) => [decision.id, decision]));
    [this.past, this.future, this.taken] = [[], [], new Set()];
    for (const step of steps) this.remember(step);
  }

  owns({ bundle }) {
    return !this.bundles || this.bundles.includes(bundle);
  }

  take(step) {
    const own = step.decisions.filter((decision) => this.owns(decision));
    if (!own.length || this.taken.has(step.id)) return;
    for (const decision of own) this.decisions.set(decision.id, decision);
    this.remember(step);
  }

  remember(step) {
    this.taken.add(step.id);
    if (step.undoes) [this.past, this.future] = [this.past.filter(({ id }) => id !== step.undoes), [...this.future, step]];
    else if (!step.isLasting) {
      this.future = step.redoes ? this.future.filter(({ id }) => id !== step.redoes) : [];
      this.past.push(step);
    }
  }

  // A decision by the numbers of the open draft: as nothing if it has no place there just now.
  pieces(decision) {
    if (decision.kind === "threshold") return [decision];
    if (decision.draft === this.draft) return decision.last < this.size ? [decision] : [];
    return (this.followed[decision.id] ?? []).map((piece) => ({ ...decision, ...piece }));
  }

  get standing() {
    return [...this.decisions.values()].filter(({ stands }) => stands);
  }

  // Of two that disagree, the earlier in this list is shown.
  ranked() {
    return this.standing.flatMap((decision) => this.pieces(decision)).sort(byRank);
  }

  // Each entry has a kind, first, last and value. The step is not taken yet.
  stepFor(entries, withdrawnIds, author) {
    const [time, { draft, bundle }] = [now(), this];
    const added = entries.map((entry) => ({ id: newId(), author, time, draft, bundle, stands: true, changed: time, distance: 0, ...entry }));
    return { id: newId(), decisions: [...[...new Set(withdrawnIds)].map((id) => flipped(this.decisions.get(id))), ...added] };
  }

  // `way` is "undoes" or "redoes". A merge is taken back as if it had never been, so that the same
  // file can be loaded again. Any other step is taken back in a way that a colleague learns of.
  stepBack(way) {
    const step = (way === "undoes" ? this.past : this.future).at(-1);
    if (!step) return null;
    const back = step.before ? { decisions: step.before, before: step.decisions } : { decisions: step.decisions.map(flipped) };
    return { id: newId(), [way]: step.id, ...back };
  }

  // As corrections/merging.py has it.
  stepToMerge(theirs, replacing) {
    const { standing } = this;
    const further = 1 + standing.reduce((most, { distance }) => Math.max(most, distance), 0);
    const ids = new Set(theirs.map(({ id }) => id));
    const replaced = standing.filter(({ id }) => replacing && id.startsWith(replacing) && !ids.has(id));
    const decisions = replaced.map((own) => ({ ...own, stands: false, changed: 0 }));
    for (const decision of theirs.filter(({ kind }) => kind !== "threshold" || !standing.length)) {
      const own = this.decisions.get(decision.id);
      if (!own) decisions.push({ ...decision, distance: decision.distance + further });
      else if (decision.changed > own.changed) decisions.push({ ...own, stands: decision.stands, changed: decision.changed });
    }
    const before = decisions.map((decision) => this.decisions.get(decision.id) ?? { ...decision, stands: false, changed: 0 });
    return { id: newId(), decisions, before };
  }
}
