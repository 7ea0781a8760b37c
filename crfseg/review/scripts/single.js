// The page that stands alone. It keeps the work in the browser's storage.

import { connectControls } from "./controls.js";
import { fromCorrections } from "./corrections.js";
import { exportedSource } from "./exporting.js";
import { Reader } from "./reader.js";
import { byId, download, recall, remember, say } from "./screen.js";
import { asFile } from "./zip.js";

const data = JSON.parse(byId("data").textContent);
// Two columns of one table are two texts. The slider is kept for pages of the same threshold only.
const WORK = `crfseg:${data.digest}:${data.reading}`;
const SLIDER = `${WORK}:${data.threshold}`;

const reader = new Reader({
  keep() {
    const { threshold, ...entries } = Object.fromEntries(reader.edition.entries);
    if (!(remember(WORK, entries) && remember(SLIDER, threshold ?? null))) say("noStorage");
  },
  export: () => download(data.name.replace(/(\.[^.]*)?$/, ".corrected$1"), asFile(exportedSource(reader.edition), data.archive)),
  find: async () => [],
  editElsewhere() {},
});

// Release 0.1.0 stored a corrections file, under the digest alone.
function takeOverEarlierWork() {
  const earlier = recall(`crfseg:${data.digest}`);
  try {
    if (earlier) reader.act((edition) => edition.apply(fromCorrections(edition, JSON.stringify(earlier)).edit));
  } catch {
    // It was for another column.
  }
}

connectControls(reader);
const [stored, threshold] = [recall(WORK), recall(SLIDER)];
reader.open(data, { ...stored, ...(threshold && { threshold }) });
if (!stored) takeOverEarlierWork();

// Another tab's work is shown here, and is no step of this one's undo.
addEventListener("storage", ({ key, newValue }) => {
  if (key !== WORK || !newValue) return;
  const theirs = JSON.parse(newValue);
  const gone = [...reader.edition.entries.keys()].filter((own) => own !== "threshold" && !(own in theirs));
  reader.edition.apply([...Object.entries(theirs), ...gone.map((own) => [own, null])], false);
  reader.show();
});
