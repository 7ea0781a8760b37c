// Shows an edition a page at a time, so that a key costs the same in any length of text.

const PAGE_CHARACTERS = 1500;
const LINE_END = /[\n\r\v\f\x85\u2028\u2029]/;
const UNSHOWN = /[\ufdd0\ufdd1\ufeff]/g;

class View {
  constructor(edition, element) {
    const { data } = edition;
    this.edition = edition;
    this.element = element;
    this.running = data.running ?? data;
    this.points = Array.from(this.running.source);
    this.starts = new Set(data.starts);
    // Notes are read after the main text, and shown where they stand.
    this.order = Array.from(data.offsets.keys()).sort((a, b) => data.offsets[a] - data.offsets[b]);
    this.places = new Int32Array(edition.size);
    this.order.forEach((gap, place) => (this.places[gap] = place));
    this.pageStarts = this.paginate();
    this.page = -1;
    this.slots = new Map(); // gap -> its element, on this page
    this.cursor = this.order[0];
    element.lang = data.language;
  }

  opensParagraph(gap) {
    return this.starts.has(gap) && gap < this.edition.data.firstInNotes;
  }

  // A page ends with a paragraph if it can, and otherwise at a likely break.
  paginate() {
    const starts = [0];
    this.order.forEach((gap, place) => {
      const filled = (place - starts.at(-1)) / PAGE_CHARACTERS;
      const followsBreak = this.edition.data.chances[this.order[place - 1]] > 0.9 * SCALE;
      if ((filled > 0.7 && this.opensParagraph(gap)) || (filled > 1.2 && followsBreak) || filled > 1.5) starts.push(place);
    });
    return starts;
  }

  moveTo(gap) {
    this.slots.get(this.cursor)?.parentNode.classList.remove("cursor");
    this.cursor = gap;
    const page = this.pageStarts.findLastIndex((start) => start <= this.places[gap]);
    if (page !== this.page) this.build(page);
    const unit = this.slots.get(gap).parentNode;
    unit.classList.add("cursor");
    unit.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  step(distance) {
    this.moveTo(this.order[this.places[this.cursor] + distance] ?? this.cursor);
  }

  // Moves to the nearest gap in the next line, or column, in that direction.
  stepLine(direction, isVertical) {
    const [across, along] = isVertical ? ["right", "top"] : ["top", "left"];
    const box = (gap) => this.slots.get(gap).parentNode.getBoundingClientRect();
    const here = box(this.cursor);
    let [line, best] = [null, null];
    for (let place = this.places[this.cursor]; this.slots.has(this.order[place]); place += direction) {
      const there = box(this.order[place]);
      if (Math.abs(there[across] - here[across]) < 20) continue;
      if (Math.abs(there[across] - (line ??= there[across])) > 20) break;
      const distance = Math.abs(there[along] - here[along]);
      if (!best || distance < best.distance) best = { distance, gap: this.order[place] };
    }
    if (best) this.moveTo(best.gap);
    else this.turnTo(this.page + direction);
  }

  turnTo(page) {
    if (page in this.pageStarts) this.moveTo(this.order[this.pageStarts[page]]);
  }

  build(page) {
    const { old, firstInNotes } = this.edition.data;
    const { offsets, slots } = this.running;
    const cut = (start, end) => this.points.slice(start, end).join("").replace(UNSHOWN, "");
    const between = (gap) => cut(gap < 0 ? 0 : slots[gap] + (old[gap] ? 1 : 0), offsets[gap + 1]).split(LINE_END);
    const paragraphs = [];
    this.page = page;
    this.slots.clear();
    for (const gap of this.order.slice(this.pageStarts[page], this.pageStarts[page + 1])) {
      if (!paragraphs.length || this.opensParagraph(gap)) paragraphs.push(document.createElement("p"));
      const unit = document.createElement(gap < firstInNotes ? "span" : "small");
      const slot = document.createElement("i");
      unit.dataset.gap = gap;
      unit.append(cut(offsets[gap], slots[gap]), slot);
      paragraphs.at(-1).append(this.starts.has(gap) ? between(gap - 1).at(-1) : "", unit, between(gap)[0]);
      this.slots.set(gap, slot);
    }
    this.paint();
    this.element.replaceChildren(...paragraphs);
    this.element.scrollTo(0, 0);
  }

  paint() {
    const { edition } = this;
    for (const [gap, slot] of this.slots) {
      const mark = edition.data.marks[edition.mark(gap) - 1] ?? "";
      const names = `${edition.author(gap)}${edition.doubt(gap) > DOUBTFUL ? " doubtful" : ""}${mark ? "" : " empty"}`;
      if (slot.textContent !== mark) slot.textContent = mark;
      if (slot.className !== names) slot.className = names;
    }
  }
}
