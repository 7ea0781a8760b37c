// The source with the chosen marks and signs spliced in where review/splices.py says they go.

import { KINDS, MARKS } from "./kinds.js";
import { isSpeech, signsOf } from "./signs.js";

export function exportedSource(edition) {
  const { source, offsets, slots, speechSlots, signPlaces, old, longMarks } = edition.data;
  const points = [...source, ""];
  const splices = { word: [], mark: [], speech: [], opening: [] }; // the order at one place
  for (let gap = 0; gap < offsets.length; gap++) {
    if (edition.mark(gap) === old[gap]) continue;
    const inSpeech = speechSlots[gap]?.find(([first]) => isSpeech(edition, ["quotation", first, gap]));
    const slot = inSpeech?.[1] ?? slots[gap] ?? offsets[gap] + 1;
    if (old[gap]) points.fill("", slot, longMarks[slot] ?? slot + 1);
    splices.mark.push([slot, MARKS[edition.mark(gap)]]);
  }
  for (const { span, gap, side, text } of signsOf(edition, edition.standing.spans.filter(([kind]) => KINDS[kind].signs))) {
    splices[side].push([signPlaces[span[0]][side][gap] ?? offsets[gap] + (side !== "opening"), text]);
  }
  for (const [at, text] of Object.values(splices).flat().reverse()) points[at] = text + points[at];
  return points.join("");
}
