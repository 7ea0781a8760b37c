// Keys, buttons and fields.

import { addSpan, confirmMark, goToDoubt, goToSettled, moveEndHere, removeSpan, setMark, toggleHeading, toggleMark } from "./actions.js";
import { checkPage, goToUnchecked, toggleChecked } from "./checking.js";
import { toCorrections } from "./corrections.js";
import { KINDS, MARKS } from "./kinds.js";
import { connectPointer } from "./pointer.js";
import { byId, download, make, settings, showWording } from "./screen.js";

const SHIFTED = { Semicolon: ":", Slash: "?", Digit1: "!" };
const UNSHIFTED = { Comma: ",", Period: ".", Backslash: "\\", Semicolon: ";", Space: " ", BracketLeft: "[", BracketRight: "]" };
const AS_TYPED = { "。": ".", "、": "\\", "【": "[", "】": "]", "「": "[", "」": "]" };
const IN_COMPOSITION = 229; // Safari ends a composition before the Enter that ends it

// An input method hides the key that was pressed, or gives it full width or in Zhuyin.
function nameOf(event) {
  const typed = AS_TYPED[event.key] ?? event.key.normalize("NFKC").toLowerCase();
  const isHidden = ["process", "unidentified"].includes(typed) || /\P{ASCII}/u.test(typed);
  const byCode = (event.shiftKey && SHIFTED[event.code]) || UNSHIFTED[event.code] || event.code.replace(/^(Key|Digit|Numpad)/, "").toLowerCase();
  const key = isHidden ? byCode : typed;
  return event.shiftKey && /^[a-z]$/.test(key) ? `shift+${key}` : key;
}

export function connectControls(reader) {
  const editing = (action, options) => () => reader.edit(action, options);
  const moving = (action) => (event) => reader.act((edition, view) => action(edition, view, event));
  const setting = (name, value) => () => {
    settings[name] = value?.() ?? !settings[name];
    showWording();
    reader.act((_, view) => view.reveal());
    reader.host.moved();
  };
  const arrow = (across, along) =>
    moving((_, view, { shiftKey }) => {
      const [line, character] = settings.vertical ? [-along, across] : [across, along];
      return line ? view.stepLine(line, shiftKey) : view.step(character, shiftKey);
    });
  // Each is an action, its button if it has one, and its keys.
  const commands = [
    [moving(goToDoubt(-1)), "previous-doubt", "p"],
    [moving(goToDoubt(1)), "doubt", "n"],
    [moving(goToSettled), "settled", "b"],
    [moving(goToUnchecked), "unchecked", "u"],
    [editing(toggleMark), null, " "],
    [editing(confirmMark), "confirm", "enter"],
    [editing(setMark(0)), "remove", "delete", "backspace", "0"],
    [editing(removeSpan), "unpair", "x"],
    [editing(moveEndHere(1)), null, "["],
    [editing(moveEndHere(2)), null, "]"],
    [editing(toggleHeading), "heading", "h"],
    [editing(toggleChecked, { evenIfChecked: true }), "check", "c"],
    [moving(checkPage), "check-page", "shift+c"],
    [() => reader.unlock(), "unlock", "e"],
    [() => reader.edition && reader.places.takeAsModel(reader.view.cursor), "alike", "l"],
    [() => byId("search").select(), null, "f"],
    [() => reader.travel("undoes"), "undo", "z"],
    [() => reader.travel("redoes"), "redo", "y", "shift+z"],
    [() => [reader.showPanel(null), reader.act((_, view) => view.moveTo(view.cursor, { scroll: false }))], "close", "escape"],
    [() => reader.showPanel("disputes"), "notice"],
    [moving((_, view) => view.turnTo(view.page - 1)), "previous"],
    [moving((_, view) => view.turnTo(view.page + 1)), "next"],
    [moving((_, view) => view.stepScreen(-1)), null, "pageup"],
    [moving((_, view) => view.stepScreen(1)), null, "pagedown"],
    [arrow(0, -1), null, "arrowleft"],
    [arrow(0, 1), null, "arrowright"],
    [arrow(-1, 0), null, "arrowup"],
    [arrow(1, 0), null, "arrowdown"],
    [() => reader.host.export(), "export"],
    [moving((edition) => download(`${edition.data.name.split("/").at(-1)}.corrections.json`, toCorrections(edition))), "save"],
    [() => byId("file").click(), "load"],
    [setting("vertical"), "direction"],
    [setting("chinese"), "language"],
    [setting("underlines"), "underlines"],
  ];
  MARKS.slice(1).forEach((mark, index) => {
    byId("palette").append(make("button", { id: `mark-${index + 1}` }, mark));
    commands.push([editing(setMark(index + 1)), `mark-${index + 1}`, `${index + 1}`, ",.\\;:?!"[index]]);
  });
  for (const { name, letter } of Object.values(KINDS)) {
    const key = commands.some(([, , ...keys]) => keys.includes(letter)) ? `shift+${letter}` : letter;
    const button = byId("kind-tools").appendChild(make("button", { id: `kind-${name}` }));
    Object.assign(button.dataset, { kind: name, key: titleOf(key) });
    commands.push([editing(addSpan(name)), button.id, key]);
  }
  byId("underlines").parentElement.hidden = Object.values(KINDS).every(({ signs }) => signs);
  byId("author").addEventListener("change", setting("author", () => byId("author").value.trim() || settings.author));
  for (const [action, id, key] of commands) if (id) connectButton(byId(id), action, key);
  connectKeys(new Map(commands.flatMap(([action, , ...keys]) => keys.map((key) => [key, action]))));
  connectPointer(reader);
  connectFields(reader);
  showWording();
}

