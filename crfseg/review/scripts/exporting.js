// The source with the chosen marks and signs, and nothing else changed. It mirrors placing.py.

import { CLOSING, OPENING, innerSigns } from "./kinds.js";
import { signsOf } from "./spans.js";

export function exportedSource(edition) {
  const { source, offsets, ends, slots, openings, old, longMarks, marks } = edition.data;
  const points = Array.from(source);
  const signs = signsOf(edition);
  const [closing, opening] = [new Map(), new Map()];
  const write = (where, at, text) => where.set(at, (where.get(at) ?? "") + text);
  const skip = (at, passed) => (points[at] && passed.includes(points[at]) ? skip(at + 1, passed) : at);
  const removed = [];
  for (let gap = 0; gap < edition.size; gap++) {
    const [mark, own] = [edition.mark(gap), signs.get(gap)];
    const [slot, end] = [slots[gap] ?? offsets[gap] + 1, ends[gap] ?? offsets[gap] + 1];
    for (const sign of own?.opening ?? []) {
      let at = openings[gap] ?? offsets[gap];
      while (points[at - 1] && innerSigns(sign, OPENING).includes(points[at - 1])) at--;
      write(opening, at, sign);
    }
    for (const sign of own?.word ?? []) write(closing, skip(end, innerSigns(sign, CLOSING)), sign);
    if (mark !== old[gap] && old[gap]) removed.push(slot);
    if (mark !== old[gap] && mark) write(closing, slot, marks[mark - 1]);
    for (const sign of own?.speech ?? []) write(closing, Math.max(skip(end, `${innerSigns(sign, CLOSING)}${marks}?!.`), slot), sign);
  }
  for (const slot of removed) points.fill("", slot, slot + (longMarks[slot] ?? 1));
  points.push("");
  for (const [at, text] of [...opening, ...closing]) points[at] = text + points[at];
  return points.join("");
}
