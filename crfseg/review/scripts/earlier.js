// What earlier releases saved, or left in the browser, as decisions. See corrections/earlier.py.

import { KINDS, MARKS, SCALE } from "./kinds.js";
import { recall } from "./screen.js";
import { AS_IN_SOURCE } from "./standing.js";

const [WORDS_KEPT, USUAL_THRESHOLD] = [7, 500];

export const idPrefix = (author) => `file:${author}/`;

// Reads a corrections file of version 1 or 2. Returns null if it is about another text.
export function fromOffsets(data, saved, author) {
  if (!Object.hasOwn(data.earlierDigests, saved.source)) return null;
  const [shift, gaps, points] = [data.earlierDigests[saved.source], new Map(), Array.from(data.source)];
  data.offsets.forEach((start, gap) => {
    for (let offset = start; offset < (data.ends[gap] ?? start + 1); offset++) gaps.set(offset - shift, gap);
  });
  const rows = [
    ...saved.corrections.map(({ offset, mark }) => ["mark", offset, offset, mark]),
    ...(saved.spans ?? []).map(({ kind, first, last, is }) => [kind, first, last, Boolean(is)]),
  ];
  const decisions = rows.flatMap(([kind, start, end, value]) => {
    const words = points.slice(Math.max(end + shift + 1 - WORDS_KEPT, 0), end + shift + 1).join("");
    const place = gaps.get(start) <= gaps.get(end) ? { draft: data.draft, first: gaps.get(start), last: gaps.get(end) } : { draft: "", first: 0, last: 0, words };
    return decisionsOf(`${idPrefix(author)}${kind}:${start}:${end}:${kind === "mark" ? value : Number(value)}`, author, kind, value, place);
  });
  // Another column of a table has the same source, and none of the same characters.
  if (decisions.length && !decisions.some(({ draft }) => draft)) return null;
  const threshold = Math.round(saved.threshold * SCALE);
  if (threshold === USUAL_THRESHOLD) return decisions;
  return [...decisions, ...decisionsOf(`${idPrefix(author)}threshold:${threshold}`, author, "threshold", threshold, { draft: data.draft, first: 0, last: 0 })];
}

// Release 0.2.0 stored entries such as "m:7" and "q:3:9", and release 0.1.0 a corrections file.
export function leftInBrowser(data) {
  const work = `crfseg:${data.digest}:${data.reading}`;
  const [entries, threshold] = [recall(work), recall(`${work}:${data.threshold}`)];
  if (!entries) {
    const saved = Object.keys(data.earlierDigests).map((digest) => recall(`crfseg:${digest}`)).find(Boolean);
    return (saved && fromOffsets(data, saved, "")) ?? [];
  }
  const kinds = { m: "mark", h: "heading", c: "checked", threshold: "threshold" };
  for (const { letter, name } of Object.values(KINDS)) kinds[letter] = name;
  return Object.entries({ ...entries, ...(threshold && { threshold }) }).flatMap(([key, number]) => {
    const [letter, first = 0, last = first] = key.split(":");
    const value = { m: MARKS[number], threshold: number }[letter] ?? Boolean(number);
    return decisionsOf(`browser/${key}:${number}`, "", kinds[letter], value, { draft: data.draft, first: Number(first), last: Number(last) });
  });
}

function decisionsOf(id, author, kind, given, place) {
  if (kind === "checked" && !given) return [];
  const values = { checked: { marks: AS_IN_SOURCE.repeat(place.last + 1 - place.first), spans: [], kinds: [] }, threshold: { from: 0, to: given } };
  const value = Object.hasOwn(values, kind) ? values[kind] : given;
  return [{ id, author, time: 0, kind, value, stands: true, changed: 1, distance: 0, bundle: "", ...place }];
}
