// Keys, clicks and buttons, and keeping the work in the browser's storage.

const byId = (id) => document.getElementById(id);
const edition = new Edition(JSON.parse(byId("data").textContent));
const view = new View(edition, byId("text"));
const WORK = `crfseg:${edition.data.digest}`;
const PLACE = `${WORK}:place`;
const settings = { chinese: navigator.language.startsWith("zh"), vertical: false, cursor: view.cursor };
let keepsWork = true;

const word = (key) => WORDING[key][Number(settings.chinese)];

function say(key) {
  byId("message").hidden = !key;
  byId("message").textContent = key ? word(key) : "";
}

function showInterface() {
  document.documentElement.lang = settings.chinese ? "zh-Hant" : "en";
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = word(element.dataset.word);
  byId("direction").textContent = word(settings.vertical ? "horizontal" : "vertical");
  byId("text").classList.toggle("vertical", settings.vertical);
  view.moveTo(view.cursor);
}

function showState() {
  const chance = (edition.data.chances[view.cursor] / SCALE).toFixed(2);
  view.paint();
  byId("threshold").value = edition.threshold;
  byId("threshold-value").textContent = (edition.threshold / SCALE).toFixed(3);
  byId("page").value = view.page + 1;
  byId("undo").disabled = !edition.past.length;
  byId("redo").disabled = !edition.future.length;
  byId("status").textContent = `${word("chance")} ${chance} · ${word("corrections")} ${edition.corrections.size}`;
}

function store() {
  try {
    if (!keepsWork) throw new Error();
    localStorage.setItem(WORK, JSON.stringify(edition.saved()));
    localStorage.setItem(PLACE, JSON.stringify({ ...settings, cursor: view.cursor }));
  } catch {
    say("noStorage");
  }
}

function recall() {
  try {
    Object.assign(settings, JSON.parse(localStorage.getItem(PLACE)));
    const work = localStorage.getItem(WORK);
    if (work) edition.restore(work);
    edition.past = [];
  } catch {
    keepsWork = false; // what is stored may be good for another page, so it is not overwritten
    say("noStorage");
  }
}

function act(action) {
  say(null);
  action();
  showState();
  store();
}

function download(name, content) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

function flip(setting) {
  settings[setting] = !settings[setting];
  showInterface();
}

const setMark = (mark) => () => edition.correct(view.cursor, mark);
const arrow = (across, along) => () => {
  const [line, character] = settings.vertical ? [-along, across] : [across, along];
  if (line) view.stepLine(line, settings.vertical);
  else view.step(character);
};

const BUTTONS = {
  remove: setMark(0),
  doubt() {
    const gap = edition.mostDoubtful();
    if (gap === null) say("noDoubts");
    else view.moveTo(gap);
  },
  undo: () => view.moveTo(edition.undo() ?? view.cursor),
  redo: () => view.moveTo(edition.redo() ?? view.cursor),
  previous: () => view.turnTo(view.page - 1),
  next: () => view.turnTo(view.page + 1),
  export: () => download(edition.data.name.replace(/(\.[^.]*)?$/, ".corrected$1"), asFile(edition.exported(), edition.data.archive)),
  save: () => download(`${edition.data.name}.corrections.json`, JSON.stringify(edition.saved())),
  load: () => byId("file").click(),
  direction: () => flip("vertical"),
  language: () => flip("chinese"),
};

const KEYS = {
  " ": () => edition.toggle(view.cursor),
  enter: () => edition.correct(view.cursor, edition.mark(view.cursor)),
  backspace: BUTTONS.remove,
  delete: BUTTONS.remove,
  0: BUTTONS.remove,
  n: BUTTONS.doubt,
  z: BUTTONS.undo,
  y: BUTTONS.redo,
  pageup: BUTTONS.previous,
  pagedown: BUTTONS.next,
  arrowleft: arrow(0, -1),
  arrowright: arrow(0, 1),
  arrowup: arrow(-1, 0),
  arrowdown: arrow(1, 0),
};

function connect(button, action) {
  button.addEventListener("click", (event) => {
    act(action);
    // After a mouse click the keys go back to the text, or Space would press the button again.
    if (event.detail) byId("text").focus({ preventScroll: true });
  });
}

[...edition.data.marks].forEach((mark, index) => {
  const button = byId("palette").appendChild(document.createElement("button"));
  button.textContent = `${index + 1} ${mark}`;
  KEYS[index + 1] = KEYS[mark] = KEYS[",.\\;:?!"[index]] = setMark(index + 1);
  connect(button, KEYS[mark]);
});
for (const [id, action] of Object.entries(BUTTONS)) connect(byId(id), action);

document.addEventListener("keydown", (event) => {
  let key = event.key.toLowerCase();
  if (key === "z" && event.shiftKey) key = "y";
  const isBrowsers = event.altKey || ((event.ctrlKey || event.metaKey) && key !== "z" && key !== "y");
  const isControls = event.target.matches("input") || (event.target.matches("button") && [" ", "enter"].includes(key));
  if (isBrowsers || isControls || !Object.hasOwn(KEYS, key)) return;
  event.preventDefault();
  act(KEYS[key]);
});

byId("text").addEventListener("click", (event) => {
  const unit = event.target.closest("[data-gap]");
  if (!unit || !getSelection().isCollapsed) return;
  act(() => {
    view.moveTo(Number(unit.dataset.gap));
    if (!event.shiftKey) edition.toggle(view.cursor);
  });
});
// A quick second click would otherwise select a word.
byId("text").addEventListener("mousedown", (event) => (event.detail > 1 || event.shiftKey) && event.preventDefault());

// A mouse wheel turns only one way, and columns run the other.
byId("text").addEventListener("wheel", (event) => settings.vertical && byId("text").scrollBy(-event.deltaY, 0), { passive: true });

byId("threshold").addEventListener("input", (event) => act(() => (edition.threshold = Number(event.target.value))));
byId("threshold").addEventListener("pointerup", () => byId("text").focus({ preventScroll: true }));
byId("page").addEventListener("change", (event) => {
  act(() => view.turnTo(event.target.value - 1));
  byId("text").focus({ preventScroll: true });
});
byId("file").addEventListener("change", async (event) => {
  const text = await event.target.files[0].text();
  event.target.value = "";
  act(() => {
    try {
      edition.restore(text);
    } catch (error) {
      say(error.message);
    }
  });
});
// Another tab with the same text has done some work, which this one must not overwrite.
addEventListener("storage", (event) => {
  if (event.key !== WORK || !event.newValue) return;
  edition.restore(event.newValue);
  showState();
});

recall();
byId("name").textContent = edition.data.name;
byId("pages").textContent = byId("page").max = view.pageStarts.length;
view.moveTo(settings.cursor < edition.size ? settings.cursor : view.cursor);
showInterface();
showState();
byId("text").focus({ preventScroll: true });
