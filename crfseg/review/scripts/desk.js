// The desk: a folder's files, the choices, and what only a server can do.

import { connectControls } from "./controls.js";
import { Reader } from "./reader.js";
import { byId, download, recall, remember, say, showWording, word } from "./screen.js";
import { Outbox, ask, askJson, withProgress } from "./server.js";

const EXPORTS = ["text", "docx", "html", "csv", "book:docx", "book:html", "book:csv"];
const CHOICES = ["model", "marks", "like"];
const LAST_FILE = "crfseg:last-file";
const progressOf = new Map(); // name -> the element that shows it
const versions = new Map(); // name -> the state of its characters that gap numbers refer to
let opened = null;

const outbox = new Outbox((name, { checked }) => showChecked(name, checked));
const reader = new Reader({
  keep: (edit) => outbox.send({ name: opened, version: versions.get(opened), edit }),
  editElsewhere: (steps) => steps.forEach(({ name, edit }) => outbox.send({ name, version: versions.get(name), edit })),
  open: openFile,
  export: exportFile,
  async find(query) {
    const found = await withProgress("searching", () => askJson("find", { ...query, skip: opened }));
    for (const { name, version } of found ?? []) versions.set(name, version);
    return found ?? [];
  },
});

function showChecked(name, share) {
  if (progressOf.has(name)) progressOf.get(name).textContent = share === null ? "" : `${Math.floor(100 * share)}%`;
}

function fill(id, options, chosen) {
  byId(id).replaceChildren(...options.map(([value, label]) => new Option(label, value, false, value === chosen)));
  for (const option of byId(id).options) if (option.text.startsWith("@")) option.dataset.word = option.text.slice(1);
}

async function showShelf() {
  const { files, models, choices } = await askJson("shelf");
  byId("files").replaceChildren(
    ...files.map(({ name, checked }) => {
      const [item, button, share] = ["li", "button", "small"].map((tag) => document.createElement(tag));
      button.append(name, share);
      button.dataset.name = name;
      button.addEventListener("click", () => openFile(name));
      item.append(button);
      progressOf.set(name, share);
      showChecked(name, checked);
      return item;
    }),
  );
  fill("model", models.map((name) => [name, name]), choices.model);
  fill("marks", ["typed", "breaks", "full"].map((name) => [name, `@${name}Marks`]), choices.marks);
  fill("like", [["", "@none"], ...files.map(({ name }) => [name, ` ${name}`])], choices.like);
  showWording();
  return files.map(({ name }) => name);
}

async function openFile(name) {
  await withProgress("punctuating", async () => {
    await outbox.sent;
    const { sheet, entries, version, lost } = await askJson("open", { name });
    reader.places.close();
    versions.set((opened = name), version);
    remember(LAST_FILE, name);
    for (const button of byId("files").querySelectorAll("button")) button.setAttribute("aria-current", button.dataset.name === name);
    if (matchMedia("(max-width: 760px)").matches) byId("shelf").hidden = true;
    reader.open(sheet, entries);
    say(lost ? "lost" : null, lost);
  });
}

async function addTexts(files) {
  let name;
  await withProgress("punctuating", async () => {
    for (const file of files) ({ name } = await askJson("add", file, { name: file.name }));
    byId("paste").value = "";
  });
  await showShelf();
  if (name) await openFile(name);
}

function addPasted(text) {
  const opening = text.match(/\p{Script=Han}{1,8}/u)?.[0] ?? "text";
  if (text.trim()) addTexts([new File([text], `${opening}.txt`)]);
}

function exportFile() {
  const [format, book] = byId("export-as").value.split(":").reverse();
  return withProgress("exporting", async () => {
    await outbox.sent;
    const response = await ask("export", { name: book ? null : opened, format, vertical: byId("text").classList.contains("vertical") });
    download(decodeURIComponent(response.headers.get("X-File-Name")), await response.blob());
  });
}

async function choose() {
  await withProgress("punctuating", () => ask("choose", Object.fromEntries(CHOICES.map((id) => [id, byId(id).value]))));
  await showShelf();
  if (opened) await openFile(opened);
}

async function learn() {
  const outcome = await withProgress("learning", async () => {
    await outbox.sent;
    return askJson("learn");
  });
  if (!outcome) return;
  await showShelf();
  if (outcome.gained && opened) await openFile(opened);
  if (outcome.more) say("checkMore", outcome.more.toLocaleString());
  else say(outcome.gained ? "gained" : "noGain", outcome.before.toFixed(3), outcome.after.toFixed(3));
}

connectControls(reader);
byId("shelf").hidden = byId("shelve").hidden = byId("export-as").hidden = false;
fill("export-as", EXPORTS.map((name) => [name, `@as:${name}`]));
byId("shelve").addEventListener("click", () => (byId("shelf").hidden = !byId("shelf").hidden));
byId("add").addEventListener("click", () => addPasted(byId("paste").value));
byId("paste").addEventListener("input", ({ inputType, target }) => inputType === "insertFromPaste" && addPasted(target.value));
byId("choose").addEventListener("click", () => byId("upload").click());
byId("upload").addEventListener("change", async ({ target }) => {
  await addTexts([...target.files]);
  target.value = "";
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  addTexts([...event.dataTransfer.files]);
});
byId("learn").addEventListener("click", learn);
for (const id of CHOICES) byId(id).addEventListener("change", choose);

withProgress("punctuating", showShelf).then((names = []) => {
  const name = names.includes(recall(LAST_FILE)) ? recall(LAST_FILE) : names[0];
  if (name) openFile(name);
  else byId("text").textContent = word("emptyDesk");
});
