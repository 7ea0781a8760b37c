// What stands, given a sheet and the decisions about it. A test holds it to corrections/applying.py.

import { KINDS, MARKS, isSpanKind } from "./kinds.js";
import { Nest, keyOf } from "./nest.js";

export const AS_IN_SOURCE = ".";
export const spanOf = ({ kind, first, last }) => [kind, first, last];
export const isCorrection = ({ kind }) => kind !== "checked" && kind !== "threshold";

export class Standing {
  constructor(sheet, ranked) {
    this.sheet = sheet;
    this.nest = new Nest(sheet);
    const slider = ranked.find(({ kind, value }) => kind === "threshold" && [0, sheet.data.threshold].includes(value.from));
    this.threshold = slider?.value.to ?? sheet.data.threshold;
    this.takeChecks(ranked.filter(({ kind }) => kind === "checked"));
    this.said = new Map(); // the key of a place -> the correction that stands there
    [this.spans, this.conflicts, this.unfit] = [[], [], []];
    for (const decision of ranked.filter(isCorrection)) this.takeCorrection(decision);
    this.isHeading = sheet.wasHeading.slice();
    this.corrections = new Int8Array(sheet.size).fill(-1);
    for (const { kind, first, last, value } of [...this.said.values()].reverse()) {
      if (kind === "heading") this.isHeading.fill(Number(value), first, last + 1);
      if (kind === "mark") this.corrections[first] = MARKS.indexOf(value);
    }
    for (const span of this.acceptedSpans.values()) if (this.nest.suitsSource(span)) this.offer(span);
    this.isClosed = this.isHeading.slice();
    for (const gap of sheet.fixed) this.isClosed[gap] = 1;
    for (const [kind, first, last] of this.spans) if (!KINDS[kind].holds_marks) this.isClosed.fill(1, first, last);
    for (const span of sheet.data.spans) if (!this.isSettled(span)) this.offer(span);
  }

  isChecked(gap) {
    return this.checkers[gap] >= 0;
  }

  machineMark(gap, { proposed, chances } = this.sheet.data) {
    const { old } = this.sheet.data;
    if (this.isClosed[gap]) return old[gap];
    return old[gap] || chances[gap] >= this.threshold ? proposed[gap] : 0;
  }

  acceptedMark(gap) {
    const { first, value } = this.checks[this.checkers[gap]];
    const digit = value.marks[gap - first];
    return digit === AS_IN_SOURCE || this.sheet.fixed.has(gap) ? this.sheet.data.old[gap] : Number(digit);
  }

  mark(gap) {
    if (this.corrections[gap] >= 0) return this.corrections[gap];
    return this.isChecked(gap) ? this.acceptedMark(gap) : this.machineMark(gap);
  }

  hasInnerMark([, first, last]) {
    for (let gap = first; gap < last; gap++) if (this.mark(gap)) return true;
    return false;
  }

  takeChecks(checks) {
    this.checks = checks;
    this.checkers = new Int32Array(this.sheet.size).fill(-1);
    for (let number = checks.length; number--; ) this.checkers.fill(number, checks[number].first, checks[number].last + 1);
    const spans = checks.flatMap(({ value }, number) =>
      value.spans.filter(([kind, first, last]) => isSpanKind(kind) && last < this.sheet.size && this.checkers[first] === number),
    );
    this.acceptedSpans = new Map(spans.map((span) => [keyOf(span), span]));
  }

  takeCorrection(decision) {
    const [{ kind, first, value }, span] = [decision, spanOf(decision)];
    const [adds, earlier] = [isSpanKind(kind) && value, this.said.get(keyOf(span))];
    if (adds && this.nest.isOfSource(span)) return;
    let fits = adds ? this.nest.suitsSource(span) : isSpanKind(kind) || kind === "heading";
    if (kind === "mark") fits = !this.sheet.fixed.has(first) || value === MARKS[this.sheet.data.old[first]];
    if (!fits) this.unfit.push(decision);
    else if (earlier) this.conflicts.push(...(earlier.value === value ? [] : [decision]));
    else if (this.isHeldBack(decision) || (adds && !this.offer(span))) this.conflicts.push(decision);
    else this.said.set(keyOf(span), decision);
  }

  // Checked text changes only on purpose, and so not by a merge.
  isHeldBack(decision) {
    const [{ kind, first, value }, check] = [decision, this.checks[this.checkers[decision.first]]];
    if (!check || check.distance >= decision.distance || check.author === decision.author) return false;
    if (kind === "mark") return value !== MARKS[this.acceptedMark(first)];
    return value !== (kind === "heading" ? Boolean(this.sheet.wasHeading[first]) : this.acceptedSpans.has(keyOf(spanOf(decision))));
  }

  // Whether one of the machine's spans has to give way. A check settles all signs, but only those
  // other kinds that were shown at the time.
  isSettled(span) {
    const [kind, check] = [KINDS[span[0]], this.checks[this.checkers[span[1]]]];
    if (kind.signs ? check || this.isHeading[span[1]] : check?.value.kinds.includes(kind.name)) return true;
    return !kind.holds_marks && this.hasInnerMark(span);
  }

  offer(span) {
    if (this.said.has(keyOf(span)) || this.nest.clashing(span).length) return false;
    this.nest.add(span);
    return this.spans.push(span) > 0;
  }
}
