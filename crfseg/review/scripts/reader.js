// The text that is open, and all that is shown of it. A host keeps the work: see single.js, desk.js.

import { namesItsAuthors, parseCorrections } from "./corrections.js";
import { showDisputes } from "./disputes.js";
import { Edition } from "./edition.js";
import { Finder } from "./finding.js";
import { Places } from "./places.js";
import { byId, say, word } from "./screen.js";
import { Sheet } from "./sheet.js";
import { showTools } from "./toolbar.js";
import { View } from "./view.js";

export class Reader {
  constructor(host) {
    this.host = host;
    this.places = new Places(this);
    this.panel = null;
    this.unlocked = null; // the checked paragraph that is being changed on purpose
  }

  // With `staying`, it is the same file with other marks or characters, and does not jump.
  open(data, record, cursor, staying = false) {
    const scroll = staying && this.view.scrollPlace();
    this.sheet = new Sheet(data);
    this.finder = new Finder(data);
    this.edition = new Edition(this.sheet, record, (step) => this.host.keep(step));
    this.view = new View(this.edition, byId("text"));
    this.unlocked = null;
    byId("name").textContent = byId("name").title = data.name;
    this.view.moveTo(Number.isInteger(cursor) && cursor < this.sheet.size ? cursor : this.view.cursor, { scroll: !scroll });
    if (scroll) this.view.restoreScroll(scroll);
    else byId("text").focus({ preventScroll: true });
    this.show();
  }

  replaceRecord(record) {
    this.view.edition = this.edition = new Edition(this.sheet, record, this.edition.keep);
  }

  close(text) {
    this.edition = this.view = null;
    this.showPanel(null);
    byId("text").textContent = text;
    this.show();
  }

  act(action) {
    if (!this.edition) return;
    say(null);
    const problem = action(this.edition, this.view);
    if (typeof problem === "string") say(problem);
    if (this.unlocked !== this.sheet.paragraphOf(this.view.cursor)) this.unlocked = null;
    this.show();
    this.host.moved();
  }

  get isLocked() {
    const gaps = [this.view.cursor, ...(this.view.chosen ?? [])];
    return this.unlocked === null && gaps.some((gap) => this.edition.standing.isChecked(gap));
  }

  // A key must not change a gap that the reader has scrolled away from, or checked text by a slip.
  edit(action, { evenIfChecked = false } = {}) {
    this.act((edition, view) => {
      if (!view.isInSight(view.cursor)) return view.moveTo(view.cursor, { choosing: Boolean(view.chosen) });
      return this.isLocked && !evenIfChecked ? "isLocked" : action(edition, view);
    });
  }

  unlock() {
    this.act(({ sheet }, { cursor }) => void (this.unlocked = sheet.paragraphOf(cursor)));
  }

  async goTo({ name, draft, gap }) {
    if (name !== this.edition?.data.name) await this.host.open(name);
    this.act(({ data }, view) => (name === data.name && draft === data.draft ? view.moveTo(gap) : "listIsStale"));
  }

  // `way` is "undoes" or "redoes".
  travel(way) {
    this.act((edition, view) => {
      const step = edition.record.stepBack(way);
      if (!step) return;
      edition.make(step);
      const own = step.decisions.filter((decision) => decision.kind !== "threshold" && edition.record.owns(decision));
      const gaps = own.flatMap((decision) => edition.record.pieces(decision)).map(({ first }) => first);
      if (gaps.length) view.moveTo(gaps.includes(view.cursor) ? view.cursor : gaps[0]);
    });
  }

  async load(file) {
    let counts;
    try {
      const saved = parseCorrections(new Uint8Array(await file.arrayBuffer()));
      const author = namesItsAuthors(saved) ? "" : prompt(word("whose"));
      counts = author !== null && (await this.host.merge(file, saved, author.trim()));
    } catch (error) {
      return say("failed", word(error.message));
    }
    if (!counts || !this.edition) return;
    const [conflicts, aside] = [this.edition.standing.conflicts.length, this.edition.aside.length];
    if (conflicts + aside) this.showPanel("disputes");
    this.show();
    say("loaded", counts.added, counts.withdrawn, conflicts, aside);
  }

  // The text is narrower beside a panel, so its lines or columns fall anew.
  showPanel(panel) {
    if (panel === this.panel) return;
    if (this.panel === "places") this.places.asked++;
    const wasInSight = this.view?.isInSight(this.view.cursor);
    this.panel = panel;
    byId("side").hidden = !panel;
    for (const id of ["places", "disputes"]) byId(id).hidden = id !== panel;
    if (wasInSight) this.view.reveal();
    this.show();
  }

  show() {
    showTools(this);
    if (!this.edition) return;
    this.view.paint();
    if (this.panel !== "disputes") return;
    if (this.edition.standing.conflicts.length + this.edition.aside.length) showDisputes(this);
    else this.showPanel(null);
  }
}
