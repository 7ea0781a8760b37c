// Shows the marks that the desk has learnt from the checked text. The paragraph with the cursor
// keeps those that it has until the cursor leaves it.

import { byId, word } from "./screen.js";
import { askJson } from "./server.js";

export class Learning {
  constructor(reader, link) {
    Object.assign(this, { reader, link, isAsking: false, isStale: false });
    this.sheet = null; // the one that the rest is about
    byId("learnt").addEventListener("click", () => reader.places.listChanged(this.changed()));
  }

  // It does not wait its turn with the link, so that saving never waits for it.
  async ask() {
    this.isStale = true;
    if (this.isAsking) return;
    this.isAsking = true;
    try {
      while (this.isStale) {
        this.isStale = false;
        await this.link.inTurn();
        await this.fetch();
      }
    } catch {
      // The link says what is wrong with the desk or the file.
    }
    this.isAsking = false;
    this.count();
  }

  async fetch() {
    const { file } = this.link;
    if (!file) return;
    const answer = await askJson("learn", { name: file.name, known: this.isCurrent ? this.token : "" });
    if (!answer || answer.sheet !== this.link.file?.sheet) return;
    const { sheet } = this.reader;
    if (!this.isCurrent) [this.sheet, this.unlearnt] = [sheet, sheet.opinion()];
    [this.token, this.wanted, this.held] = [answer.token, answer, null];
    this.follow();
  }

  get isCurrent() {
    return Boolean(this.reader.edition) && this.sheet === this.reader.sheet;
  }

  // Whether a step bears on what is learnt.
  teaches({ decisions }) {
    return decisions.some(({ kind, first }) => kind === "checked" || this.reader.edition.standing.isChecked(first));
  }

  // Is called whenever the cursor may have moved.
  follow() {
    if (!this.isCurrent || !this.wanted) return;
    const { edition, view, sheet } = this.reader;
    const paragraph = sheet.paragraphOf(view.cursor);
    if (paragraph === this.held) return;
    const isFresh = this.held === null;
    sheet.takeOpinion(this.wanted, isFresh ? sheet.order.filter((gap) => sheet.paragraphOf(gap) !== paragraph) : sheet.gapsOf(this.held));
    if (isFresh) this.held = paragraph;
    else this.wanted = null;
    edition.refresh();
    this.reader.show();
    this.count();
  }

  // What an export needs, to be as the screen is.
  get shown() {
    return this.isCurrent ? this.sheet.opinion() : {};
  }

  changed() {
    if (!this.isCurrent) return [];
    const { edition, sheet } = this.reader;
    return sheet.order.filter((gap) => !edition.isDecided(gap) && edition.mark(gap) !== edition.standing.machineMark(gap, this.unlearnt));
  }

  count() {
    const { length } = this.changed();
    byId("learnt").dataset.values = length;
    Object.assign(byId("learnt"), { hidden: !length, textContent: word("learnt", length) });
  }
}
