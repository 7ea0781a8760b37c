// The text that is open, and all that is shown of it. A host keeps the work: see single.js, desk.js.

import { fromCorrections } from "./corrections.js";
import { Edition, SCALE, parseKey } from "./edition.js";
import { Finder } from "./finding.js";
import { Places } from "./places.js";
import { byId, recall, remember, say, word } from "./screen.js";
import { View } from "./view.js";

export class Reader {
  constructor(host) {
    this.host = host;
    this.places = new Places(this);
  }

  open(data, entries) {
    this.edition = new Edition(data, entries);
    this.edition.onChange = (edit) => this.host.keep(edit);
    this.view = new View(this.edition, byId("text"));
    this.finder = new Finder(this.edition);
    this.placeKey = `crfseg:place:${data.reading}`;
    const cursor = recall(this.placeKey);
    byId("name").textContent = data.name;
    byId("pages").textContent = byId("page").max = this.view.pageStarts.length;
    this.view.moveTo(cursor !== null && cursor < this.edition.size ? cursor : this.view.cursor);
    this.show();
    byId("text").focus({ preventScroll: true });
  }

  act(action) {
    if (!this.edition) return;
    say(null);
    const problem = action(this.edition, this.view);
    if (typeof problem === "string") say(problem);
    this.show();
    remember(this.placeKey, this.view.cursor);
  }

  // A key must not change a gap that the reader has scrolled away from.
  edit(action) {
    this.act((edition, view) => (view.isInSight(view.cursor) ? action(edition, view) : view.moveTo(view.cursor)));
  }

  async goTo({ name, gap }) {
    if (name && name !== this.edition.data.name) {
      this.places.close(); // its rows are counted from the text that was open
      await this.host.open(name);
    }
    this.act((edition, view) => view.moveTo(Math.min(gap, edition.size - 1)));
  }

  travel(from, to) {
    this.act((edition, view) => {
      const step = edition.travel(edition[from], edition[to]);
      this.host.editElsewhere(step?.elsewhere ?? []);
      const gap = step?.edit.length ? parseKey(step.edit.at(-1)[0])[1] : undefined;
      view.moveTo(gap ?? view.cursor);
    });
  }

  // Where the file and the page disagree, the page's correction is the newer one, and stays.
  load(text) {
    let loaded;
    try {
      loaded = fromCorrections(this.edition, text);
    } catch (error) {
      return say(error.message);
    }
    const { entries } = this.edition;
    const kept = loaded.edit.filter(([key, value]) => entries.has(key) && entries.get(key) !== value).length;
    const fresh = loaded.edit.filter(([key]) => !entries.has(key));
    const threshold = entries.size || loaded.threshold === this.edition.threshold ? [] : [["threshold", loaded.threshold]];
    this.act((edition) => edition.change([...fresh, ...threshold]));
    say(loaded.unplaced ? "loadedInPart" : "loaded", fresh.length, kept, loaded.unplaced);
  }

  show() {
    const { edition, view } = this;
    view.paint();
    byId("threshold").value = edition.threshold;
    byId("threshold-value").textContent = (edition.threshold / SCALE).toFixed(3);
    byId("page").value = view.page + 1;
    byId("undo").disabled = !edition.past.length;
    byId("redo").disabled = !edition.future.length;
    const chance = (edition.data.chances[view.cursor] / SCALE).toFixed(2);
    const parts = [this.finder.pageOf(view.cursor), word("doubtsLeft", edition.countDoubts()), word("chance", chance)];
    byId("status").textContent = parts.filter(Boolean).join(" · ");
  }
}
