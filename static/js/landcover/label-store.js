// A scene's labels as this tab knows them. Only changes are sent, so that tabs never overwrite each other.

import { json, send } from "./http.js";

const sameShape = (a, b) => a.label === b.label && String(a.points) === String(b.points);

/** What the server will make of a change, to show until it has answered. */
function applied(labels, { add = {}, remove = {} }) {
  const shapes = [...labels.shapes];
  for (const shape of remove.shapes ?? []) {
    const index = shapes.findIndex((other) => sameShape(shape, other));
    if (index >= 0) shapes.splice(index, 1);
  }
  const classes = [...new Set([...labels.classes, ...(add.classes ?? [])])];
  return { ...labels, classes, shapes: [...shapes, ...(add.shapes ?? [])] };
}

export class LabelStore {
  #url;
  #saved;
  #pending = [];
  #turn = Promise.resolve();

  constructor(url) {
    this.#url = url;
  }

  get labels() {
    return this.#pending.reduce(applied, this.#saved);
  }

  get unsaved() {
    return this.#pending.length > 0;
  }

  change(change) {
    this.#pending.push(change);
  }

  /** Sends the changes in order, and takes the server's labels. A change that fails waits for the next call. */
  sync() {
    const exchange = () => this.#exchange();
    return (this.#turn = this.#turn.then(exchange, exchange));
  }

  async #exchange() {
    if (!this.unsaved) this.#saved = await json(await send("GET", this.#url));
    while (this.unsaved) {
      const body = JSON.stringify(this.#pending[0]);
      try {
        this.#saved = await json(await send("POST", `${this.#url}/changes`, body, { headers: { "Content-Type": "application/json" } }));
        this.#pending.shift();
      } catch (problem) {
        // These would be refused again, and hold up the changes behind them.
        if (["urn:fourlens:invalid-option", "urn:fourlens:too-large"].includes(problem.type)) this.#pending.shift();
        throw Object.assign(problem, { unsaved: true });
      }
    }
  }
}
