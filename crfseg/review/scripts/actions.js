// What a proofreader can do at the cursor. Each returns a key of the wording if it could not.

import { parseKey } from "./edition.js";
import { canAdd, innermostSpan, newSpans } from "./spans.js";

export const setMark = (mark) => (edition, view) => edition.change([[`m:${view.cursor}`, mark]]);
export const confirmMark = (edition, view) => setMark(edition.mark(view.cursor))(edition, view);

// Going back to what the machine had leaves no correction behind.
export function toggleMark(edition, { cursor }) {
  const mark = edition.mark(cursor) ? 0 : edition.machineMark(cursor) || edition.data.proposed[cursor];
  edition.change([[`m:${cursor}`, mark === edition.machineMark(cursor) ? null : mark]]);
}

export const goToDoubt = (direction) => (edition, view) => {
  const gap = edition.nextDoubt(view.cursor, direction);
  return gap === null ? "noDoubts" : view.moveTo(gap);
};

export const addSpan = (kind) => (edition, view) => {
  const ends = [view.anchor ?? view.cursor, view.cursor];
  const span = [kind, Math.min(...ends), Math.max(...ends)];
  if (!canAdd(edition, span)) return "doesNotNest";
  edition.change([[span.join(":"), 1]]);
  view.moveTo(span[2]);
};

export function removeSpan(edition, view) {
  const span = innermostSpan(edition, view.cursor);
  if (!span || span[1] > view.cursor || span[2] < view.cursor) return "noSpan";
  edition.change([[span.join(":"), 0]]);
}

// `end` is 1 for the opening sign of the nearest span, and 2 for the closing one.
export const moveSpan = (end) => (edition, view) => {
  const span = innermostSpan(edition, view.cursor);
  if (!span) return "noSpan";
  const moved = span.with(end, view.cursor);
  if (!canAdd(edition, moved, span)) return "doesNotNest";
  edition.change([[span.join(":"), 0], [moved.join(":"), 1]]);
};

export function toggleHeading(edition, view) {
  const [first, last] = paragraphAt(edition, view.cursor)[0];
  edition.change([...clearing(edition, "h", first, last), [`h:${first}:${last}`, 1 - edition.isHeading[first]]]);
}

// A checked paragraph keeps its marks and signs as its own, whatever the model later says.
export function toggleChecked(edition, view) {
  const passages = paragraphAt(edition, view.cursor);
  const wasChecked = edition.isChecked[view.cursor];
  const edit = passages.flatMap(([first, last]) => clearing(edition, "c", first, last));
  for (const [first, last] of wasChecked ? [] : passages) {
    for (let gap = first; gap <= last; gap++) {
      if (edition.mark(gap) !== edition.data.old[gap]) edit.push([`m:${gap}`, edition.mark(gap)]);
    }
    for (const span of newSpans(edition)) if (first <= span[1] && span[1] <= last) edit.push([span.join(":"), 1]);
    edit.push([`c:${first}:${last}`, 1]);
  }
  edition.change(edit);
  const end = Math.max(...passages.map(([, last]) => edition.places[last]));
  if (!wasChecked) view.moveTo(edition.order[end + 1] ?? view.cursor);
}

// The paragraph that a gap is shown in, then its notes.
function paragraphAt(edition, gap) {
  const { order, places, data } = edition;
  const number = data.paragraphs.findLastIndex((first) => places[first] <= places[gap]);
  const shown = order.slice(places[data.paragraphs[number]] ?? 0, places[data.paragraphs[number + 1]]);
  const firsts = new Set(data.starts);
  return shown.filter((own) => firsts.has(own)).sort((one, other) => one - other).map((first) => edition.passage(first));
}

function clearing(edition, kind, first, last) {
  const overlaps = ([letter, a, b]) => letter === kind && a <= last && first <= b;
  return [...edition.entries.keys()].filter((key) => overlaps(parseKey(key))).map((key) => [key, null]);
}
