// The corrections file. docs/proofreading.md describes it.

import { fromOffsets } from "./earlier.js";
import { MARKS, SCALE } from "./kinds.js";

const [FORMAT, VERSION] = ["crfseg-corrections", 3];
const FIELDS = { id: "", author: "", time: 0, draft: "", kind: "", first: 0, last: 0, stands: true, changed: 0, distance: 0, words: "" };

// All that has a place is saved by the open draft, so that a page of the same text can place it.
export function toCorrections({ record, data }) {
  const decisions = [...record.decisions.values()].flatMap((decision) => {
    const pieces = record.pieces(decision).map((piece, number) => ({ ...piece, draft: data.draft, id: piece.id + (number ? `/${number}` : "") }));
    return (pieces.length ? pieces : [decision]).map((each) => ({ ...each, bundle: undefined, words: each.words || undefined }));
  });
  const drafts = { ...record.drafts, [data.draft]: data.lines };
  return JSON.stringify({ format: FORMAT, version: VERSION, decisions, drafts });
}

// An error's message is a key of the wording.
export function parseCorrections(bytes) {
  let saved;
  try {
    // Notepad calls UTF-16 "Unicode".
    saved = JSON.parse(new TextDecoder({ 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8").decode(bytes));
  } catch {
    throw new Error("notCorrections");
  }
  if (saved?.format !== FORMAT || !Number.isInteger(saved.version)) throw new Error("notCorrections");
  if (saved.version > VERSION) throw new Error("newer");
  return saved;
}

export const namesItsAuthors = (saved) => saved.version === VERSION;

// Returns its decisions and its drafts, for a page that has no server to read it.
export function readCorrections(data, saved, author) {
  let decisions;
  try {
    decisions = namesItsAuthors(saved) ? saved.decisions.map(checked) : fromOffsets(data, saved, author)?.map(checked);
  } catch {
    throw new Error("notCorrections");
  }
  if (!decisions) throw new Error("otherText");
  if (namesItsAuthors(saved) && !saved.drafts?.[data.draft]) throw new Error("otherDraft");
  return { decisions, drafts: Object.fromEntries(Object.entries(saved.drafts ?? {}).filter(([digest]) => digest !== data.draft)) };
}

function checked(given) {
  const decision = { stands: true, changed: 1, distance: 0, words: "", ...given, bundle: "" };
  const hasType = ([name, usual]) => (usual === 0 ? Number.isSafeInteger(decision[name]) : typeof decision[name] === typeof usual);
  const hasOthers = Object.keys(decision).length !== Object.keys(FIELDS).length + 2;
  if (hasOthers || !Object.entries(FIELDS).every(hasType) || !isWellFormed(decision)) throw new TypeError("damaged");
  return decision;
}

function isWellFormed({ kind, first, last, value }) {
  const isRange = (start, end) => Number.isInteger(start) && Number.isInteger(end) && 0 <= start && start <= end;
  if (!isRange(first, last)) return false;
  if (kind === "mark") return first === last && MARKS.includes(value);
  if (kind === "threshold") return isRange(value.from, SCALE) && isRange(value.to, SCALE);
  if (kind !== "checked") return typeof value === "boolean";
  const spansFit = value.spans.every(([name, start, end]) => typeof name === "string" && isRange(start, end));
  return /^[0-7.]+$/.test(value.marks) && value.marks.length === last + 1 - first && Array.isArray(value.kinds) && spansFit;
}
