// Shows an edition a page at a time, so that a key costs the same in any length of text.

import { SCALE } from "./edition.js";
import { signsOf, underlinedGaps } from "./spans.js";

const PAGE_CHARACTERS = 1500;

const make = (tag, ...children) => {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
};

export class View {
  constructor(edition, element) {
    this.edition = edition;
    this.element = element;
    this.starts = new Set(edition.data.starts);
    // From the gap that is shown first in a paragraph, which may be a note's, to its own first.
    this.openings = new Map(edition.data.paragraphs.map((gap, number) => [gap, edition.data.starts[number]]));
    this.labels = new Map(edition.data.pages);
    this.pageStarts = this.paginate();
    this.page = -1;
    this.units = new Map(); // gap -> its elements, on this page
    this.cursor = edition.order[0];
    this.anchor = null; // the other end of what is chosen
    element.lang = edition.data.language;
  }

  get isVertical() {
    return this.element.classList.contains("vertical");
  }

  // A page ends with a paragraph if it can, and otherwise at a likely break.
  paginate() {
    const { order, data } = this.edition;
    const starts = [0];
    order.forEach((gap, place) => {
      const filled = (place - starts.at(-1)) / PAGE_CHARACTERS;
      const followsBreak = data.chances[order[place - 1]] > 0.9 * SCALE;
      if ((filled > 0.7 && this.openings.has(gap)) || (filled > 1.2 && followsBreak) || filled > 1.5) starts.push(place);
    });
    return starts;
  }

  moveTo(gap, { choosing = false, scroll = true } = {}) {
    this.anchor = choosing ? (this.anchor ?? this.cursor) : null;
    this.cursor = gap;
    const page = this.pageStarts.findLastIndex((start) => start <= this.edition.places[gap]);
    if (page !== this.page) this.build(page);
    if (scroll) this.units.get(gap).unit.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  isInSight(gap) {
    const [box, frame] = [this.units.get(gap).unit, this.element].map((element) => element.getBoundingClientRect());
    return box.bottom > frame.top && box.top < frame.bottom && box.right > frame.left && box.left < frame.right;
  }

  step(distance, choosing) {
    this.moveTo(this.edition.order[this.edition.places[this.cursor] + distance] ?? this.cursor, { choosing });
  }

  // Moves to the nearest gap in the next line, or column, in that direction.
  stepLine(direction, choosing) {
    const { order, places } = this.edition;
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
    const { order, places } = this.edition;
    let place = places[this.cursor];
    if (!this.isInSight(this.cursor)) place = places[[...this.units.keys()].find((gap) => this.isInSight(gap)) ?? this.cursor];
    while (this.units.has(order[place]) && this.isInSight(order[place])) place += direction;
    if (order[place] === undefined) return this.moveTo(order[place - direction]);
    this.moveTo(order[place], { scroll: false });
    this.units.get(this.cursor).unit.scrollIntoView({ block: direction > 0 ? "start" : "end" });
  }

  turnTo(page) {
    if (page in this.pageStarts) this.moveTo(this.edition.order[this.pageStarts[page]]);
  }

  // The gap that a click means: the one before a character, if it fell in that one's first half.
  gapAt(event) {
    const gap = Number(event.target.closest("[data-gap]")?.dataset.gap ?? NaN);
    if (!this.units.has(gap)) return null;
    const box = this.units.get(gap).body.getBoundingClientRect();
    const share = this.isVertical ? (event.clientY - box.top) / box.height : (event.clientX - box.left) / box.width;
    return share < 0.35 && !this.starts.has(gap) && this.units.has(gap - 1) ? gap - 1 : gap;
  }

  build(page) {
    const { characters, order, data } = this.edition;
    const gaps = order.slice(this.pageStarts[page], this.pageStarts[page + 1]);
    const late = new Map(); // the last gap of a note -> the mark that the editor put after it
    this.page = page;
    this.paragraphs = [];
    this.units.clear();
    for (const gap of gaps) {
      if (!this.paragraphs.length || this.openings.has(gap)) this.paragraphs.push({ gap: this.openings.get(gap) ?? gap, element: make("p") });
      const [opening, word, slot, speech] = ["b", "b", "i", "b"].map((tag) => make(tag));
      const body = make("span", data.body[gap] ?? characters[gap]);
      const unit = make(gap < data.firstInNotes ? "span" : "small", opening, body, word, data.closers[gap] ?? "");
      const isLate = this.edition.places[data.lateMarks[gap]] <= this.edition.places[gaps.at(-1)];
      const holder = isLate ? make("span") : unit;
      holder.append(slot, speech);
      unit.dataset.gap = holder.dataset.gap = gap;
      if (this.labels.has(gap)) unit.dataset.page = this.labels.get(gap);
      if (isLate) late.set(data.lateMarks[gap], [holder, data.after[gap] ?? ""]);
      const after = isLate ? "" : (data.after[gap] ?? "");
      this.paragraphs.at(-1).element.append(data.before[gap] ?? "", unit, after, ...(late.get(gap) ?? []));
      this.units.set(gap, { unit, body, slot, signs: { opening, word, speech } });
    }
    this.paint();
    this.element.replaceChildren(...this.paragraphs.map(({ element }) => element));
    this.element.scrollTo(0, 0);
  }

  paint() {
    const { edition, cursor } = this;
    const isShown = ([, first, last]) => this.units.has(first) || this.units.has(last);
    const [signs, underlined] = [signsOf(edition, isShown), underlinedGaps(edition, isShown)];
    const [first, last] = this.anchor === null ? [] : [Math.min(this.anchor, cursor), Math.max(this.anchor, cursor)];
    const set = (element, text, names) => {
      if (text !== null && element.textContent !== text) element.textContent = text;
      if (element.className !== names) element.className = names;
    };
    for (const [gap, parts] of this.units) {
      const mark = edition.data.marks[edition.mark(gap) - 1] ?? "";
      set(parts.slot, mark, `${edition.author(gap)}${edition.isDoubtful(gap) ? " doubtful" : ""}${mark ? "" : " empty"}`);
      set(parts.unit, null, gap === cursor ? "cursor" : first <= gap && gap <= last ? "chosen" : "");
      set(parts.body, null, underlined.has(gap) ? "underlined" : "");
      for (const [side, element] of Object.entries(parts.signs)) {
        const shown = signs.get(gap)?.[side].join("") ?? "";
        set(element, shown, shown && !edition.isChecked[gap] ? "sign" : "");
      }
    }
    for (const { gap, element } of this.paragraphs) {
      set(element, null, [edition.isHeading[gap] && "heading", edition.isChecked[gap] && "checked"].filter(Boolean).join(" "));
    }
  }
}
