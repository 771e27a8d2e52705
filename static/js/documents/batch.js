// A sorted batch as the server has it, with the labels that are still on their way there.
//
// It sends the event `change` whenever its `documents` are new.

import { json, patiently, send } from "../http.js";

const CONFLICT = 409;

/** A document is named by its pages, since each cut shifts the places of those after it. */
const pagesOf = ({ first_page, last_page }) => `${first_page ?? 0}-${last_page ?? 0}`;
export const keyOf = (entry) => `${entry.number}:${pagesOf(entry)}`;
export const isWaiting = ({ label, error }) => !label && !error;

export class Batch extends EventTarget {
  documents = [];
  #url;
  #files = new Map();
  #unsaved = new Map();
  #requests = 0;
  #lastRequest = Promise.resolve();

  constructor(url) {
    super();
    this.#url = url;
  }

  get isSaving() {
    return this.#requests > 0;
  }

  /** The documents of the same file. */
  siblingsOf(entry) {
    return this.#files.get(entry.number);
  }

  pictureOf(entry, page, side) {
    return `${this.#url}/files/${entry.number}/pages/${page}?side=${side}`;
  }

  load() {
    return this.#inTurn(() => this.#fetch(), { isChange: false });
  }

  /** It shows at once, so that a fast typist's next key is for the next document. */
  giveLabel(entry, label, shown) {
    const [key, changes] = [keyOf(entry), { label, reviewed: true }];
    this.#unsaved.set(key, changes);
    const request = () => patiently(() => send("PUT", this.#labelUrl(entry), new URLSearchParams({ label, shown })));
    return this.#change(entry, () => request().finally(() => this.#unsaved.get(key) === changes && this.#unsaved.delete(key)));
  }

  clearLabel(entry) {
    return this.#change(entry, () => patiently(() => send("DELETE", this.#labelUrl(entry))));
  }

  /** Each is the page that a cut lies before, and either may be left out. */
  changeCuts(entry, { add = "", remove = "" }) {
    return this.#change(entry, () => send("POST", `${this.#url}/files/${entry.number}/cuts`, new URLSearchParams({ add, remove })));
  }

  #labelUrl(entry) {
    return `${this.#url}/files/${entry.number}/labels/${pagesOf(entry)}`;
  }

  async #fetch() {
    const { documents } = await json(await patiently(() => send("GET", this.#url)));
    this.#files = Map.groupBy(documents, ({ number }) => number);
  }

  #change(entry, request) {
    const saved = this.#inTurn(async () => {
      try {
        this.#files.set(entry.number, (await json(await request())).documents);
      } catch (problem) {
        if (problem.status === CONFLICT) await this.#fetch(); // another tab has changed it
        throw problem;
      }
    });
    this.#publish();
    return saved;
  }

  /** One request at a time, so that no answer is older than the one before it. */
  #inTurn(work, { isChange = true } = {}) {
    if (isChange) this.#requests++;
    const done = this.#lastRequest.then(work).finally(() => {
      if (isChange) this.#requests--;
      this.#publish();
    });
    this.#lastRequest = done.catch(() => {}); // its caller reports it
    return done;
  }

  #publish() {
    const shown = (entry) => (this.#unsaved.has(keyOf(entry)) ? { ...entry, ...this.#unsaved.get(keyOf(entry)) } : entry);
    this.documents = [...this.#files.values()].flat().map(shown);
    this.dispatchEvent(new Event("change"));
  }
}
