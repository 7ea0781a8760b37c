// The page that stands alone. It keeps its steps in the browser's storage.

import { connectControls } from "./controls.js";
import { readCorrections } from "./corrections.js";
import { idPrefix, leftInBrowser } from "./earlier.js";
import { exportedSource } from "./exporting.js";
import { Reader } from "./reader.js";
import { newId } from "./record.js";
import { byId, download, logKey, recall, recallLog, remember, settings, warn } from "./screen.js";
import { asFile } from "./zip.js";

const data = JSON.parse(byId("data").textContent);
const TEXT = `${data.digest.slice(0, 16)}:${data.reading.slice(0, 16)}:${data.draft}`;
const [STEPS, PLACE, SETTINGS] = [`crfseg:steps:${TEXT}:`, `crfseg:place:${data.reading}`, "crfseg:settings"];

const reader = new Reader({
  hasOthers: false,
  keep: (step) => remember(logKey(STEPS, step.id), step) || warn("storage", "noStorage"),
  moved: () => [remember(PLACE, reader.view.cursor), remember(SETTINGS, settings)],
  export: () => download(data.name.replace(/(\.[^.]*)?$/, ".corrected$1"), asFile(data.source, exportedSource(reader.edition), data.archive)),
  otherTexts: async () => [],
  openGaps: async () => [],
  merge(_file, saved, author) {
    const { decisions, drafts } = readCorrections(data, saved, author);
    const step = { ...reader.edition.record.stepToMerge(decisions, author && idPrefix(author)), drafts };
    Object.assign(data.record.drafts, drafts);
    reader.act((edition) => edition.make(step));
    const count = (stands) => step.decisions.filter((decision, at) => decision.stands === stands && step.before[at].stands !== stands).length;
    return { added: count(true), withdrawn: count(false) };
  },
});

function takeStored(steps) {
  for (const step of steps) Object.assign(data.record.drafts, step.drafts);
  reader.edition.take(steps);
  reader.show();
}

// Two colleagues who never give their names must still be told apart.
Object.assign(settings, { author: `reader ${newId().slice(-4)}` }, recall(SETTINGS));
connectControls(reader);
reader.open(data, data.record, recall(PLACE));
takeStored([{ id: "earlier", decisions: leftInBrowser(data), isLasting: true }, ...recallLog(STEPS).map(([, step]) => step)]);
addEventListener("storage", ({ key, newValue }) => key?.startsWith(STEPS) && newValue && takeStored([JSON.parse(newValue)]));
addEventListener("beforeunload", (event) => byId("warning").hidden || event.preventDefault());
