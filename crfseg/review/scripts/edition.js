// The state of the proofreading, with nothing of the screen in it.

import { SCALE } from "./kinds.js";
import { keyOf, overlaps } from "./nest.js";
import { Record } from "./record.js";
import { settings } from "./screen.js";
import { Standing, isCorrection, spanOf } from "./standing.js";

const DOUBTFUL = 0.15;

export class Edition {
  // `keep` is given each step that is made here.
  constructor(sheet, recordData, keep) {
    Object.assign(this, { sheet, data: sheet.data, keep });
    this.record = new Record(sheet.data.draft, sheet.size, recordData);
    this.refresh();
  }

  refresh() {
    this.pieces = this.record.ranked();
    this.standing = new Standing(this.sheet, this.pieces);
    const placeless = this.record.standing.filter((decision) => isCorrection(decision) && !this.record.pieces(decision).length);
    this.aside = [...placeless, ...this.standing.unfit];
    this.doubts = null;
  }

  // Shows a threshold while the slider moves. It is decided when that is let go.
  preview(threshold) {
    [this.standing.threshold, this.doubts] = [threshold, null];
  }

  mark(gap) {
    return this.standing.mark(gap);
  }

  author(gap) {
    const { standing } = this;
    const isNoted = standing.corrections[gap] >= 0 && !(standing.isChecked(gap) && this.mark(gap) === standing.machineMark(gap));
    if (isNoted) return "corrected";
    if (standing.isChecked(gap)) return "accepted";
    if (this.data.old[gap] && this.mark(gap) === this.data.old[gap]) return "editor";
    return this.sheet.carried.has(gap) ? "carried" : "machine";
  }

  wasDoubtful(gap) {
    const chance = this.data.chances[gap];
    return (chance >= this.standing.threshold ? SCALE - chance : chance) > DOUBTFUL * SCALE && !this.standing.isClosed[gap];
  }

  isDoubtful(gap) {
    return this.wasDoubtful(gap) && !this.isDecided(gap);
  }

  isDecided(gap) {
    return this.standing.corrections[gap] >= 0 || this.standing.isChecked(gap);
  }

  countDoubts() {
    if (this.doubts === null) {
      this.doubts = 0;
      for (let gap = 0; gap < this.sheet.size; gap++) this.doubts += this.isDoubtful(gap);
    }
    return this.doubts;
  }

  // It goes round the text, so that a gap that was skipped comes back.
  nextGap(from, direction, isWanted) {
    const { order, places, size } = this.sheet;
    for (let step = 1; step <= size; step++) {
      const gap = order[(places[from] + direction * step + size) % size];
      if (isWanted(gap)) return gap;
    }
    return null;
  }

  isParagraphChecked(paragraph) {
    return this.sheet.gapsOf(paragraph).every((gap) => this.standing.isChecked(gap));
  }

  // Each entry has a kind, first, last and value, and takes the place of all that was decided
  // there. A value of null hands the place back to the machine. Entries with a `bundle` are about
  // other files, which `bundles` names.
  decide(entries, { withdrawing = [], bundles } = {}) {
    const own = entries.filter(({ bundle }) => !bundle).map(spanOf);
    const [keys, headings] = [new Set(own.map(keyOf)), own.filter(([kind]) => kind === "heading")];
    const isReplaced = (span) => keys.has(keyOf(span)) || (span[0] === "heading" && headings.some((other) => overlaps(span, other)));
    const replaced = this.pieces.filter((piece) => piece.kind !== "checked" && isReplaced(spanOf(piece)));
    const ids = [...replaced, ...withdrawing].map(({ id }) => id);
    const step = this.record.stepFor(entries.filter(({ value }) => value !== null), ids, settings.author);
    this.make({ ...step, bundles });
  }

  make(step) {
    if (!step.decisions.length) return;
    this.take([step]);
    this.keep(step);
  }

  take(steps) {
    for (const step of steps) this.record.take(step);
    this.refresh();
  }
}
