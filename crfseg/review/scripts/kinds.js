// The table of the kinds of span, by their names. text/kinds.py explains its fields.

export const KINDS = JSON.parse(document.getElementById("kinds").textContent);
export const isSpanKind = (kind) => Object.hasOwn(KINDS, kind);

// A gap holds the number of one of these.
export const MARKS = ["", ..."，。、；：？！"];
export const SCALE = 1000; // of chances and thresholds
