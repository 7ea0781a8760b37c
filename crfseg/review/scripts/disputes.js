// The list of conflicts, each with both readings, and of the corrections that have no place.

import { spanEntry } from "./actions.js";
import { MARKS, isSpanKind } from "./kinds.js";
import { clashes, keyOf, overlaps } from "./nest.js";
import { byId, kindName, make, word } from "./screen.js";
import { signsOf } from "./signs.js";
import { spanOf } from "./standing.js";

const [AROUND, MOST_DISPUTES] = [6, 100];

export function showDisputes(reader) {
  const { standing, aside, sheet } = reader.edition;
  const conflicts = standing.conflicts.toSorted((one, other) => sheet.places[one.first] - sheet.places[other.first]);
  const parts = [
    ["conflicts", conflicts, conflictRow],
    ["aside", aside, asideRow],
  ];
  for (const [id, decisions, row] of parts) {
    byId(id).hidden = !decisions.length;
    byId(id).querySelector("ol").replaceChildren(...decisions.slice(0, MOST_DISPUTES).map((decision) => row(reader, decision)));
  }
}

function conflictRow(reader, decision) {
  const { edition } = reader;
  const span = spanOf(decision);
  const rivals = isSpanKind(decision.kind) && decision.value ? edition.standing.nest.clashing(span) : [];
  const { said, checks, checkers } = edition.standing;
  const shown = [span, ...rivals].map((each) => said.get(keyOf(each))).find(Boolean) ?? checks[checkers[decision.first]];
  const keep = () => edition.decide([], { withdrawing: [decision] });
  const take = () => edition.decide([...rivals.map((rival) => spanEntry(rival, false)), spanEntry(span, decision.value)]);
  const choice = (name, by, other, choose) => {
    const onclick = () => reader.act((_, view) => void [choose(), view.moveTo(decision.first)]);
    return make("button", { className: name, onclick }, ...reading(edition, span, rivals, other), make("small", {}, signature(by)));
  };
  const where = make("button", { className: "where", onclick: () => reader.act((_, view) => view.moveTo(decision.first)) }, word("showPlace"));
  return make("li", {}, choice("keep", shown, null, keep), choice("take", decision, decision, take), where);
}

// The text around a conflict: as it stands, or as it would with the `other` decision.
function reading(edition, span, rivals, other) {
  const { sheet, standing } = edition;
  const [start, end] = sheet.passage(span[1]);
  const ends = [span, ...rivals].flatMap(([, first, last]) => [first, last]);
  const [first, last] = [Math.max(Math.min(...ends) - AROUND, start), Math.min(Math.max(...ends) + AROUND, end)];
  let spans = standing.spans.filter((own) => overlaps(own, ["", first, last]));
  if (other && isSpanKind(other.kind)) spans = [...spans.filter((own) => (other.value ? !clashes(own, span) : keyOf(own) !== keyOf(span))), ...(other.value ? [span] : [])];
  const isDisputed = (own) => [span, ...rivals].some((each) => keyOf(each) === keyOf(own));
  const signs = signsOf(edition, spans).filter((sign) => sign.text || isDisputed(sign.span));
  const signText = ({ text, side, span: own }) => text || (side === "opening" ? `[${kindName(own[0])} ` : "]");
  const parts = [];
  for (let gap = first; gap <= last; gap++) {
    if (ends.every((each) => Math.abs(each - gap) > AROUND)) {
      if (parts.at(-1) !== "……") parts.push("……");
      continue;
    }
    const at = (side) => signs.filter((sign) => sign.gap === gap && sign.side === side).map((sign) => (isDisputed(sign.span) ? make("mark", {}, signText(sign)) : sign.text));
    const isHere = span[0] === "mark" && gap === span[1];
    const mark = isHere ? make("mark", {}, (other?.value ?? MARKS[edition.mark(gap)]) || "×") : MARKS[edition.mark(gap)];
    parts.push(...at("opening"), sheet.characters[gap], ...at("word"), mark, ...at("speech"));
  }
  if (span[0] === "heading") parts.push(make("mark", {}, word((other?.value ?? standing.isHeading[span[1]]) ? "isHeading" : "isNoHeading")));
  return parts;
}

function asideRow(reader, decision) {
  const { record, sheet } = reader.edition;
  const isFollowed = record.pieces(record.decisions.get(decision.id)).length > 0;
  const characters = isFollowed ? sheet.characters : charactersOf(record.drafts[decision.draft] ?? "");
  const { kind, first, last, value, words } = decision;
  const cut = (from, to) => characters.slice(Math.max(from, 0), to).join("");
  const name = kind === "heading" ? word("heading") : kindName(kind);
  const what = kind === "mark" ? value || "×" : `${value ? "" : "× "}${name}`;
  const text = [words || cut(Math.max(first, last - 4 * AROUND) - AROUND, last + 1), make("mark", {}, what), cut(last + 1, last + 1 + AROUND)];
  const onclick = () => reader.act((edition) => edition.decide([], { withdrawing: [decision] }));
  return make("li", {}, make("p", {}, ...text, make("small", {}, signature(decision))), make("button", { className: "where", onclick }, word("discard")));
}

let lastDraft = ["", []];
function charactersOf(lines) {
  if (lastDraft[0] !== lines) lastDraft = [lines, Array.from(String(lines).replaceAll("\n", ""))];
  return lastDraft[1];
}

function signature(decision) {
  const when = decision?.time ? new Date(decision.time).toLocaleString(document.documentElement.lang) : "";
  return [decision?.author || word("someone"), when].filter(Boolean).join(" · ");
}
