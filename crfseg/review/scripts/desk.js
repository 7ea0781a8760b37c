// The desk: a folder's files, and what only a server can do.

import { connectControls } from "./controls.js";
import { Finder } from "./finding.js";
import { Learning } from "./learning.js";
import { Link } from "./link.js";
import { Reader } from "./reader.js";
import { byId, download, say, settings, showWording, warn, word } from "./screen.js";
import { ask, askJson, withProgress } from "./server.js";
import { Shelf } from "./shelf.js";

const [LOOK_MS, BOOKMARK_MS, LOOKS_PER_LISTING] = [1000, 300, 5];
let [cursors, bookmarkTimer, finders, isShareStale] = [{}, null, new Map(), false];

const reader = new Reader({
  hasOthers: true,
  open: openFile,
  export: exportFile,
  keep(step) {
    link.keep(step);
    if (learning.teaches(step)) learning.ask();
    isShareStale ||= step.decisions.some(({ kind }) => kind === "checked");
  },
  moved() {
    learning.follow();
    if (reader.edition) cursors[reader.edition.data.name] = link.cursor;
    bookmarkTimer ??= setTimeout(keepBookmark, BOOKMARK_MS);
  },
  otherTexts: async () => (await withProgress("searching", updateFinders))?.filter(({ name }) => name !== link.file?.name) ?? [],
  openGaps: async (files, ending) => (files.length && (await withProgress("searching", () => link.inTurn(() => askJson("open-gaps", { files, ending }))))) || [],
  async merge(file, _saved, author) {
    const counts = await link.inTurn(() => askJson("merge", file, { name: link.file.name, author }));
    await refresh();
    return counts;
  },
});
const link = new Link(reader);
const learning = new Learning(reader, link);
const shelf = new Shelf({ open: openFile, refresh: () => withProgress("punctuating", () => refresh(true)), saved: () => link.inTurn() });

function keepBookmark() {
  clearTimeout(bookmarkTimer);
  bookmarkTimer = null;
  const file = shelf.current ?? "";
  ask("bookmark", { file, cursor: cursors[file] ?? null, settings }).catch(() => {}); // it holds no work
}

async function updateFinders() {
  const known = finders;
  const files = await askJson("index", { known: Object.fromEntries([...known].map(([name, { stamp }]) => [name, stamp])) });
  finders = new Map(files.map((file) => [file.name, file.lines ? Object.assign(new Finder(file), { stamp: file.stamp }) : known.get(file.name)]));
  return [...finders.values()];
}

// Without a name, it opens the book's first file.
async function openFile(wanted, isReopened = false) {
  await withProgress("punctuating", async () => {
    if (!wanted) await shelf.update();
    const name = wanted ?? shelf.listing.files.find((file) => !file.leftOut)?.name ?? shelf.listing.files[0]?.name;
    say(null);
    for (const cause of ["adding", "file"]) warn(cause, null);
    try {
      if (name) await link.open(name, cursors[name]);
      else closeFile("", word("emptyDesk"));
    } catch (error) {
      if (error.status !== 400 || error.isShown) throw error;
      closeFile(name, error.message);
    }
    if (matchMedia("(max-width: 760px)").matches && reader.edition) byId("shelf").hidden = true;
    learning.count();
    learning.ask();
    await shelf.select(name ?? null);
    if (wanted && !isReopened) keepBookmark();
  });
}

function closeFile(name, text) {
  link.file = null;
  reader.close(text);
  byId("name").textContent = name;
}

// A file that can no longer be read stays on the screen, and its corrections are still saved.
async function refresh(isListed) {
  try {
    const isNew = await link.refresh();
    for (const cause of ["file", "server"]) warn(cause, null);
    if (isNew || isListed) {
      learning.ask();
      await shelf.update();
    }
    const isReadable = shelf.listing.files.some(({ name, problem }) => name === shelf.current && !problem);
    if (!link.file && isReadable && isListed) await openFile(shelf.current);
  } catch (error) {
    if (error.isShown) return warn("server", null);
    if (error.status !== 400) return warn("server", "noAnswer", error.message);
    warn("file", "fileFailed", error.message);
    await followRenamed().catch(() => {});
  }
}

async function followRenamed() {
  const before = new Set(shelf.listing.files.map(({ name }) => name));
  await shelf.update();
  const renamed = shelf.listing.files.find(({ name, draft }) => !before.has(name) && draft === link.cursor?.draft);
  if (!renamed) return;
  cursors[renamed.name] = link.cursor;
  await openFile(renamed.name);
}

async function keepLooking(count = 1) {
  const isListed = isShareStale || count % LOOKS_PER_LISTING === 0;
  isShareStale = false;
  if (!document.hidden || link.waiting.length) await refresh(isListed);
  setTimeout(() => keepLooking(count + 1), LOOK_MS);
}

function exportFile() {
  const [format, book] = byId("export-as").value.split(":").reverse();
  return withProgress("exporting", async () => {
    if (!book && !link.file) return say("openFirst");
    await link.refresh().catch((error) => (book && !error.isShown ? closeFile(shelf.current, error.message) : Promise.reject(error)));
    const shown = link.file && { name: link.file.name, token: link.file.sheet, ...learning.shown };
    const response = await ask("export", { name: book ? null : shown.name, format, vertical: settings.vertical, shown });
    await shelf.update();
    const leftOut = shelf.listing.files.filter((file) => book && file.leftOut);
    say(leftOut.length ? "leftOut" : null, leftOut.map((file) => `${file.name}: ${word(file.leftOut)}`).join("\n"));
    download(decodeURIComponent(response.headers.get("X-File-Name")), await response.blob());
  });
}

async function start() {
  const bookmark = await shelf.update();
  cursors = bookmark.cursors;
  Object.assign(settings, bookmark.settings);
  const { formats, files } = shelf.listing;
  for (const value of ["text", ...formats, ...formats.map((format) => `book:${format}`), "book:model"]) {
    byId("export-as").appendChild(new Option("", value)).dataset.word = `as:${value}`;
  }
  showWording();
  await openFile(files.some(({ name }) => name === bookmark.file) ? bookmark.file : null, true);
  setTimeout(keepLooking, LOOK_MS);
}

connectControls(reader);
reader.show();
byId("shelf").hidden = byId("shelve").hidden = byId("export-as").hidden = byId("here-only").parentElement.hidden = false;
byId("shelve").addEventListener("click", () => {
  byId("shelf").hidden = !byId("shelf").hidden;
  reader.view?.reveal();
});
// The other files are fetched while the phrase is typed.
byId("search").addEventListener("focus", () => updateFinders().catch(() => {}));
addEventListener("pagehide", () => bookmarkTimer && keepBookmark());
withProgress("punctuating", start);