const backToText = () => byId("text").focus({ preventScroll: true });
const titleOf = (key) => key.replace(/\b[a-z]/g, (letter) => letter.toUpperCase());

function connectButton(button, action, key) {
  if (key) button.title = titleOf(key);
  button.addEventListener("click", action);
}

function connectKeys(actions) {
  document.addEventListener("keydown", (event) => {
    const key = nameOf(event);
    const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && !["z", "shift+z", "y", "f"].includes(key));
    const isPressed = event.target.matches("button, summary") && [" ", "enter"].includes(key);
    if (isBrowsers || isPressed || event.target.matches("input, textarea, select") || !actions.has(key)) return;
    event.preventDefault();
    actions.get(key)(event);
  });
  // After a mouse click the keys go back to the text, or Space would press the button again.
  document.addEventListener("click", ({ detail, target }) => {
    if (detail && target.closest("button, [type=checkbox]")) backToText();
    if (detail && (!target.closest("#more") || target.closest("button"))) byId("more").open = false;
  });
}

// Enter and Escape belong to the input method while it composes.
function connectField(id, submit) {
  byId(id).addEventListener("keydown", (event) => {
    if (event.isComposing || event.keyCode === IN_COMPOSITION || !["Enter", "Escape"].includes(event.key)) return;
    const text = event.target.value.trim();
    event.preventDefault();
    backToText();
    if (event.key === "Enter" && text) submit(text);
  });
}

function connectFields(reader) {
  byId("threshold").addEventListener("input", ({ target }) => reader.act((edition) => edition.preview(Number(target.value))));
  byId("threshold").addEventListener("change", ({ target }) => {
    const to = Number(target.value);
    reader.act((edition) => edition.decide([{ kind: "threshold", first: 0, last: 0, value: { from: edition.data.threshold, to } }]));
  });
  byId("threshold").addEventListener("pointerup", backToText);
  connectField("search", (query) => reader.edition && reader.places.search(query));
  connectField("page", (text) => {
    const [number, [labelled]] = [Number(text.normalize("NFKC")) - 1, reader.finder.pagesNamed(text)];
    if (number in reader.view.pageStarts) reader.act((_, view) => view.turnTo(number));
    else if (labelled) reader.goTo(labelled);
    else reader.places.search(text);
  });
  byId("page").addEventListener("focus", ({ target }) => target.select());
  byId("page").addEventListener("blur", () => reader.show());
  byId("file").addEventListener("change", async ({ target }) => {
    if (reader.edition && target.files.length) await reader.load(target.files[0]);
    target.value = "";
  });
}
