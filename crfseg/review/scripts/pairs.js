// Quotations and titles, each [kind, first, last]. They always pair up and nest.

import { parseKey } from "./edition.js";

const [COLON, SENTENCE_ENDS, LONGEST_WORD] = [5, [2, 6, 7], 3];

const crosses = ([, a, b], [, c, d]) => (a < c && c <= b && b < d) || (c < a && a <= d && d < b);
const encloses = ([, a, b], [, c, d]) => a <= c && d <= b;
const clashes = (one, other) =>
  crosses(one, other) || (one[0] === "t" && other[0] === "t" && one[1] <= other[2] && other[1] <= one[2]);

export function newPairs(edition) {
  const { entries, isChecked, isHeading } = edition;
  const added = [...entries].filter(([key, value]) => value && /^[qt]:/.test(key)).map(([key]) => parseKey(key));
  const stands = (pair) =>
    !entries.has(pair.join(":")) && !isChecked[pair[1]] && !isHeading[pair[1]] && !added.some((own) => clashes(pair, own));
  return [...added, ...edition.data.pairs.filter(stands)];
}

// A title lies innermost. A quotation may not reach the signs that the source has of its own kind.
export function canAdd(edition, pair, replaced) {
  const [kind, first, last] = pair;
  const others = newPairs(edition).filter((other) => other.join() !== replaced?.join());
  const fits = (other) => {
    if (clashes(pair, other) || (other[1] === first && other[2] === last && other[0] === kind)) return false;
    const [title, quote] = kind === "t" ? [pair, other] : [other, pair];
    return !(title[0] === "t" && quote[0] === "q" && encloses(title, quote) && !encloses(quote, title));
  };
  const spares = (old) => kind === "t" || old[0] === "t" || old[2] < first || last < old[1] || (old[1] < first && last < old[2]);
  const { oldPairs } = edition.data;
  return first <= last && last <= edition.passage(first)[1] && [...others, ...oldPairs].every(fits) && oldPairs.every(spares);
}

export function innermostPair(edition, gap) {
  const [first, last] = edition.passage(gap);
  const distance = ([, a, b]) => Math.max(a - gap, gap - b, 0) * edition.size + (b - a);
  const near = newPairs(edition).filter(([, start]) => first <= start && start <= last);
  return near.sort((one, other) => distance(one) - distance(other))[0];
}

// For each gap: the signs before its character, those before its mark, and those after that.
export function signsOf(edition, wanted = () => true) {
  const all = newPairs(edition);
  const quotes = [...all, ...edition.data.oldPairs].filter(([kind]) => kind === "q");
  const signs = new Map();
  const at = (gap) => signs.get(gap) ?? signs.set(gap, { opening: [], word: [], speech: [] }).get(gap);
  const innerFirst = (one, other) => one[2] - one[1] - (other[2] - other[1]) || (one[0] === "t" ? -1 : 1);
  for (const pair of all.filter(wanted).sort(innerFirst)) {
    const depth = pair[0] === "q" ? quotes.filter((quote) => encloses(quote, pair)).length - 1 : 0;
    const [opening, closing] = pair[0] === "t" ? "《》" : edition.data.quoteShapes[depth % 2];
    at(pair[1]).opening.unshift(opening);
    at(pair[2])[isSpeech(edition, pair) || at(pair[2]).speech.length ? "speech" : "word"].push(closing);
  }
  return signs;
}

// As quotations.py has it: speech takes its last mark inside.
function isSpeech(edition, [kind, first, last]) {
  if (kind !== "q" || !SENTENCE_ENDS.includes(edition.mark(last))) return false;
  const before = first === edition.passage(first)[0] ? SENTENCE_ENDS[0] : edition.mark(first - 1);
  if (before === COLON || (before && last - first >= LONGEST_WORD)) return true;
  for (let gap = first; gap < last; gap++) if (edition.mark(gap)) return true;
  return false;
}
