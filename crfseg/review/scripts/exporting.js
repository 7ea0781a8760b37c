// The source with the chosen marks and signs spliced in where review/splices.py says they go.

import { KINDS, MARKS } from "./kinds.js";
import { isSpeech, signsOf } from "./signs.js";

export function exportedSource(edition) {
  const { source, elements, rooms, roomTagEnd } = edition.data;
  const [points, splices] = [[...source, ""], splicesOf(edition)];
  if (elements.length) nestWithElements(splices, elements);
  for (const { at, end } of splices) if (end) points.fill("", at, end);
  const used = new Set(splices.map(({ at }) => at));
  for (const [start, end] of rooms) if (!points.slice(start + 1, end).some((_, step) => used.has(start + 1 + step))) points.fill("", start, end);
  for (const { at, text } of splices.toReversed()) points[at] = text + points[at];
  return rooms.length ? points.join("").replaceAll(roomTagEnd, ">") : points.join("");
}

// They are in order. One that has an `end` takes the place of an old mark.
function splicesOf(edition) {
  const { offsets, slots, speechSlots, signPlaces, old, longMarks } = edition.data;
  const splices = { word: [], mark: [], speech: [], opening: [] }; // the order at one place
  for (let gap = 0; gap < offsets.length; gap++) {
    if (edition.mark(gap) === old[gap]) continue;
    const inSpeech = speechSlots[gap]?.find(([first]) => isSpeech(edition, ["quotation", first, gap]));
    const at = inSpeech?.[1] ?? slots[gap] ?? offsets[gap] + 1;
    splices.mark.push({ at, text: MARKS[edition.mark(gap)], end: old[gap] && (longMarks[at] ?? at + 1) });
  }
  for (const { span, gap, side, text } of signsOf(edition, edition.standing.spans.filter(([kind]) => KINDS[kind].signs))) {
    splices[side].push({ at: signPlaces[span[0]][side][gap] ?? offsets[gap] + (side !== "opening"), text, span });
  }
  return Object.values(splices).flat().sort((one, other) => one.at - other.at);
}

// Where a sign goes among tags depends on its partner too, so no table can hold that. This is
// `_nested` of text/placing.py: an element is its start, its content's start and end, and its end.
function nestWithElements(splices, elements) {
  const [byStart, byInside, byEnd] = [0, 1, 3].map((edge) => new Map(elements.map((element) => [element[edge], element])));
  const [firsts, pairs] = [new Map(), []];
  splices.forEach(({ span }, number) => span && (firsts.has(span) ? pairs.push([firsts.get(span), number]) : firsts.set(span, number)));
  for (const [first, last] of pairs.sort(([a, b], [c, d]) => a - b - (c - d))) {
    let [start, end] = [splices[first].at, splices[last].at];
    while (byInside.get(start)?.[3] <= end) start = byInside.get(start)[0];
    while (byStart.get(start)?.[3] > end) start = byStart.get(start)[1];
    while (byEnd.get(end)?.[1] <= start && byEnd.get(end)[2] < end) end = byEnd.get(end)[2];
    for (const splice of splices.slice(first, last + 1)) if (!splice.end) splice.at = Math.min(Math.max(splice.at, start), end);
    splices[first].at = start;
  }
}
