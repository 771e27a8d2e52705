// The list of a batch's documents, and its filter.

import { counted, element } from "../dom.js";
import { isWaiting, keyOf } from "./batch.js";

const THUMBNAIL_SIDE = 120;
const [DOUBTFUL, ALL, OF_TYPE] = ["doubtful", "all", "type "];
const [heading, filter, list] = ["left", "filter", "queue"].map((id) => document.getElementById(id));

/** The file's own name, and its pages if it holds several documents. */
export function titleOf({ file, whole, first_page, last_page }) {
  const pages = first_page === last_page ? `page ${first_page}` : `pages ${first_page}–${last_page}`;
  return file.split("/").at(-1) + (whole ? "" : `, ${pages}`);
}

function captionOf({ label, reviewed, error, candidates: [best] }) {
  if (label) return reviewed ? `${label} ✓` : label;
  return error ? "unreadable" : best ? `${best.label}?` : "no type";
}

function passes(entry, choice) {
  if (choice === DOUBTFUL) return Boolean(entry.review);
  return choice === ALL || choice === OF_TYPE + entry.label;
}

export class Queue {
  /** The documents that pass the filter. */
  listed = [];
  #batch;
  #onSelect;
  #rows = new Map();
  #order = "";
  #choices = "";

  constructor(batch, onSelect) {
    this.#batch = batch;
    this.#onSelect = onSelect;
    filter.addEventListener("change", () => onSelect(batch.documents.find((entry) => passes(entry, filter.value))));
  }

  /** The selected document is listed whatever the filter says, so that it does not vanish as it is corrected. */
  show(selected) {
    const { documents } = this.#batch;
    const waiting = documents.filter(isWaiting).length;
    const left = waiting ? `${waiting.toLocaleString("en")} to review` : "Nothing left to review";
    if (heading.textContent !== left) heading.textContent = left;
    this.#offerFilters(selected);
    const choice = filter.value;
    this.listed = documents.filter((entry) => entry === selected || passes(entry, choice));
    const rows = this.listed.map((entry) => this.#rowOf(entry));
    const order = this.listed.map(keyOf).join();
    if (order !== this.#order) list.replaceChildren(...rows);
    this.#order = order;
    this.#mark(this.#rows.get(keyOf(selected)).firstChild);
  }

  #offerFilters(selected) {
    const { documents } = this.#batch;
    const doubtful = documents.filter((entry) => passes(entry, DOUBTFUL)).length;
    const types = [...Map.groupBy(documents.filter(({ label }) => label), ({ label }) => label)].sort(([a], [b]) => a.localeCompare(b));
    const choices = [
      ...(doubtful ? [[DOUBTFUL, `In doubt (${doubtful.toLocaleString("en")})`]] : []),
      [ALL, `All: ${counted(documents.length, "document")}`],
      ...types.map(([label, own]) => [OF_TYPE + label, `${label} (${own.length.toLocaleString("en")})`]),
    ];
    if (choices.join() === this.#choices) return;
    this.#choices = choices.join();
    const chosen = filter.value || (passes(selected, DOUBTFUL) ? DOUBTFUL : ALL);
    filter.replaceChildren(...choices.map(([value, title]) => new Option(title, value, false, value === chosen)));
  }

  /** Rows are kept, so that a change to one of thousands draws only that one. */
  #rowOf(entry) {
    const key = keyOf(entry);
    if (!this.#rows.has(key)) this.#rows.set(key, this.#makeRow(entry));
    const row = this.#rows.get(key);
    const caption = row.firstChild.lastChild;
    if (caption.textContent !== captionOf(entry)) caption.textContent = captionOf(entry);
    caption.classList.toggle("attention", !entry.label);
    return row;
  }

  #makeRow(entry) {
    const cover = entry.error ? [] : [element("img", { loading: "lazy", fetchPriority: "low", alt: "", src: this.#batch.pictureOf(entry, entry.cover_page, THUMBNAIL_SIDE) })];
    const properties = { type: "button", tabIndex: -1, title: entry.file, onclick: () => this.#onSelect(entry) };
    return element("li", {}, element("button", properties, ...cover, element("span", {}, titleOf(entry)), element("span", { className: "badge" })));
  }

  /** The list is one stop for Tab, and scrolls without moving the page. */
  #mark(button) {
    const before = list.querySelector("[aria-current]");
    if (before === button) return;
    if (before) Object.assign(before, { ariaCurrent: null, tabIndex: -1 });
    Object.assign(button, { ariaCurrent: "true", tabIndex: 0 });
    if (list.contains(document.activeElement)) button.focus({ preventScroll: true });
    const { offsetTop, offsetHeight } = button.parentElement;
    list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
  }
}
