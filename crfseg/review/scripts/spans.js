// Spans, each [letter of its kind, first, last]. They always nest.

import { parseKey } from "./edition.js";
import { KINDS } from "./kinds.js";

const [COLON, SENTENCE_ENDS, LONGEST_WORD] = [5, [2, 6, 7], 3];

const crosses = ([, a, b], [, c, d]) => (a < c && c <= b && b < d) || (c < a && a <= d && d < b);
const encloses = ([, a, b], [, c, d]) => a <= c && d <= b;
const overlaps = ([, a, b], [, c, d]) => a <= d && c <= b;
const layerOf = ([kind]) => KINDS[kind].layer;
const canNest = (one, other) => (one[0] === other[0] ? KINDS[one[0]].levels > 1 : layerOf(one) !== layerOf(other));
const clashes = (one, other) => crosses(one, other) || (!canNest(one, other) && overlaps(one, other));

export function newSpans(edition) {
  const { entries, isChecked, isHeading } = edition;
  const added = [...entries].filter(([key, value]) => value && Object.hasOwn(KINDS, parseKey(key)[0])).map(([key]) => parseKey(key));
  const stands = (span) =>
    !entries.has(span.join(":")) && !isChecked[span[1]] && !isHeading[span[1]] && !added.some((own) => clashes(span, own));
  return [...added, ...edition.data.spans.filter(stands)];
}

// A span holds none of an outer layer, and may not reach the signs that the source has of its own kind.
export function canAdd(edition, span, replaced) {
  const [kind, first, last] = span;
  const others = newSpans(edition).filter((other) => other.join() !== replaced?.join());
  const fits = (other) => {
    if (clashes(span, other) || other.join() === span.join()) return false;
    const [inner, outer] = layerOf(span) > layerOf(other) ? [span, other] : [other, span];
    return !(layerOf(inner) > layerOf(outer) && encloses(inner, outer) && !encloses(outer, inner));
  };
  const spares = (old) => old[0] !== kind || !overlaps(old, span) || (old[1] < first && last < old[2]);
  const { oldSpans } = edition.data;
  if (first > last || last > edition.passage(first)[1] || (!KINDS[kind].holds_marks && hasInnerMark(edition, span))) return false;
  return [...others, ...oldSpans].every(fits) && oldSpans.every(spares);
}

function hasInnerMark(edition, [, first, last]) {
  for (let gap = first; gap < last; gap++) if (edition.mark(gap)) return true;
  return false;
}

export function innermostSpan(edition, gap) {
  const [first, last] = edition.passage(gap);
  const distance = ([, a, b]) => Math.max(a - gap, gap - b, 0) * edition.size + (b - a);
  const near = newSpans(edition).filter(([, start]) => first <= start && start <= last);
  return near.sort((one, other) => distance(one) - distance(other))[0];
}

// For each gap: the signs before its character, those before its mark, and those after that.
export function signsOf(edition, wanted = () => true) {
  const added = newSpans(edition).filter(([kind]) => KINDS[kind].signs);
  const all = [...added, ...edition.data.oldSpans];
  const signs = new Map();
  const at = (gap) => signs.get(gap) ?? signs.set(gap, { opening: [], word: [], speech: [] }).get(gap);
  const innerFirst = (one, other) => one[2] - one[1] - (other[2] - other[1]) || layerOf(other) - layerOf(one);
  for (const span of added.filter(wanted).sort(innerFirst)) {
    const shapes = edition.data.shapes[span[0]];
    const depth = shapes.length > 1 ? all.filter((other) => other[0] === span[0] && encloses(other, span)).length - 1 : 0;
    const [opening, closing] = shapes[depth % shapes.length];
    at(span[1]).opening.unshift(opening);
    at(span[2])[isSpeech(edition, span) || at(span[2]).speech.length ? "speech" : "word"].push(closing);
  }
  return signs;
}

export function underlinedGaps(edition, wanted) {
  const spans = newSpans(edition).filter((span) => KINDS[span[0]].underlined && wanted(span));
  return new Set(spans.flatMap(([, first, last]) => Array.from({ length: last + 1 - first }, (_, step) => first + step)));
}

// As quotations.py has it: speech takes its last mark inside.
function isSpeech(edition, [kind, first, last]) {
  if (!KINDS[kind].speech || !SENTENCE_ENDS.includes(edition.mark(last))) return false;
  const before = first === edition.passage(first)[0] ? SENTENCE_ENDS[0] : edition.mark(first - 1);
  return before === COLON || (before && last - first >= LONGEST_WORD) || hasInnerMark(edition, [kind, first, last]);
}
