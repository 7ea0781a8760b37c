// The parts of the page that say something, in the reader's language and direction.

import { KINDS, isSpanKind } from "./kinds.js";
import { WORDING } from "./wording.js";

export const byId = (id) => document.getElementById(id);
// `underlines` says whether the kinds of span that have no signs are shown.
export const settings = { chinese: navigator.language.startsWith("zh"), vertical: false, underlines: true, author: "" };
export const isKindShown = (kind) => Boolean(KINDS[kind].signs) || settings.underlines;

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// {0} in a wording stands for the first value.
export const word = (key, ...values) => (WORDING[key]?.[Number(settings.chinese)] ?? key).replace(/\{(\d)\}/g, (_, index) => values[index]);
export const kindName = (kind) => (isSpanKind(kind) && settings.chinese ? KINDS[kind].chinese : kind);

// An answer to what was just done. It goes with the next key.
export function say(key, ...values) {
  byId("message").hidden = !key;
  byId("message").textContent = key ? word(key, ...values) : "";
}

// A warning stays for as long as its cause does, whatever keys are pressed.
const warnings = new Map();
export function warn(cause, key, ...values) {
  if (key) warnings.set(cause, [key, ...values]);
  else warnings.delete(cause);
  const text = [...warnings.values()].map((warning) => word(...warning)).join("\n");
  if (byId("warning").textContent !== text) byId("warning").textContent = text;
  byId("warning").hidden = !text;
}

export function showWording() {
  document.documentElement.lang = settings.chinese ? "zh-Hant" : "en";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word, element.dataset.values);
  for (const element of document.querySelectorAll("[data-hint]")) element.title = element.ariaLabel = element.placeholder = word(element.dataset.hint);
  byId("direction").textContent = word(settings.vertical ? "horizontal" : "vertical");
  byId("text").classList.toggle("vertical", settings.vertical);
  byId("author").value = settings.author;
  byId("underlines").checked = settings.underlines;
  warn(null);
}

// These do without where a browser forbids storage. `remember` returns whether it worked.
export function remember(key, value) {
  try {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

export function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

// A log in the storage has a key for each entry, so that two tabs never overwrite each other's.
// Keys sort in the order in which they were made.
let lastKey = 0;
export const logKey = (prefix, id) => `${prefix}${(lastKey = Math.max(Date.now(), lastKey + 1))}:${id}`;

export function recallLog(prefix) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();
    // The clock may have been put back since.
    if (keys.length) lastKey = Math.max(lastKey, parseInt(keys.at(-1).slice(prefix.length)));
    return keys.map((key) => [key, recall(key)]).filter(([, entry]) => entry);
  } catch {
    return [];
  }
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
