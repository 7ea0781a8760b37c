// The list beside the text: what a search found, or the places that are like a correction.

import { byId, say, word } from "./screen.js";

const MOST_LISTED = 1000;

export class Places {
  constructor(reader) {
    this.reader = reader;
    this.asked = 0;
    byId("close").addEventListener("click", () => this.close());
    byId("accept").addEventListener("click", () => this.accept(this.rows.filter(({ box }) => box.checked)));
    for (const id of ["left", "right"]) byId(id).addEventListener("input", () => this.listAlike(this.model));
  }

  close() {
    this.asked++;
    byId("places").hidden = true;
  }

  async search(query) {
    const { finder, host } = this.reader;
    const gaps = [...finder.pagesNamed(query), ...finder.gapsBetween(query, "")];
    if (gaps.length) this.reader.goTo({ gap: gaps[0] });
    this.model = null;
    const places = await this.list(gaps, host.find({ before: query, after: "", page: query }));
    if (!gaps.length && places?.length === 1) this.reader.goTo(places[0]);
  }

  async listAlike(gap) {
    const { edition, finder, host } = this.reader;
    if (edition.corrections[gap] < 0) return say("correctFirst");
    const [before, after] = finder.around(gap, Number(byId("left").value), Number(byId("right").value));
    const mark = (this.mark = edition.mark((this.model = gap)));
    const isOpen = (other) => edition.corrections[other] < 0 && !edition.isChecked[other] && !edition.isHeading[other];
    const differs = (other) => edition.mark(other) !== mark || edition.isDoubtful(other);
    await this.list(finder.gapsBetween(before, after).filter(isOpen).filter(differs), host.find({ before, after, mark }));
  }

  // What is found in this text is shown at once, and the rest of the book when it comes.
  async list(gaps, elsewhere) {
    const asked = ++this.asked;
    const here = gaps.slice(0, MOST_LISTED).map((gap) => this.reader.finder.place(gap));
    this.rows = [];
    byId("list").replaceChildren();
    this.show(here);
    const others = (await elsewhere).slice(0, MOST_LISTED - here.length);
    if (asked !== this.asked) return null;
    this.show(others);
    return [...here, ...others];
  }

  show(places) {
    const sign = this.model === null ? "" : (this.reader.edition.data.marks[this.mark - 1] ?? "×");
    for (const place of places) {
      const [item, box, link, mark, where] = ["li", "input", "button", "mark", "small"].map((tag) => document.createElement(tag));
      Object.assign(box, { type: "checkbox", checked: true, hidden: this.model === null });
      mark.textContent = sign;
      where.textContent = [place.name, place.page].filter(Boolean).join(" · ");
      link.append(place.before, mark, place.after, where);
      link.addEventListener("click", () => this.reader.goTo(place));
      item.append(box, link);
      byId("list").append(item);
      this.rows.push({ place, box, item });
    }
    byId("places").hidden = false;
    byId("context").hidden = this.model === null;
    byId("found").textContent = word(this.rows.length < MOST_LISTED ? "found" : "foundFirst", this.rows.length);
  }

  accept(rows) {
    const editOf = (name, value) => rows.filter(({ place }) => place.name === name).map(({ place }) => [`m:${place.gap}`, value]);
    const names = new Set(rows.map(({ place }) => place.name).filter(Boolean));
    const elsewhere = [...names].map((name) => ({ name, edit: editOf(name, this.mark), inverse: editOf(name, null) }));
    this.reader.act((edition) => edition.change(editOf(undefined, this.mark), elsewhere));
    this.reader.host.editElsewhere(elsewhere);
    for (const { item } of rows) item.remove();
    this.rows = this.rows.filter(({ box }) => !box.checked);
    this.show([]);
    if (!this.rows.length) this.close();
  }
}
