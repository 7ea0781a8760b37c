// The list beside the text: what a search found, what learning changed, or a correction's like places.

import { markEntry } from "./actions.js";
import { MARKS } from "./kinds.js";
import { byId, make, say, word } from "./screen.js";

const MOST_LISTED = 1000;

export class Places {
  constructor(reader) {
    this.reader = reader;
    [this.asked, this.rows, this.model] = [0, [], null];
    byId("accept").addEventListener("click", () => this.accept());
    byId("tick-all").addEventListener("click", () => this.tick(true));
    byId("tick-none").addEventListener("click", () => this.tick(false));
    byId("list").addEventListener("change", () => this.count());
    for (const id of ["left", "right", "here-only"]) byId(id).addEventListener("input", () => this.listAlike());
  }

  async search(query) {
    const [{ reader }, asked] = [this, ++this.asked];
    const found = (finder, most) => [...finder.pagesNamed(query), ...finder.phrase(query, most)];
    const places = found(reader.finder, MOST_LISTED);
    const isHere = places.length > 0;
    this.model = null;
    // What this text has is shown at once, and the rest of the book when it comes.
    this.show(places);
    if (isHere) reader.goTo(places[0]);
    const others = await reader.host.otherTexts();
    if (asked !== this.asked) return;
    const here = places.length;
    for (const finder of others) if (places.length < MOST_LISTED) places.push(...found(finder, MOST_LISTED - places.length));
    this.show(places, here);
    if (!isHere && places.length === 1) await reader.goTo(places[0]);
  }

  listChanged(gaps) {
    const { edition, finder } = this.reader;
    [this.model, this.asked] = [null, this.asked + 1];
    this.show(gaps.slice(0, MOST_LISTED).map((gap) => ({ ...finder.place(gap), found: MARKS[edition.mark(gap)] || "×" })));
  }

  takeAsModel(gap) {
    const { edition, finder } = this.reader;
    if (edition.standing.corrections[gap] < 0) return say("correctFirst");
    this.model = { gap, finder, passage: edition.sheet.passage(gap), mark: edition.mark(gap) };
    return this.listAlike();
  }

  // A paragraph's end is like other ends only, and takes from before it what it lacks after it.
  async listAlike() {
    const [{ gap, finder, passage }, asked] = [this.model, ++this.asked];
    const [left, right] = ["left", "right"].map((id) => Math.max(Math.trunc(byId(id).value) || 0, 0));
    const after = finder.folded.slice(gap + 1, Math.min(gap + right, passage[1]) + 1);
    const before = finder.folded.slice(Math.max(gap + 1 - (left + right - after.length), passage[0]), gap + 1);
    const finders = [this.reader.finder, ...(byId("here-only").checked ? [] : await this.reader.host.otherTexts())];
    const files = finders.map((each) => ({ name: each.name, draft: each.draft, gaps: each.gapsBetween(before, after).filter((own) => own >= 0) }));
    const open = await this.stillOpen(files);
    if (asked !== this.asked) return;
    const listed = open.flatMap(({ name, gaps }) => gaps.map((own) => [name, own])).slice(0, MOST_LISTED);
    this.show(listed.map(([name, own]) => finders.find((each) => each.name === name).place(own)));
  }

  // Leaves out the gaps that a person has settled, even since they were listed.
  async stillOpen(files) {
    const [{ gap, passage, mark }, { host }] = [this.model, this.reader];
    const [isEnding, here] = [gap === passage[1], this.reader.edition.data.name];
    const others = await host.openGaps(files.filter(({ name, gaps }) => name !== here && gaps.length), isEnding);
    const { edition } = this.reader;
    const isOpen = (own) => !edition.isDecided(own) && !edition.standing.isClosed[own] && !edition.data.old[own];
    const suits = (own) => (edition.sheet.passage(own)[1] === own) === isEnding && (edition.mark(own) !== mark || edition.isDoubtful(own));
    const own = files.filter(({ name, draft }) => name === here && name === edition.data.name && draft === edition.data.draft);
    return [...own.map((file) => ({ ...file, gaps: file.gaps.filter(isOpen).filter(suits) })), ...others];
  }

  async accept() {
    const [{ mark }, ticked] = [this.model, this.rows.filter(({ box }) => box.checked).map(({ place }) => place)];
    const groups = [...Map.groupBy(ticked, ({ name }) => name).values()];
    const files = await this.stillOpen(groups.map((places) => ({ name: places[0].name, draft: places[0].draft, gaps: places.map(({ gap }) => gap) })));
    const entries = files.flatMap(({ gaps, bundle, draft }) => gaps.map((gap) => ({ ...markEntry(gap, mark), ...(bundle && { bundle, draft }) })));
    const bundles = Object.fromEntries(files.filter(({ bundle, gaps }) => bundle && gaps.length).map(({ bundle, name, draft }) => [bundle, { name, draft }]));
    // A step is undone from a file that it has a decision in, so the model is decided again with it.
    const { edition } = this.reader;
    const isHere = this.model.finder.name === edition.data.name && this.model.finder.draft === edition.data.draft;
    const again = isHere && entries.length && entries.every(({ bundle }) => bundle) && edition.mark(this.model.gap) === mark;
    this.reader.act(() => edition.decide([...entries, ...(again ? [markEntry(this.model.gap, mark)] : [])], { bundles }));
    const rest = this.rows.filter(({ box }) => !box.checked).map(({ place }) => place);
    this.show(rest);
    this.tick(false);
    if (!rest.length) this.reader.showPanel(null);
    say(entries.length < ticked.length ? "acceptedSome" : "accepted", entries.length, ticked.length - entries.length);
  }

  // The first `kept` are in the list already.
  show(places, kept = 0) {
    const rows = places.slice(kept).map((place) => {
      const box = make("input", { type: "checkbox", checked: true, hidden: !this.model });
      const shown = make("mark", {}, this.model ? MARKS[this.model.mark] || "×" : place.found);
      const where = make("small", {}, [this.reader.host.hasOthers && place.name, place.page].filter(Boolean).join(" · "));
      const link = make("button", { onclick: () => this.reader.goTo(place) }, place.before, shown, place.after, where);
      return { place, box, item: make("li", {}, box, link) };
    });
    this.rows = [...this.rows.slice(0, kept), ...rows];
    if (!kept) byId("list").replaceChildren();
    byId("list").append(...rows.map(({ item }) => item));
    byId("context").hidden = !this.model;
    byId("found").textContent = word(this.rows.length < MOST_LISTED ? "found" : "foundFirst", this.rows.length);
    this.count();
    this.reader.showPanel("places");
  }

  tick(checked) {
    for (const { box } of this.rows) box.checked = checked;
    this.count();
  }

  count() {
    const ticked = this.rows.filter(({ box }) => box.checked).length;
    Object.assign(byId("accept"), { textContent: word("accept", ticked), disabled: !ticked });
  }
}
