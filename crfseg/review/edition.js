// The state of the proofreading, with nothing of the screen in it. A gap is known by its number.

const CORRECTIONS_FORMAT = "crfseg-corrections";
const CORRECTIONS_VERSION = 1;
const SCALE = 1000;
const DOUBTFUL = 0.15;

class Edition {
  constructor(data) {
    this.data = data;
    this.size = data.offsets.length;
    this.threshold = data.threshold;
    this.corrections = new Map(); // gap -> mark, where 0 is none
    this.seen = new Set(); // gaps that the search for doubts has shown already
    this.carried = new Set(data.carried); // gaps that another edition decided
    this.past = [];
    this.future = [];
  }

  mark(gap) {
    const { old, proposed, chances } = this.data;
    return this.corrections.get(gap) ?? (old[gap] || chances[gap] >= this.threshold ? proposed[gap] : 0);
  }

  author(gap) {
    if (this.corrections.has(gap)) return "corrected";
    if (this.data.old[gap] && this.mark(gap) === this.data.old[gap]) return "editor";
    return this.carried.has(gap) ? "carried" : "machine";
  }

  // The probability that the gap is wrong as it stands.
  doubt(gap) {
    if (this.corrections.has(gap)) return 0;
    const chance = this.data.chances[gap];
    return (chance >= this.threshold ? SCALE - chance : chance) / SCALE;
  }

  mostDoubtful() {
    let best = null;
    let highest = 0;
    for (let gap = 0; gap < this.size; gap++) {
      const doubt = this.doubt(gap);
      if (doubt > highest && !this.seen.has(gap)) [best, highest] = [gap, doubt];
    }
    if (best !== null) this.seen.add(best);
    return best;
  }

  correct(gap, mark) {
    this.change([[gap, mark]]);
  }

  toggle(gap) {
    this.correct(gap, this.mark(gap) ? 0 : this.data.proposed[gap]);
  }

  // An edit is a list of [gap, mark]; an undefined mark hands the gap back to the machine.
  change(edit) {
    this.past.push(this.apply(edit));
    this.future = [];
  }

  apply(edit) {
    const inverse = edit.map(([gap]) => [gap, this.corrections.get(gap)]);
    for (const [gap, mark] of edit) {
      if (mark === undefined) this.corrections.delete(gap);
      else this.corrections.set(gap, mark);
    }
    return inverse;
  }

  // Each returns a gap that it changed, if there was anything to do.
  undo() {
    return this.travel(this.past, this.future);
  }

  redo() {
    return this.travel(this.future, this.past);
  }

  travel(from, to) {
    const edit = from.pop();
    if (edit) to.push(this.apply(edit));
    return edit?.[0]?.[0];
  }

  // The source with the chosen marks, and nothing else changed.
  exported() {
    const { source, slots, old, longMarks, marks } = this.data;
    const points = Array.from(source);
    const before = new Map();
    for (let gap = 0; gap < this.size; gap++) {
      const mark = this.mark(gap);
      const slot = slots[gap];
      if (mark === old[gap]) continue;
      if (old[gap]) points.fill("", slot, slot + (longMarks[slot] ?? 1));
      if (mark) before.set(slot, marks[mark - 1]);
    }
    points.push("");
    for (const [slot, mark] of before) points[slot] = mark + points[slot];
    return points.join("");
  }

  // Gaps are saved by their character's offset, so that the file suits any model.
  saved() {
    const { digest, offsets, marks } = this.data;
    return {
      format: CORRECTIONS_FORMAT,
      version: CORRECTIONS_VERSION,
      source: digest,
      threshold: this.threshold / SCALE,
      corrections: [...this.corrections].map(([gap, mark]) => ({ offset: offsets[gap], mark: marks[mark - 1] ?? "" })),
      seen: [...this.seen].map((gap) => offsets[gap]),
    };
  }

  // Takes all of a saved state or none of it. An error's message is a key of the wording.
  restore(text) {
    const { digest, offsets, marks } = this.data;
    let saved;
    try {
      saved = JSON.parse(text);
    } catch {
      throw new Error("notCorrections");
    }
    if (saved?.format !== CORRECTIONS_FORMAT) throw new Error("notCorrections");
    if (saved.version > CORRECTIONS_VERSION) throw new Error("newer");
    if (!Array.isArray(saved.corrections) || !Array.isArray(saved.seen)) throw new Error("notCorrections");
    if (saved.source !== digest) throw new Error("otherText");
    const gaps = new Map(offsets.map((offset, gap) => [offset, gap]));
    const edit = new Map([...this.corrections.keys()].map((gap) => [gap, undefined]));
    for (const correction of saved.corrections) {
      const mark = ["", ...marks].indexOf(correction?.mark);
      if (mark < 0 || !(saved.threshold > 0 && saved.threshold <= 1)) throw new Error("notCorrections");
      if (!gaps.has(correction.offset)) throw new Error("otherText");
      edit.set(gaps.get(correction.offset), mark);
    }
    this.change([...edit]);
    this.threshold = Math.round(saved.threshold * SCALE) || this.threshold;
    this.seen = new Set(saved.seen.map((offset) => gaps.get(offset)).filter((gap) => gap !== undefined));
  }
}
