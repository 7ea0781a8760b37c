// The signs that show the spans.

import { KINDS, MARKS } from "./kinds.js";

const [COLON, SENTENCE_ENDS, LONGEST_WORD] = ["：", ["。", "？", "！"], 3];

// As text/quotations.py has it: speech takes its last mark inside.
export function isSpeech(edition, span) {
  const [kind, first, last] = span;
  if (!KINDS[kind].speech || !SENTENCE_ENDS.includes(MARKS[edition.mark(last)])) return false;
  const before = edition.sheet.starts.has(first) ? SENTENCE_ENDS[0] : MARKS[edition.mark(first - 1)];
  return before === COLON || (before !== "" && last - first >= LONGEST_WORD) || edition.standing.hasInnerMark(span);
}

// Returns both signs of each span, in the order in which those at one place are written. A sign's
// `side` is "opening", or "word" before its gap's mark, or "speech" after that.
export function signsOf(edition, spans) {
  const signs = spans.flatMap((span) => {
    const [depth, shapes] = [edition.standing.nest.depth(span), edition.data.shapes[span[0]] ?? [["", ""]]];
    const [[opening, closing], nesting] = [shapes[depth % shapes.length], 100 * KINDS[span[0]].layer + depth];
    return [
      { span, gap: span[1], side: "opening", text: opening, rank: nesting },
      { span, gap: span[2], side: isSpeech(edition, span) ? "speech" : "word", text: closing, rank: -nesting },
    ];
  });
  return signs.sort((one, other) => one.rank - other.rank);
}
