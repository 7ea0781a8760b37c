// What a proofreader can do at the cursor. Each returns a key of the wording if it could not.

import { unchecking } from "./checking.js";
import { KINDS, MARKS } from "./kinds.js";
import { keyOf } from "./nest.js";
import { isKindShown } from "./screen.js";

export const markEntry = (gap, mark) => ({ kind: "mark", first: gap, last: gap, value: mark === null ? null : MARKS[mark] });
export const spanEntry = ([kind, first, last], value) => ({ kind, first, last, value });

export const setMark = (mark) => (edition, { cursor }) => {
  if (edition.sheet.fixed.has(cursor)) return "inMarkup";
  edition.decide([markEntry(cursor, mark), ...(mark ? brokenBy(edition, cursor) : [])]);
};

export const confirmMark = (edition, view) => setMark(edition.mark(view.cursor))(edition, view);

// Going back to what the machine had leaves no correction behind.
export function toggleMark(edition, view) {
  const [{ standing }, gap] = [edition, view.cursor];
  const mark = edition.mark(gap) ? 0 : standing.machineMark(gap) || edition.data.proposed[gap];
  return setMark(mark === standing.machineMark(gap) && !standing.isChecked(gap) ? null : mark)(edition, view);
}

// A kind that holds no marks cannot stay across a new one.
function brokenBy(edition, gap) {
  const spans = edition.standing.nest.overlapping(["", gap, gap]);
  return spans.filter(([kind, , last]) => !KINDS[kind].holds_marks && gap < last).map((span) => spanEntry(span, false));
}

const goTo = (direction, isWanted, problem) => (edition, view) => {
  const gap = edition.nextGap(view.cursor, direction, (each) => isWanted(edition, each));
  return gap === null ? problem : view.moveTo(gap);
};
export const goToDoubt = (direction) => goTo(direction, (edition, gap) => edition.isDoubtful(gap), "noDoubts");
export const goToSettled = goTo(-1, (edition, gap) => edition.author(gap) === "corrected" || (edition.isDecided(gap) && edition.wasDoubtful(gap)), "noneSettled");

// The innermost new span that a gap lies in.
export function spanAt(edition, gap) {
  const spans = edition.standing.nest.overlapping(["", gap, gap]);
  const own = spans.filter((span) => isKindShown(span[0]) && !edition.standing.nest.isOfSource(span));
  return own.sort((one, other) => one[2] - one[1] - (other[2] - other[1]) || KINDS[other[0]].layer - KINDS[one[0]].layer)[0];
}

// With nothing chosen, a span at the cursor is retyped if it is of the same layer.
export const addSpan = (kind) => (edition, view) => {
  const here = view.chosen ? null : spanAt(edition, view.cursor);
  const isRetyped = here && here[0] !== kind && KINDS[here[0]].layer === KINDS[kind].layer;
  const span = [kind, ...(isRetyped ? here.slice(1) : (view.chosen ?? [view.cursor, view.cursor]))];
  return putSpan(edition, span) ?? view.moveTo(view.chosen?.[1] ?? view.cursor);
};

export function removeSpan(edition, view) {
  const span = spanAt(edition, view.cursor);
  return span ? edition.decide([spanEntry(span, false)]) : "noSpan";
}

// `end` is 1 for the opening sign, and 2 for the closing one. One end may be dragged past the other.
export const moveEnd = (span, end, gap) => (edition) => {
  const other = span[3 - end];
  return gap === span[end] ? undefined : putSpan(edition, [span[0], Math.min(gap, other), Math.max(gap, other)], span);
};

// Outside any span, an opening sign comes from the next one and a closing sign from the last.
export const moveEndHere = (end) => (edition, { cursor }) => {
  const [first, last] = edition.sheet.passage(cursor);
  const gap = edition.nextGap(cursor, end === 1 ? 1 : -1, (each) => each < first || each > last || spanAt(edition, each));
  const span = spanAt(edition, cursor) ?? (gap !== null && first <= gap && gap <= last && spanAt(edition, gap));
  return span ? moveEnd(span, end, cursor)(edition) : "noSpan";
};

// It takes the place of those of its layer that it could never hold, nor lie in.
function putSpan(edition, span, moved) {
  const [{ nest }, kind] = [edition.standing, KINDS[span[0]]];
  const clashing = nest.clashing(span).filter((other) => !moved || keyOf(other) !== keyOf(moved));
  const givesWay = ([other]) => !moved && kind.levels === 1 && KINDS[other].layer === kind.layer;
  if (!nest.suitsSource(span) || !clashing.every(givesWay)) return "doesNotNest";
  const gone = [...clashing, ...(moved ? [moved] : [])].filter((other) => keyOf(other) !== keyOf(span));
  const inner = kind.holds_marks ? [] : Array.from({ length: span[2] - span[1] }, (_, step) => span[1] + step);
  const unmarked = inner.filter((gap) => edition.mark(gap)).map((gap) => markEntry(gap, 0));
  edition.decide([...gone.map((other) => spanEntry(other, false)), ...unmarked, spanEntry(span, true)]);
}

// What was accepted with the line does not suit it any more.
export function toggleHeading(edition, view) {
  const passages = edition.sheet.passagesOf(edition.sheet.paragraphOf(view.cursor));
  const [[first, last], { entries, withdrawing }] = [passages[0], unchecking(edition, passages)];
  edition.decide([{ kind: "heading", first, last, value: !edition.standing.isHeading[first] }, ...entries], { withdrawing });
}
