// Every page of the selected document, with a place for a cut between each two, and a glimpse of its neighbours.

import { element } from "../dom.js";
import { worded } from "../wording.js";
import { keyOf } from "./batch.js";
import "./enlarging.js";

const [SMALL_SIDE, LARGE_SIDE, ENLARGED_SIDE] = [500, 1000, 1600];
const FEW_PAGES = 3; // these lie in one row, and are shown large
const SEEN_SHARE = 0.5;
const stage = document.getElementById("pages");

/** An option that the error names is on the form that sorts, and not on this page. */
function explain(error) {
  const wayBack = error.includes("`") ? [" For that, ", element("a", { href: stage.dataset.again }, "sort it again"), "."] : [];
  return element("p", { className: "error" }, ...worded(error), ...wayBack);
}

export class Desk {
  #batch;
  #notes;
  #onCut;
  #drawn = "";
  #seen = new Set();
  /** Held, so that the browser keeps them. */
  #preloaded = [];
  #watcher = new IntersectionObserver((changes) => changes.forEach((change) => this.#noteSeen(change)), { threshold: SEEN_SHARE });

  /** `notes` are words for a page's `review`. `onCut` gets `{ add, remove }`, and may take a while. */
  constructor(batch, notes, onCut) {
    this.#batch = batch;
    this.#notes = notes;
    this.#onCut = onCut;
  }

  show(entry) {
    const siblings = this.#batch.siblingsOf(entry);
    const drawn = [entry, ...siblings].map(keyOf).join();
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    this.#watcher.disconnect();
    stage.dataset.pages = entry.pages.length;
    stage.replaceChildren(entry.error ? explain(entry.error) : this.#layOut(entry, siblings));
    stage.scrollTop = 0;
  }

  preload(entry) {
    this.#preloaded = entry.pages.slice(0, FEW_PAGES).map(({ page }) => element("img", { src: this.#pictureOf(entry, page) }));
  }

  /** How many of its pages have been on the screen, from the first on. */
  countSeen({ number, pages }) {
    const unseen = pages.findIndex(({ page }) => !this.#seen.has(`${number}:${page}`));
    return unseen < 0 ? pages.length : unseen;
  }

  focusCuts() {
    stage.querySelector(".scissors")?.focus();
  }

  #pictureOf(entry, page) {
    return this.#batch.pictureOf(entry, page, entry.pages.length <= FEW_PAGES ? LARGE_SIDE : SMALL_SIDE);
  }

  #layOut(entry, siblings) {
    const pages = siblings.flatMap((sibling) => sibling.pages);
    const cuts = new Set(siblings.map(({ first_page }) => first_page));
    const canCut = (page) => page <= pages.length && !cuts.has(page);
    const shown = pages.slice(Math.max(entry.first_page - 2, 0), entry.last_page + 1);
    const parts = shown.map((page, i) => {
      const gap = i ? [this.#makeGap(page.page, cuts.has(page.page), canCut)] : [];
      return element("div", {}, ...gap, this.#makeSheet(entry, page));
    });
    return element("div", { className: "sheets" }, ...parts);
  }

  #makeSheet(entry, { page, label, review }) {
    const isOwn = page >= entry.first_page && page <= entry.last_page;
    const picture = element("img", { loading: "lazy", fetchPriority: "high", alt: `Page ${page}${isOwn ? "" : ", of another document"}`, src: this.#pictureOf(entry, page) });
    const button = element("button", { type: "button" }, picture);
    button.dataset.enlarge = this.#batch.pictureOf(entry, page, ENLARGED_SIDE);
    picture.dataset.page = `${entry.number}:${page}`;
    if (isOwn) this.#watcher.observe(picture);
    const caption = [page, isOwn && (this.#notes[review] ?? label)].filter(Boolean).join(" · ");
    return element("figure", { className: isOwn ? "sheet" : "sheet neighbour" }, button, element("figcaption", {}, caption));
  }

  #noteSeen({ target, intersectionRatio }) {
    const note = () => target.isConnected && this.#seen.add(target.dataset.page);
    const isInView = intersectionRatio >= SEEN_SHARE;
    target.onload = isInView ? note : null;
    if (isInView && target.naturalWidth) note();
  }

  /** The controls before a page. */
  #makeGap(page, isCut, canCut) {
    const control = (className, sign, title, change) =>
      element("button", { type: "button", className, title, ariaLabel: title, onclick: () => this.#cut(change, className) }, sign);
    const scissors = isCut
      ? control("scissors", "✂", `Remove the cut before page ${page}`, { remove: page })
      : control("scissors", "✂", `Cut before page ${page}`, { add: page });
    scissors.dataset.once = "";
    const mover = (way, sign, to) => {
      const button = control(way, sign, `Move the cut before page ${page} one page ${way}`, { remove: page, add: to });
      return Object.assign(button, { disabled: !canCut(to) });
    };
    const controls = isCut ? [mover("earlier", "‹", page - 1), scissors, mover("later", "›", page + 1)] : [scissors];
    const gap = element("div", { className: isCut ? "gap cut" : "gap" }, ...controls);
    gap.dataset.before = page;
    return gap;
  }

  /** The focus follows the cut, so that a key can move it on. */
  async #cut(change, className) {
    if (stage.ariaBusy) return;
    stage.ariaBusy = "true";
    await this.#onCut(change);
    stage.ariaBusy = null;
    const gap = stage.querySelector(`[data-before="${change.add ?? change.remove}"]`);
    (gap?.querySelector(`.${className}:enabled`) ?? gap?.querySelector(".scissors"))?.focus();
  }
}
