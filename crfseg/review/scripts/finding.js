// Finding a phrase, a page, or the places that are like a gap, in one text.

const CONTEXT = 7;
const NOT_A_CHARACTER = /[^\p{Script=Han}\p{Co}□■〓○]|\p{P}/gu;
const IN_BRACKETS = /[(（[〔【][^)）\]〕】]*[)）\]〕】]/gu;
const LOST = "□".codePointAt(0);

const codesOf = (text) => Array.from(text, (character) => character.codePointAt(0));
const [FORMS, FOLDED] = JSON.parse(document.getElementById("forms").textContent).map(codesOf);
const FOLDING = new Int32Array(0x110000);
FORMS.forEach((form, index) => (FOLDING[form] = FOLDED[index]));
const foldedCode = (code) => FOLDING[code] || code;

export class Finder {
  constructor({ name, draft, lines, order, pages }) {
    Object.assign(this, { name, draft, order, pages });
    const codes = new Int32Array(lines.length);
    let size = 0;
    for (let at = 0; at < lines.length; at++) {
      const code = lines.codePointAt(at);
      if (code !== 10) codes[size++] = code;
      if (code > 0xffff) at++;
    }
    this.codes = codes.subarray(0, size);
    this.folded = this.codes.map(foldedCode);
    this.asRead = order && Int32Array.from(order, (gap) => this.folded[gap]);
    this.places = order && new Int32Array(size);
    order?.forEach((gap, place) => (this.places[gap] = place));
  }

  placeOf(gap) {
    return this.places?.[gap] ?? gap;
  }

  // Whatever its marks or script, across lost characters, and with or without the notes in it.
  phrase(query, most) {
    const found = new Map(); // the last gap -> the first
    for (const wording of new Set([query, query.replace(IN_BRACKETS, "")])) {
      const wanted = codesOf(wording.replace(NOT_A_CHARACTER, "")).map(foldedCode);
      for (const [first, last] of matchesIn(this.folded, wanted).take(most)) found.set(last, first);
      for (const [first, last] of matchesIn(this.asRead ?? [], wanted).take(most)) found.set(this.order[last], this.order[first]);
    }
    const inOrder = [...found].sort(([one], [other]) => this.placeOf(one) - this.placeOf(other));
    return inOrder.slice(0, most).map(([last, first]) => this.place(last, first));
  }

  pagesNamed(label) {
    const wanted = label.normalize("NFKC").toLowerCase();
    return this.pages.filter(([, own]) => own.normalize("NFKC").toLowerCase() === wanted).map(([gap]) => this.place(gap, gap));
  }

  // The gaps that have these folded characters before them, and those after.
  gapsBetween(before, after) {
    const length = before.length + after.length;
    const exact = matchesIn(this.folded, [...before, ...after]).filter(([first, last]) => last + 1 - first === length);
    return exact.map(([first]) => first + before.length - 1).toArray();
  }

  pageOf(gap) {
    return this.pages.findLast(([start]) => this.placeOf(start) <= this.placeOf(gap))?.[1] ?? "";
  }

  // A gap with its surroundings, as they are read. What was `found` runs up to it from `first`.
  place(gap, first) {
    const [start, end] = [first === undefined ? this.placeOf(gap) + 1 : this.placeOf(first), this.placeOf(gap) + 1];
    const cut = (from, to) => {
      const places = Array.from({ length: Math.min(to, this.codes.length, from + 99) - Math.max(from, 0) }, (_, step) => Math.max(from, 0) + step);
      return String.fromCodePoint(...places.map((place) => this.codes[this.order?.[place] ?? place]));
    };
    const [before, found, after] = [cut(start - CONTEXT, start), cut(start, end), cut(end, end + CONTEXT)];
    return { name: this.name, draft: this.draft, gap, page: this.pageOf(gap), before, found, after };
  }
}

function* matchesIn(codes, wanted) {
  for (let first = codes.indexOf(wanted[0]); first >= 0; first = codes.indexOf(wanted[0], first + 1)) {
    let at = first;
    const matches = wanted.every((code) => {
      while (codes[at] === LOST && code !== LOST) at++;
      return codes[at++] === code;
    });
    if (matches) yield [first, at - 1];
  }
}
