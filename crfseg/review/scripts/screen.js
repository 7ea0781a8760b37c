// The parts of the page that say something, in the reader's language and direction.

import { KINDS } from "./kinds.js";
import { WORDING } from "./wording.js";

const SETTINGS = "crfseg:settings";

export const byId = (id) => document.getElementById(id);
export const settings = { chinese: navigator.language.startsWith("zh"), vertical: false };

// {0} in a wording stands for the first value.
export const word = (key, ...values) => WORDING[key][Number(settings.chinese)].replace(/\{(\d)\}/g, (_, index) => values[index]);

export function say(key, ...values) {
  byId("message").hidden = !key;
  byId("message").textContent = key ? word(key, ...values) : "";
}

export function showWording() {
  document.documentElement.lang = settings.chinese ? "zh-Hant" : "en";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word);
  for (const element of document.querySelectorAll("[data-hint]")) element.title = element.placeholder = word(element.dataset.hint);
  for (const button of document.querySelectorAll("[data-kind]")) {
    const { kind, key } = button.dataset;
    button.title = word("markAs", KINDS[kind][settings.chinese ? "chinese" : "name"]) + (key ? ` (${key})` : "");
  }
  byId("direction").textContent = word(settings.vertical ? "horizontal" : "vertical");
  byId("text").classList.toggle("vertical", settings.vertical);
}

export function flip(setting) {
  settings[setting] = !settings[setting];
  remember(SETTINGS, settings);
  showWording();
}

// Both do without where a browser forbids storage. `remember` returns whether it worked.
export function remember(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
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

export function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

Object.assign(settings, recall(SETTINGS));
