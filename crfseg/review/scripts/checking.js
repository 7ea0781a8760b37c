// Checking a paragraph accepts it as it is shown, whatever a model says later. That is kept apart
// from the corrections, so unchecking it leaves just those.

import { KINDS } from "./kinds.js";
import { isKindShown } from "./screen.js";
import { AS_IN_SOURCE } from "./standing.js";

export function toggleChecked(edition, view) {
  const { sheet } = edition;
  const paragraph = sheet.paragraphOf(view.cursor);
  if (edition.isParagraphChecked(paragraph)) {
    const { entries, withdrawing } = unchecking(edition, sheet.passagesOf(paragraph));
    return edition.decide(entries, { withdrawing });
  }
  check(edition, view, [paragraph]);
}

// A paragraph that runs on into another page has not been seen whole.
export function checkPage(edition, view) {
  const { sheet } = edition;
  const paragraphs = [...new Set([...view.units.keys()].map((gap) => sheet.paragraphOf(gap)))];
  const isShown = (paragraph) => sheet.gapsOf(paragraph).every((gap) => view.units.has(gap));
  const open = paragraphs.filter((paragraph) => isShown(paragraph) && !edition.isParagraphChecked(paragraph));
  return open.length ? check(edition, view, open) : "nothingToCheck";
}

export function goToUnchecked(edition, view) {
  const { sheet, standing } = edition;
  const gap = edition.nextGap(sheet.gapsOf(sheet.paragraphOf(view.cursor)).at(-1), 1, (each) => !standing.isChecked(each));
  return gap === null ? "allChecked" : view.moveTo(gap);
}

// Returns the checks to withdraw, and entries for what those covered outside these passages.
export function unchecking(edition, passages) {
  const { checks } = edition.standing;
  const isInside = (gap) => passages.some(([first, last]) => first <= gap && gap <= last);
  const ids = new Set(checks.filter((piece) => passages.some(([first, last]) => piece.first <= last && first <= piece.last)).map(({ id }) => id));
  const [withdrawing, rest] = [checks.filter(({ id }) => ids.has(id)), []];
  for (const piece of withdrawing) {
    for (let gap = piece.first; gap <= piece.last; gap++) {
      if (isInside(gap)) continue;
      if (rest.at(-1)?.[1] === gap - 1) rest.at(-1)[1] = gap;
      else rest.push([gap, gap]);
    }
  }
  return { withdrawing, entries: rest.map((range) => accepting(edition, range)) };
}

function check(edition, view, paragraphs) {
  const { sheet } = edition;
  const passages = paragraphs.flatMap((paragraph) => sheet.passagesOf(paragraph));
  const { entries, withdrawing } = unchecking(edition, passages);
  edition.decide([...passages.map((passage) => accepting(edition, passage)), ...entries], { withdrawing });
  view.moveTo(sheet.order[sheet.paragraphPlaces[paragraphs.at(-1) + 1]] ?? view.cursor);
}

function accepting(edition, [first, last]) {
  const { data, standing } = edition;
  const digit = (gap) => (edition.mark(gap) === data.old[gap] ? AS_IN_SOURCE : edition.mark(gap));
  const marks = Array.from({ length: last + 1 - first }, (_, step) => digit(first + step)).join("");
  const spans = standing.spans.filter(([kind, start]) => first <= start && start <= last && isKindShown(kind));
  const kinds = Object.keys(KINDS).filter((kind) => !KINDS[kind].signs && isKindShown(kind) && data.spans.some(([own]) => own === kind));
  return { kind: "checked", first, last, value: { marks, spans, kinds } };
}
