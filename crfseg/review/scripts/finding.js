// Finding a phrase, a page, or the places that are like a gap, in the text that is open.

const CONTEXT = 7;
const NOT_A_CHARACTER = /[^\p{Script=Han}\p{Co}□■〓○]|\p{P}/gu;

export class Finder {
  constructor(edition) {
    this.edition = edition;
    this.forms = new Map();
    for (const [folded, forms] of Object.entries(edition.data.variants)) for (const form of forms) this.forms.set(form, folded);
    this.folded = edition.characters.map((character) => this.fold(character));
  }

  fold(character) {
    return this.forms.get(character) ?? character;
  }

  // The gaps with these characters before them and those after, whatever their marks or script.
  gapsBetween(before, after) {
    const wanted = Array.from((before + after).replace(NOT_A_CHARACTER, ""), (character) => this.fold(character));
    const shift = Array.from(before.replace(NOT_A_CHARACTER, "")).length - 1;
    const gaps = [];
    for (let at = this.folded.indexOf(wanted[0]); at >= 0; at = this.folded.indexOf(wanted[0], at + 1)) {
      const matches = wanted.every((character, index) => this.folded[at + index] === character);
      if (matches && at + shift >= 0) gaps.push(at + shift);
    }
    return gaps.sort((one, other) => this.edition.places[one] - this.edition.places[other]);
  }

  pagesNamed(label) {
    return this.edition.data.pages.filter(([, own]) => own.toLowerCase() === label.toLowerCase()).map(([gap]) => gap);
  }

  pageOf(gap) {
    const { places, data } = this.edition;
    return data.pages.findLast(([start]) => places[start] <= places[gap])?.[1] ?? "";
  }

  around(gap, left, right) {
    const [first, last] = this.edition.passage(gap);
    const cut = (start, end) => this.edition.characters.slice(start, end).join("");
    return [cut(Math.max(gap + 1 - left, first), gap + 1), cut(gap + 1, Math.min(gap + 1 + right, last + 1))];
  }

  place(gap) {
    const [before, after] = this.around(gap, CONTEXT, CONTEXT);
    return { gap, page: this.pageOf(gap), before, after };
  }
}
