// The elements of one page of a view: making them, and giving them their marks, signs and looks.

import { spanAt } from "./actions.js";
import { KINDS, MARKS } from "./kinds.js";
import { keyOf } from "./nest.js";
import { isKindShown, make } from "./screen.js";
import { signsOf } from "./signs.js";
import { spanOf } from "./standing.js";

export function buildPage(view, gaps) {
  const { characters, places, data } = view.sheet;
  // From the gap that is shown first in a paragraph, which may be a note's, to its own first.
  const openings = (view.openings ??= new Map(data.paragraphs.map((gap, number) => [gap, data.starts[number]])));
  const labels = (view.labels ??= new Map(data.pages));
  const late = new Map(); // the last gap of a note -> the mark that the editor put after it
  const foreign = (gap) => (data.between[gap] ? [make("p", { className: "foreign" }, data.between[gap])] : []);
  const blocks = view.page ? [] : foreign(-1);
  view.paragraphs = [];
  view.units.clear();
  for (const gap of gaps) {
    if (!view.paragraphs.length || openings.has(gap)) {
      view.paragraphs.push({ gap: openings.get(gap) ?? gap, gaps: [], element: make("p") });
      blocks.push(view.paragraphs.at(-1).element);
    }
    const [opening, word, slot, speech] = ["b", "b", "i", "b"].map((tag) => make(tag));
    const body = make("span", {}, data.body[gap] ?? characters[gap]);
    const unit = make(gap < data.firstInNotes ? "span" : "small", {}, opening, body, word, data.closers[gap] ?? "");
    const isLate = places[data.lateMarks[gap]] <= places[gaps.at(-1)];
    const holder = isLate ? make("span") : unit;
    holder.append(slot, speech);
    unit.dataset.gap = holder.dataset.gap = gap;
    if (labels.has(gap)) unit.dataset.page = labels.get(gap);
    if (isLate) late.set(data.lateMarks[gap], [holder, data.after[gap] ?? ""]);
    const after = isLate ? "" : (data.after[gap] ?? "");
    view.paragraphs.at(-1).element.append(data.before[gap] ?? "", unit, after, ...(late.get(gap) ?? []));
    view.paragraphs.at(-1).gaps.push(gap);
    blocks.push(...foreign(gap));
    view.units.set(gap, { unit, body, slot, signs: { opening, word, speech } });
  }
  paintPage(view);
  view.element.replaceChildren(...blocks);
  view.element.scrollTo(0, 0);
}

function setLook(element, text, ...names) {
  const className = names.filter(Boolean).join(" ");
  if (text !== null && element.textContent !== text) element.textContent = text;
  if (element.className !== className) element.className = className;
}

export function paintPage(view) {
  const { edition, cursor, units } = view;
  const { standing } = edition;
  const spans = standing.spans.filter(([kind, first, last]) => isKindShown(kind) && (units.has(first) || units.has(last)));
  const [[first, last], active] = [view.chosen ?? [], spanAt(edition, cursor)];
  // A span without signs has handles in their place, while the cursor is in it.
  const signs = Map.groupBy(signsOf(edition, spans.filter((span) => KINDS[span[0]].signs || span === active)), ({ gap, side }) => `${gap}${side}`);
  const [underlines, disputed] = [new Map(), new Set(standing.conflicts.flatMap((decision) => spanOf(decision).slice(1)))];
  for (const [kind, start, end] of spans.filter(([own]) => !KINDS[own].signs)) {
    for (let gap = start; gap <= end; gap++) underlines.set(gap, `${KINDS[kind].underlined ? "underlined" : "dotted"}${gap === end ? " ending" : ""}`);
  }
  const lookOf = ({ span }) => (standing.said.has(keyOf(span)) ? "corrected" : standing.isChecked(span[1]) ? "accepted" : "machine");
  for (const [gap, parts] of units) {
    const mark = MARKS[edition.mark(gap)];
    setLook(parts.slot, mark, edition.author(gap), edition.isDoubtful(gap) && "doubtful", !mark && "empty");
    setLook(parts.unit, null, gap === cursor && "cursor", first <= gap && gap <= last && "chosen", disputed.has(gap) && "disputed");
    setLook(parts.body, null, underlines.get(gap));
    for (const [side, element] of Object.entries(parts.signs)) paintSigns(element, signs.get(`${gap}${side}`) ?? [], lookOf);
  }
  for (const { gap, gaps, element } of view.paragraphs) {
    setLook(element, null, standing.isHeading[gap] && "heading", gaps.every((own) => standing.isChecked(own)) && "checked");
  }
}

// The pointer finds each sign's span on its element.
function paintSigns(element, signs, lookOf) {
  const shown = signs.map((sign) => `${keyOf(sign.span)}${sign.text}${lookOf(sign)}`).join();
  if (shown === (element.shown ?? "")) return;
  element.shown = shown;
  element.replaceChildren(...signs.map((sign) => make("b", { sign, className: sign.text ? `sign ${lookOf(sign)}` : "sign handle" }, sign.text)));
}
