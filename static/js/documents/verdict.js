// The panel that says why a document is there, and offers types for it.

import { counted, element } from "../dom.js";
import { keyOf } from "./batch.js";
import { titleOf } from "./queue.js";

const MOST_KEYS = 9;
const [current, reason, choices, known, clear] = ["current", "reason", "choices", "known", "clear"].map((id) => document.getElementById(id));
const percent = (share) => `${Math.round(100 * share)}%`;

export class Verdict {
  #reasons;
  #modelTypes;
  #onGive;
  #drawn = "";

  constructor(reasons, modelTypes, onGive) {
    this.#reasons = reasons;
    this.#modelTypes = modelTypes;
    this.#onGive = onGive;
  }

  /** `given` are the types that a person has given in this batch. */
  show(entry, given) {
    // Drawing the same again would take a button from under a finger, and the list from under a typist.
    const drawn = JSON.stringify([keyOf(entry), entry.label, entry.reviewed, given]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const length = entry.whole && entry.pages.length ? [" ", element("small", {}, counted(entry.pages.length, "page"))] : [];
    current.replaceChildren(titleOf(entry), ...length);
    reason.textContent = this.#explain(entry);
    reason.className = entry.label ? "reason" : "reason waiting";
    this.#offer(entry, given);
    known.replaceChildren(...[...new Set([...given, ...this.#modelTypes])].map((label) => new Option(label)));
    clear.hidden = !entry.reviewed;
    clear.textContent = `Clear “${entry.label}”`;
  }

  /** By the number on its key. */
  choose(number) {
    choices.children[number - 1]?.click();
  }

  #explain({ label, reviewed, review }) {
    if (reviewed) return `You filed it as ${label}.`;
    return label ? `The model filed it as ${label}.` : (this.#reasons[review] ?? this.#reasons.unsure); // 0.1.0 kept no reason
  }

  #offer(entry, given) {
    const unguessed = given.filter((label) => !entry.candidates.some((guess) => guess.label === label));
    const offered = [...entry.candidates, ...unguessed.map((label) => ({ label }))];
    const focused = [...choices.children].indexOf(document.activeElement);
    choices.replaceChildren(
      ...offered.map(({ label, score }, i) => {
        const key = i < MOST_KEYS ? [element("kbd", { ariaHidden: "true" }, i + 1)] : [];
        const chance = score === undefined ? [] : [element("small", { title: "The model's chance that this is right" }, percent(score))];
        const properties = { type: "button", ariaPressed: String(label === entry.label), onclick: () => this.#onGive(label) };
        const button = element("button", properties, ...key, element("span", {}, label), ...chance);
        button.dataset.once = ""; // its second click would be for the next document
        return button;
      }),
    );
    choices.children[focused]?.focus();
  }
}
