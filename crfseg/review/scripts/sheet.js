// A text with the machine's marks, as review/page_data.py sends it. Only learning changes it.

import { keyOf } from "./nest.js";

// The number of the last of some ascending values that is at most `value`, or else 0.
export function lastAtMost(values, value) {
  let [low, high] = [0, values.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

export class Sheet {
  constructor(data) {
    this.data = data;
    this.characters = Array.from(data.lines.replaceAll("\n", ""));
    this.size = this.characters.length;
    this.order = data.order ?? Array.from(this.characters.keys()); // notes are shown where they stand
    this.places = new Int32Array(this.size);
    this.order.forEach((gap, place) => (this.places[gap] = place));
    this.paragraphPlaces = [0, ...data.paragraphs.slice(1).map((gap) => this.places[gap])];
    [this.carried, this.fixed, this.starts] = [data.carried, data.fixed, data.starts].map((gaps) => new Set(gaps));
    [this.oldSpans, this.looseSpans] = [data.oldSpans, data.looseSpans].map((spans) => new Set(spans.map(keyOf)));
    this.wasHeading = new Uint8Array(this.size);
    for (const number of data.headings) this.wasHeading.fill(1, data.starts[number], data.starts[number + 1]);
  }

  opinion() {
    return { proposed: this.data.proposed.slice(), chances: this.data.chances.slice() };
  }

  takeOpinion({ proposed, chances }, gaps) {
    for (const gap of gaps) [this.data.proposed[gap], this.data.chances[gap]] = [proposed[gap], chances[gap]];
  }

  // The first and last gap of the passage that has this one.
  passage(gap) {
    const number = lastAtMost(this.data.starts, gap);
    return [this.data.starts[number], (this.data.starts[number + 1] ?? this.size) - 1];
  }

  paragraphOf(gap) {
    return lastAtMost(this.paragraphPlaces, this.places[gap]);
  }

  // The gaps of a paragraph and its notes, as they are shown.
  gapsOf(paragraph) {
    return this.order.slice(this.paragraphPlaces[paragraph], this.paragraphPlaces[paragraph + 1]);
  }

  // The paragraph's own passage, then those of its notes.
  passagesOf(paragraph) {
    const firsts = this.gapsOf(paragraph).filter((gap) => this.starts.has(gap));
    return firsts.sort((one, other) => one - other).map((first) => this.passage(first));
  }
}
