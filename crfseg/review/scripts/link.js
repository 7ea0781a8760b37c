// Keeps the open file and the desk in step. Requests go one at a time, and saving goes first, so an
// answer never lacks a step but those that are still waiting here.

import { logKey, recallLog, remember, warn } from "./screen.js";
import { askJson } from "./server.js";

const OUTBOX = `crfseg:outbox:${location.pathname}:`;

export class Link {
  constructor(reader) {
    this.reader = reader;
    this.waiting = recallLog(OUTBOX); // left by a tab that was closed while the desk was away
    this.turn = Promise.resolve();
    this.file = null; // its name, the tokens of its sheet and record, and whether the desk has its draft
    addEventListener("beforeunload", (event) => this.waiting.length && event.preventDefault());
  }

  // A step is kept in the browser too until the desk has it on disk.
  keep(step) {
    const { data, record } = this.reader.edition;
    const bundles = { ...step.bundles, [record.bundle]: { name: data.name, draft: data.draft } };
    const message = { step: { ...step, bundles }, lines: this.file.isKept ? "" : data.lines };
    this.file.isKept ||= step.decisions.some(({ draft }) => draft === data.draft);
    this.waiting.push([logKey(OUTBOX, step.id), message]);
    remember(...this.waiting.at(-1));
    this.inTurn().catch(() => {}); // the warning says why
  }

  // Does some work when all that was asked before is done, and all steps are saved.
  inTurn(work) {
    const done = this.turn.then(() => this.save()).then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  async save() {
    try {
      while (this.waiting.length) {
        const [[key, message], { file }] = [this.waiting[0], this];
        const token = await askJson("save", { ...message, name: file?.name ?? "", record: file?.record ?? "" });
        if (file) file.record = token;
        remember(key, undefined);
        this.waiting.shift();
      }
    } catch (error) {
      warn("saving", "notSaved", this.waiting.length, error.message);
      throw Object.assign(error, { isShown: true });
    }
    warn("saving", null);
  }

  open(name, cursor) {
    return this.inTurn(async () => this.show(name, await askJson("look", { name, cursor }), false));
  }

  // Shows what another tab, a changed choice or a mended source has done. Returns whether the
  // machine's marks or the characters are new.
  refresh() {
    return this.inTurn(async () => {
      if (!this.file) return false;
      const [{ name, sheet, record }, asked] = [this.file, this.cursor];
      const answer = await askJson("look", { name, sheet, record, cursor: asked });
      if (answer.sheet?.draft === asked.draft) answer.cursor = this.cursor.gap;
      this.show(name, answer, true);
      return Boolean(answer.sheet);
    });
  }

  get cursor() {
    return this.reader.edition && { draft: this.reader.edition.data.draft, gap: this.reader.view.cursor };
  }

  show(name, { sheet, record, cursor, warnings }, staying) {
    warn("choices", warnings.length ? "choiceFailed" : null, warnings.join("; "));
    if (!record) return;
    if (sheet) this.reader.open(sheet, record, cursor, staying);
    else this.reader.replaceRecord(record);
    // Only the desk can follow a waiting step into a new draft, so the record is asked for again.
    this.file = { name, sheet: sheet?.token ?? this.file.sheet, record: this.waiting.length ? "" : record.token, isKept: record.isKept };
    if (this.waiting.length) this.reader.edition.take(this.waiting.map(([, { step }]) => step));
    this.reader.show();
  }
}
