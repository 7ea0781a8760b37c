// The mouse. A click only moves the cursor; a drag chooses characters, or moves the end of a span.

import { moveEnd } from "./actions.js";
import { byId, settings } from "./screen.js";

export function connectPointer(reader) {
  const text = byId("text");
  let held = null; // where the button went down: its gap, and the sign there if any
  const gapUnder = ({ target }) => {
    const gap = Number(target.closest?.("[data-gap]")?.dataset.gap ?? NaN);
    return held?.view === reader.view && reader.view?.units.has(gap) ? gap : null;
  };
  text.addEventListener("mousedown", (event) => {
    held = { view: reader.view, sign: event.target.sign, hasMoved: false };
    held.gap = held.last = gapUnder(event);
    if (event.button || held.gap === null) return void (held = null);
    // The browser would select a word, or drag what is selected.
    if (held.sign || event.detail > 1 || event.shiftKey) event.preventDefault();
    getSelection().removeAllRanges();
    text.focus({ preventScroll: true });
  });
  text.addEventListener("mousemove", (event) => {
    const gap = held && event.buttons ? gapUnder(event) : null;
    if (gap === null || gap === held.last) return;
    Object.assign(held, { last: gap, hasMoved: true });
    const anchor = held.sign ? held.sign.span[3 - endOf(held.sign)] : held.gap;
    reader.act((_, view) => view.choose(anchor, gap));
  });
  addEventListener("mouseup", (event) => {
    const { view, gap, last, sign, hasMoved } = held ?? {};
    held = null;
    if (!view || view !== reader.view) return;
    if (!hasMoved) reader.act(() => view.moveTo(sign ? gap : view.gapMeant(gap, event), { choosing: event.shiftKey, scroll: false }));
    else if (sign) {
      reader.edit(moveEnd(sign.span, endOf(sign), last));
      view.moveTo(last, { scroll: false });
      reader.show();
    }
  });
  // A mouse wheel turns only one way, and columns run the other.
  text.addEventListener("wheel", (event) => settings.vertical && text.scrollBy(-event.deltaY, 0), { passive: true });
}

const endOf = ({ side }) => (side === "opening" ? 1 : 2);
