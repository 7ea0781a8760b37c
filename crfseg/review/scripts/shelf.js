// The list of the desk's files, with the choices for the book and for the file that is open.

import { byId, make, say, showWording, warn, word } from "./screen.js";
import { ask, askJson, withProgress } from "./server.js";

const ADDED = "+/";

export class Shelf {
  // `desk` has `open(name)`, `refresh()` and `saved()`.
  constructor(desk) {
    this.desk = desk;
    this.current = null; // the file that is open, or that could not be
    this.columns = [];
    byId("add").addEventListener("click", () => this.addPasted(byId("paste").value));
    byId("paste").addEventListener("input", ({ inputType, target }) => inputType === "insertFromPaste" && this.addPasted(target.value));
    byId("column").addEventListener("change", ({ target }) => this.chooseForFile("columns", target.value));
    byId("in-book").addEventListener("change", ({ target }) => this.chooseForFile("left_out", !target.checked));
    byId("rename").addEventListener("click", () => this.rename());
    byId("discard-file").addEventListener("click", () => this.remove());
    this.connectUpload("choose", "upload", (files) => this.add(files));
    this.connectUpload("replace", "replacement", ([file]) => this.change(() => ask("replace", file, { name: this.current })));
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      if (!event.dataTransfer.files.length) return;
      event.preventDefault();
      this.add([...event.dataTransfer.files]);
    });
  }

  connectUpload(button, input, take) {
    byId(button).addEventListener("click", () => byId(input).click());
    byId(input).addEventListener("change", async ({ target }) => {
      if (target.files.length) await take([...target.files]);
      target.value = "";
    });
  }

  // What has not changed is left alone, since it may have the focus or be an open menu.
  async update() {
    const { bookmark, ...listing } = await askJson("shelf");
    const shown = JSON.stringify([listing.menus, listing.chosen, this.current, this.columns]);
    this.listing = listing;
    this.showFiles();
    if (shown !== this.shown) this.showChoices();
    this.shown = shown;
    const waiting = Object.entries(listing.waiting).map(([name, count]) => `${name} (${count})`);
    Object.assign(byId("waiting"), { hidden: !waiting.length, textContent: word("waiting", waiting.join(", ")) });
    Object.assign(byId("sends-to"), { hidden: !listing.sendsTo, textContent: word("sendsTo", ...(listing.sendsTo ?? [])) });
    return bookmark;
  }

  showFiles() {
    const list = byId("files");
    this.listing.files.forEach((file, number) => {
      const shown = JSON.stringify([file, file.name === this.current]);
      if (list.children[number]?.shown === shown) return;
      const share = make("small", {}, file.checked === null ? "" : `${Math.floor(100 * file.checked)}%`);
      const looks = { className: file.leftOut ? "left-out" : "", title: word(file.leftOut), ariaCurrent: String(file.name === this.current) };
      const item = make("li", { shown }, make("button", { ...looks, onclick: () => this.desk.open(file.name) }, make("span", {}, file.name), share));
      if (list.children[number]) list.children[number].replaceWith(item);
      else list.append(item);
    });
    while (list.children.length > this.listing.files.length) list.lastChild.remove();
    const { name, problem, leftOut } = this.listing.files.find((file) => file.name === this.current) ?? {};
    Object.assign(byId("in-book"), { checked: !leftOut, disabled: Boolean(problem) || name === this.listing.chosen.like });
  }

  showChoices() {
    const { menus, chosen } = this.listing;
    const labelled = (key, element) => Object.assign(element.dataset, { word: key }) && element;
    const rows = Object.entries(menus).map(([choice, values]) => {
      // A file that is gone is still the one that was chosen.
      const options = [...new Set([...values, chosen[choice]])].map((value) => {
        const [option, key] = [new Option(value, value, false, value === chosen[choice]), `${choice}:${value}`];
        return word(key) === key ? option : labelled(key, option);
      });
      const onchange = ({ target }) => this.change(() => ask("choose", { choice, value: target.value }));
      return make("label", {}, labelled(choice, make("span")), make("select", { id: choice, onchange }, ...options));
    });
    byId("choices").replaceChildren(...rows);
    const column = chosen.columns[this.current] ?? "";
    const options = this.columns.map(([value, label]) => new Option(label, value, false, value === column));
    byId("column").replaceChildren(labelled("usualColumn", new Option("", "")), ...options);
    byId("column").parentElement.hidden = !this.columns.length && !column;
    byId("this-file").hidden = !this.current;
    byId("added-tools").hidden = !this.current?.startsWith(ADDED);
    showWording();
  }

  async select(name) {
    this.current = name;
    this.columns = name ? await askJson("columns", { name }).catch(() => []) : [];
    await this.update();
    byId("files").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }

  async change(request) {
    say(null);
    await withProgress("punctuating", request);
    this.shown = null; // a choice that was refused goes back to what it was
    await this.desk.refresh();
  }

  chooseForFile(choice, value) {
    return this.change(() => ask("choose-for-file", { name: this.current, choice, value }));
  }

  // One that is refused stops no other, and each refusal stays on the screen.
  async add(files) {
    const [names, refusals] = [[], []];
    await withProgress("punctuating", async () => {
      for (const file of files) await askJson("add", file, { name: file.name }).then((name) => names.push(name), ({ message }) => refusals.push(`${file.name}: ${message}`));
    });
    if (names.length) await this.desk.open(names[0]);
    warn("adding", refusals.length ? "notAdded" : null, refusals.join("\n"));
    return names.length > 0;
  }

  async addPasted(text) {
    const opening = text.match(/\p{Script=Han}{1,8}/u)?.[0] ?? "text";
    if (text.trim() && (await this.add([new File([text], `${opening}.txt`)]))) byId("paste").value = "";
  }

  async rename() {
    const wanted = prompt(word("newName"), this.current.slice(ADDED.length))?.trim();
    const name = wanted && (await withProgress("punctuating", () => this.desk.saved().then(() => askJson("rename", { name: this.current, wanted }))));
    if (name) await this.desk.open(name);
  }

  async remove() {
    if (!confirm(word("reallyRemove", this.current))) return;
    if (await withProgress("punctuating", () => ask("remove", { name: this.current }))) await this.desk.open(null);
  }
}
