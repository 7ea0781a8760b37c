// Keys, clicks and buttons.

import { addSpan, confirmMark, goToDoubt, moveSpan, removeSpan, setMark, toggleChecked, toggleHeading, toggleMark } from "./actions.js";
import { toCorrections } from "./corrections.js";
import { KINDS } from "./kinds.js";
import { byId, download, flip, settings, showWording } from "./screen.js";

const MARKS = "，。、；：？！";
const SHIFTED = { Semicolon: ":", Slash: "?", Digit1: "!" };
const UNSHIFTED = { Comma: ",", Period: ".", Backslash: "\\", Semicolon: ";", Space: " ", BracketLeft: "[", BracketRight: "]" };

// An input method hides the key that was pressed, or gives it full width.
function keyOf(event) {
  if (!["Process", "Unidentified"].includes(event.key)) return event.key === "。" || event.key === "、" ? event.key : event.key.normalize("NFKC").toLowerCase();
  return (event.shiftKey && SHIFTED[event.code]) || UNSHIFTED[event.code] || event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
}

export function connectControls(reader) {
  const editing = (action) => () => reader.edit(action);
  const moving = (action) => (event) => reader.act((edition, view) => action(edition, view, event));
  const flipping = (setting) => () => {
    flip(setting);
    reader.act((_, view) => view.moveTo(view.cursor));
  };
  const arrow = (across, along) =>
    moving((_, view, { shiftKey }) => {
      const [line, character] = settings.vertical ? [-along, across] : [across, along];
      return line ? view.stepLine(line, shiftKey) : view.step(character, shiftKey);
    });
  const buttons = {
    "previous-doubt": moving(goToDoubt(-1)),
    doubt: moving(goToDoubt(1)),
    confirm: editing(confirmMark),
    remove: editing(setMark(0)),
    unpair: editing(removeSpan),
    heading: editing(toggleHeading),
    check: editing(toggleChecked),
    alike: () => reader.edition && reader.places.listAlike(reader.view.cursor),
    undo: () => reader.travel("past", "future"),
    redo: () => reader.travel("future", "past"),
    previous: moving((_, view) => view.turnTo(view.page - 1)),
    next: moving((_, view) => view.turnTo(view.page + 1)),
    export: () => reader.host.export(),
    save: moving((edition) => download(`${edition.data.name}.corrections.json`, JSON.stringify(toCorrections(edition)))),
    load: () => byId("file").click(),
    direction: flipping("vertical"),
    language: flipping("chinese"),
  };
  const keys = {
    " ": editing(toggleMark),
    enter: buttons.confirm,
    backspace: buttons.remove,
    delete: buttons.remove,
    0: buttons.remove,
    n: buttons.doubt,
    p: buttons["previous-doubt"],
    x: buttons.unpair,
    "[": editing(moveSpan(1)),
    "]": editing(moveSpan(2)),
    h: buttons.heading,
    c: buttons.check,
    l: buttons.alike,
    f: () => byId("search").select(),
    z: buttons.undo,
    y: buttons.redo,
    pageup: moving((_, view) => view.stepScreen(-1)),
    pagedown: moving((_, view) => view.stepScreen(1)),
    arrowleft: arrow(0, -1),
    arrowright: arrow(0, 1),
    arrowup: arrow(-1, 0),
    arrowdown: arrow(1, 0),
  };
  [...MARKS].forEach((mark, index) => {
    const button = byId("palette").appendChild(document.createElement("button"));
    button.textContent = mark;
    button.title = index + 1;
    keys[index + 1] = keys[mark] = keys[",.\\;:?!"[index]] = editing(setMark(index + 1));
    connectButton(button, keys[mark]);
  });
  for (const { letter, signs, chinese } of Object.values(KINDS)) {
    const button = byId("kind-buttons").appendChild(document.createElement("button"));
    const action = editing(addSpan(letter));
    button.textContent = signs ? signs.map((forms) => forms[0]).join("") : chinese;
    button.dataset.kind = letter;
    connectButton(button, action);
    // A kind whose letter is the key of something else has its button only.
    if (!Object.hasOwn(keys, letter)) [keys[letter], button.dataset.key] = [action, letter.toUpperCase()];
  }
  for (const [id, action] of Object.entries(buttons)) connectButton(byId(id), action);
  connectKeys(keys);
  connectMouse(reader);
  connectFields(reader);
  showWording();
}

const backToText = () => byId("text").focus({ preventScroll: true });

function connectButton(button, action) {
  button.addEventListener("click", (event) => {
    action(event);
    // After a mouse click the keys go back to the text, or Space would press the button again.
    if (event.detail) backToText();
  });
}

function connectKeys(keys) {
  document.addEventListener("keydown", (event) => {
    let key = keyOf(event);
    if (key === "z" && event.shiftKey) key = "y";
    const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && !["z", "y", "f"].includes(key));
    const isPressed = event.target.matches("button, summary") && [" ", "enter"].includes(key);
    if (isBrowsers || isPressed || event.target.matches("input, textarea, select") || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key](event);
  });
}

// A click adds a mark where there is none, and takes back one that it added. It deletes no other.
function connectMouse(reader) {
  let clicked = null;
  byId("text").addEventListener("mouseup", (event) => {
    const selection = getSelection();
    const gapOf = (node) => Number(node?.parentElement?.closest("[data-gap]")?.dataset.gap ?? NaN);
    if (!selection.isCollapsed) {
      const range = selection.getRangeAt(0);
      const startsAfter = range.startOffset > 0 && range.startOffset === range.startContainer.length;
      const [first, last] = [gapOf(range.startContainer) + startsAfter, gapOf(range.endContainer) - (range.endOffset === 0)];
      if (first <= last) reader.act((_, view) => [first, last].forEach((gap, choosing) => view.moveTo(gap, { choosing, scroll: false })));
      return;
    }
    const gap = event.button ? null : reader.view?.gapAt(event);
    if (gap === null || gap === undefined) return;
    reader.act((edition, view) => {
      view.moveTo(gap, { scroll: false });
      const takesBack = clicked === gap && edition.past.at(-1)?.edit[0]?.[0] === `m:${gap}`;
      clicked = !event.shiftKey && !edition.mark(gap) ? gap : null;
      if (takesBack && !event.shiftKey) edition.travel(edition.past, []);
      else if (clicked !== null) toggleMark(edition, view);
    });
  });
  // A quick second click would otherwise select a word.
  byId("text").addEventListener("mousedown", (event) => (event.detail > 1 || event.shiftKey) && event.preventDefault());
  // A mouse wheel turns only one way, and columns run the other.
  byId("text").addEventListener("wheel", (event) => settings.vertical && byId("text").scrollBy(-event.deltaY, 0), { passive: true });
}

function connectFields(reader) {
  byId("threshold").addEventListener("input", ({ target }) => reader.act((edition) => edition.apply([["threshold", Number(target.value)]])));
  byId("threshold").addEventListener("pointerup", backToText);
  byId("page").addEventListener("change", ({ target }) => {
    reader.act((_, view) => view.turnTo(target.value - 1));
    backToText();
  });
  byId("search").addEventListener("keydown", ({ key, isComposing, target }) => {
    if (key === "Enter" && !isComposing && reader.edition && target.value.trim()) reader.places.search(target.value.trim());
    if ((key === "Enter" || key === "Escape") && !isComposing) backToText();
  });
  byId("search").addEventListener("keydown", (event) => event.stopPropagation());
  byId("file").addEventListener("change", async ({ target }) => {
    const text = await target.files[0].text();
    target.value = "";
    if (reader.edition) reader.load(text);
  });
}
