// Shows an edition a page at a time, so that a key costs the same in any length of text.

import { SCALE } from "./kinds.js";
import { buildPage, paintPage } from "./painting.js";
import { lastAtMost } from "./sheet.js";

const PAGE_CHARACTERS = 1500;

export class View {
  constructor(edition, element) {
    Object.assign(this, { edition, element, sheet: edition.sheet });
    this.pageStarts = this.paginate();
    this.page = -1;
    this.units = new Map(); // gap -> its elements, on this page
    this.cursor = this.sheet.order[0];
    this.anchor = null; // the other end of what is chosen
    element.lang = edition.data.language;
  }

  get isVertical() {
    return this.element.classList.contains("vertical");
  }

  get chosen() {
    return this.anchor === null ? null : [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor)];
  }

  // A page ends with a paragraph if it can, and otherwise at a likely break.
  paginate() {
    const { order, data } = this.sheet;
    const [starts, openings] = [[0], new Set(data.paragraphs)];
    order.forEach((gap, place) => {
      const filled = (place - starts.at(-1)) / PAGE_CHARACTERS;
      const followsBreak = data.chances[order[place - 1]] > 0.9 * SCALE;
      if ((filled > 0.7 && openings.has(gap)) || (filled > 1.2 && followsBreak) || filled > 1.5) starts.push(place);
    });
    return starts;
  }

  moveTo(gap, { choosing = false, scroll = true } = {}) {
    this.anchor = choosing ? (this.anchor ?? this.cursor) : null;
    this.cursor = gap;
    const page = lastAtMost(this.pageStarts, this.sheet.places[gap]);
    if (page !== this.page) {
      this.page = page;
      buildPage(this, this.sheet.order.slice(this.pageStarts[page], this.pageStarts[page + 1]));
    }
    if (scroll) this.reveal();
  }

  choose(anchor, gap) {
    this.moveTo(gap, { scroll: false });
    this.anchor = anchor;
  }

  reveal() {
    this.units.get(this.cursor).unit.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  paint() {
    paintPage(this);
  }

  // Where on the screen the cursor is, so that a new view of the same text can put it there.
  scrollPlace() {
    return this.units.get(this.cursor).unit.getBoundingClientRect();
  }

  restoreScroll(before) {
    const after = this.scrollPlace();
    this.element.scrollBy(...(this.isVertical ? [after.left - before.left, 0] : [0, after.top - before.top]));
  }

  isInSight(gap) {
    const [box, frame] = [this.units.get(gap).unit, this.element].map((element) => element.getBoundingClientRect());
    return box.bottom > frame.top && box.top < frame.bottom && box.right > frame.left && box.left < frame.right;
  }

  step(distance, choosing) {
    this.moveTo(this.sheet.order[this.sheet.places[this.cursor] + distance] ?? this.cursor, { choosing });
  }

  // Moves to the nearest gap in the next line, or column, in that direction.
  stepLine(direction, choosing) {
    const { order, places } = this.sheet;
    const [across, along] = this.isVertical ? ["right", "top"] : ["top", "left"];
    const box = (gap) => this.units.get(gap).unit.getBoundingClientRect();
    const here = box(this.cursor);
    let [line, best, place] = [null, null, places[this.cursor]];
    for (; this.units.has(order[place]); place += direction) {
      const there = box(order[place]);
      if (Math.abs(there[across] - here[across]) < 20) continue;
      if (Math.abs(there[across] - (line ??= there[across])) > 20) break;
      const distance = Math.abs(there[along] - here[along]);
      if (!best || distance < best.distance) best = { distance, gap: order[place] };
    }
    this.moveTo(best?.gap ?? order[place] ?? this.cursor, { choosing });
  }

  // Moves on by one screenful, into the next page if this one is all seen.
  stepScreen(direction) {
    const { order, places } = this.sheet;
    let place = places[this.cursor];
    if (!this.isInSight(this.cursor)) place = places[[...this.units.keys()].find((gap) => this.isInSight(gap)) ?? this.cursor];
    while (this.units.has(order[place]) && this.isInSight(order[place])) place += direction;
    if (order[place] === undefined) return this.moveTo(order[place - direction]);
    this.moveTo(order[place], { scroll: false });
    this.units.get(this.cursor).unit.scrollIntoView({ block: direction > 0 ? "start" : "end" });
  }

  turnTo(page) {
    if (page in this.pageStarts) this.moveTo(this.sheet.order[this.pageStarts[page]]);
  }

  // The gap that a click on a character means: the one before it, if it fell at its very beginning.
  gapMeant(gap, { clientX, clientY }) {
    const box = this.units.get(gap).body.getBoundingClientRect();
    const share = this.isVertical ? (clientY - box.top) / box.height : (clientX - box.left) / box.width;
    return share < 0.2 && !this.sheet.starts.has(gap) && this.units.has(gap - 1) ? gap - 1 : gap;
  }
}
