// The corrections file. It names characters by their offsets, so that it suits any model.

import { SCALE, parseKey } from "./edition.js";
import { KINDS } from "./kinds.js";

const [FORMAT, VERSION] = ["crfseg-corrections", 2];
const SPAN_KINDS = { ...Object.fromEntries(Object.values(KINDS).map(({ letter, name }) => [letter, name])), h: "heading", c: "checked" };

export function toCorrections(edition) {
  const { digest, offsets, marks } = edition.data;
  const entries = [...edition.entries].map(([key, value]) => [...parseKey(key), value]);
  const corrections = entries
    .filter(([kind]) => kind === "m")
    .map(([, gap, mark]) => ({ offset: offsets[gap], mark: marks[mark - 1] ?? "" }));
  const spans = entries
    .filter(([kind]) => Object.hasOwn(SPAN_KINDS, kind))
    .map(([kind, first, last, is]) => ({ kind: SPAN_KINDS[kind], first: offsets[first], last: offsets[last], is: Boolean(is) }));
  return { format: FORMAT, version: VERSION, source: digest, threshold: edition.threshold / SCALE, corrections, spans };
}

// Returns the file's entries, its threshold, and how many of its corrections lie outside what is
// now read as text. An error's message is a key of the wording.
export function fromCorrections(edition, text) {
  const { digest, marks } = edition.data;
  let saved;
  try {
    saved = JSON.parse(text);
  } catch {
    throw new Error("notCorrections");
  }
  if (saved?.format !== FORMAT) throw new Error("notCorrections");
  if (saved.version > VERSION) throw new Error("newer");
  const spans = saved.spans ?? [];
  if (!Array.isArray(saved.corrections) || !Array.isArray(spans) || !(saved.threshold > 0 && saved.threshold <= 1)) {
    throw new Error("notCorrections");
  }
  if (saved.source !== digest) throw new Error("otherText");
  const gaps = gapsByOffset(edition.data);
  const found = [
    ...saved.corrections.map((each) => ["m", [each?.offset], ["", ...marks].indexOf(each?.mark)]),
    ...spans.map((each) => [Object.keys(SPAN_KINDS).find((k) => SPAN_KINDS[k] === each?.kind), [each?.first, each?.last], Number(Boolean(each?.is))]),
  ];
  if (found.some(([kind, , value]) => !kind || value < 0)) throw new Error("notCorrections");
  const placed = found.filter(([, offsets]) => offsets.every((offset) => gaps.has(offset)));
  if (found.length && !placed.length) throw new Error("otherText");
  const edit = placed.map(([kind, offsets, value]) => [[kind, ...offsets.map((offset) => gaps.get(offset))].join(":"), value]);
  return { edit, threshold: Math.round(saved.threshold * SCALE), unplaced: found.length - placed.length };
}

// An earlier release took some parts of a character, such as an emendation, for characters.
function gapsByOffset({ offsets, ends }) {
  const gaps = new Map();
  offsets.forEach((start, gap) => {
    for (let offset = start; offset < (ends[gap] ?? start + 1); offset++) gaps.set(offset, gap);
  });
  return gaps;
}
