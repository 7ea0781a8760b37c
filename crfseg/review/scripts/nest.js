// Spans, each [kind, first, last], that are taken only if they nest. See corrections/nest.py.

import { KINDS } from "./kinds.js";

const BLOCK = 64;

export const keyOf = (span) => span.join(":");
export const encloses = ([, a, b], [, c, d]) => a <= c && d <= b;
export const overlaps = ([, a, b], [, c, d]) => a <= d && c <= b;

function holds(outer, inner) {
  if (outer[0] === inner[0]) return KINDS[outer[0]].levels > 1 && encloses(outer, inner) && !encloses(inner, outer);
  return KINDS[outer[0]].layer < KINDS[inner[0]].layer && encloses(outer, inner);
}

export const clashes = (one, other) => overlaps(one, other) && !holds(one, other) && !holds(other, one);

export class Nest {
  constructor(sheet) {
    this.sheet = sheet;
    this.blocks = new Map();
    for (const span of sheet.data.oldSpans) this.add(span);
  }

  add(span) {
    for (const block of blocksOf(span)) (this.blocks.get(block) ?? this.blocks.set(block, []).get(block)).push(span);
  }

  overlapping(span) {
    return [...new Set(blocksOf(span).flatMap((block) => this.blocks.get(block) ?? []))].filter((other) => overlaps(span, other));
  }

  isOfSource(span) {
    return this.sheet.oldSpans.has(keyOf(span));
  }

  suitsSource(span) {
    const [[kind, first, last], { sheet }] = [span, this];
    const [start, end] = sheet.passage(first);
    if (first > last || last > end) return false;
    if (KINDS[kind].signs && (sheet.fixed.has(last) || (first > start && sheet.fixed.has(first - 1)))) return false;
    if (!KINDS[kind].holds_marks && sheet.data.old.slice(first, last).some(Boolean)) return false;
    const meetsLoose = (own) => sheet.looseSpans.has(keyOf(own)) && KINDS[kind].layer < KINDS[own[0]].layer && (own[1] === first || own[2] === last);
    const spares = (own) => !clashes(span, own) && !meetsLoose(own) && (own[0] !== kind || (own[1] < first && last < own[2]));
    return this.overlapping(span).filter((other) => this.isOfSource(other)).every(spares);
  }

  clashing(span) {
    return this.overlapping(span).filter((other) => clashes(span, other));
  }

  depth(span) {
    const outer = this.overlapping(span).filter((other) => other[0] === span[0] && encloses(other, span) && !encloses(span, other));
    return new Set(outer.map(keyOf)).size;
  }
}

function blocksOf([, first, last]) {
  const blocks = [];
  for (let block = Math.floor(first / BLOCK); block * BLOCK <= last; block++) blocks.push(block);
  return blocks;
}
