// The state of the proofreading, with nothing of the screen in it. sheet.py explains the entries.

export const SCALE = 1000;
const DOUBTFUL = 0.15;

export const parseKey = (key) => key.split(":").map((part, index) => (index ? Number(part) : part));

export class Edition {
  constructor(data, entries = {}) {
    this.data = data;
    this.size = data.offsets.length;
    this.characters = Array.from(data.characters);
    this.order = data.order ?? Array.from(data.offsets.keys()); // notes are shown where they stand
    this.places = new Int32Array(this.size);
    this.order.forEach((gap, place) => (this.places[gap] = place));
    this.carried = new Set(data.carried);
    this.entries = new Map(Object.entries(entries));
    this.past = [];
    this.future = [];
    this.onChange = () => {};
    this.refresh();
  }

  get threshold() {
    return this.entries.get("threshold") ?? this.data.threshold;
  }

  // The first and last gap of the passage that has this one.
  passage(gap) {
    const { starts } = this.data;
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= gap) low = middle;
      else high = middle;
    }
    return [starts[low], (starts[high] ?? this.size) - 1];
  }

  machineMark(gap) {
    const { old, proposed, chances } = this.data;
    if (this.isHeading[gap] || this.isChecked[gap]) return old[gap];
    return old[gap] || chances[gap] >= this.threshold ? proposed[gap] : 0;
  }

  mark(gap) {
    return this.corrections[gap] < 0 ? this.machineMark(gap) : this.corrections[gap];
  }

  author(gap) {
    if (this.isChecked[gap]) return "checked";
    if (this.corrections[gap] >= 0) return "corrected";
    if (this.data.old[gap] && this.mark(gap) === this.data.old[gap]) return "editor";
    return this.carried.has(gap) ? "carried" : "machine";
  }

  isDoubtful(gap) {
    if (this.corrections[gap] >= 0 || this.isChecked[gap] || this.isHeading[gap]) return false;
    const chance = this.data.chances[gap];
    return (chance >= this.threshold ? SCALE - chance : chance) > DOUBTFUL * SCALE;
  }

  countDoubts() {
    let count = 0;
    for (let gap = 0; gap < this.size; gap++) count += this.isDoubtful(gap);
    return count;
  }

  // It goes round the text, so that a doubt that was skipped comes back.
  nextDoubt(from, direction) {
    for (let step = 1; step <= this.size; step++) {
      const gap = this.order[(this.places[from] + direction * step + this.size) % this.size];
      if (this.isDoubtful(gap)) return gap;
    }
    return null;
  }

  // An edit is a list of [key, value]; null hands that back to the machine. `elsewhere` has the
  // edits of other files that belong to the same step.
  change(edit, elsewhere = []) {
    this.past.push({ edit: this.apply(edit), elsewhere });
    this.future = [];
  }

  apply(edit, isOurs = true) {
    const inverse = edit.map(([key]) => [key, this.entries.get(key) ?? null]).reverse();
    for (const [key, value] of edit) {
      if (value === null) this.entries.delete(key);
      else this.entries.set(key, value);
    }
    this.refresh();
    if (isOurs) this.onChange(edit);
    return inverse;
  }

  // Takes the last step of one list back, and returns what is then the last step of the other.
  travel(from, to) {
    const step = from.pop();
    if (!step) return null;
    const elsewhere = step.elsewhere.map(({ name, edit, inverse }) => ({ name, edit: inverse, inverse: edit }));
    to.push({ edit: this.apply(step.edit), elsewhere });
    return to.at(-1);
  }

  refresh() {
    const { starts, headings } = this.data;
    this.corrections = new Int8Array(this.size).fill(-1);
    this.isHeading = new Uint8Array(this.size);
    this.isChecked = new Uint8Array(this.size);
    for (const number of headings) this.isHeading.fill(1, starts[number], starts[number + 1]);
    for (const [key, value] of this.entries) {
      const [kind, first, last] = parseKey(key);
      if (kind === "m") this.corrections[first] = value;
      if (kind === "h") this.isHeading.fill(value, first, last + 1);
      if (kind === "c") this.isChecked.fill(value, first, last + 1);
    }
  }
}
