// A scene's labels as this tab knows them. Only changes are sent, so that tabs never overwrite each other.
//
// It fires `changed` when the labels to show may differ, and `saved` when the server's own do.

import { toast } from "../dom.js";
import { json, send } from "../http.js";

const RETRY_MS = 2000;
const REFUSALS = [404, 413, 422]; // these would be refused again, and hold up the changes behind them

export const identity = ({ label, points }) => JSON.stringify([label, points]);
export const coloursOf = ({ classes, colours }) => Object.fromEntries(classes.map((name, i) => [name, colours[i]]));
export const sendJson = (method, url, body) => send(method, url, JSON.stringify(body), { headers: { "Content-Type": "application/json" } });

/** About what the server will make of a change, to show until it has answered. */
function foreseen(labels, { rename = {}, remove = {}, add = {}, colours = {}, priors = labels.priors }) {
  const renamed = (name) => (Object.hasOwn(rename, name) ? rename[name] : name);
  const removed = new Set(remove.shapes?.map(identity));
  const shapes = labels.shapes.map((shape) => ({ ...shape, label: renamed(shape.label) })).filter((shape) => !removed.has(identity(shape)));
  const classes = labels.classes.map(renamed).filter((name) => !remove.classes?.includes(name));
  return {
    classes: [...new Set([...classes, ...(add.classes ?? [])])],
    shapes: [...shapes, ...(add.shapes ?? [])],
    colours: new Map([...[...labels.colours].map(([name, colour]) => [renamed(name), colour]), ...Object.entries(colours)]),
    priors,
  };
}

export class LabelStore extends EventTarget {
  /** Its `colours` are a map from the classes' names. */
  labels = { classes: [], shapes: [], colours: new Map(), priors: {} };
  /** Why the last changes could not be saved yet. */
  problem = null;
  #url;
  #saved = this.labels;
  #savedText;
  #pending = [];
  #turn = Promise.resolve();
  #retry;

  constructor(url) {
    super();
    this.#url = url;
  }

  get unsaved() {
    return this.#pending.length;
  }

  get savedCount() {
    return this.#saved.shapes.length;
  }

  /** Whether the server has enough to make a map. */
  get canMap() {
    return new Set(this.#saved.shapes.map(({ label }) => label)).size > 1;
  }

  shapesOf(name) {
    return this.labels.shapes.filter(({ label }) => label === name);
  }

  change(change) {
    this.#pending.push(change);
    this.#show();
    this.catchUp();
  }

  /** Sends the changes in order, and takes the server's labels. */
  sync() {
    const exchange = () => this.#exchange();
    return (this.#turn = this.#turn.then(exchange, exchange));
  }

  /** The same where nobody waits for it. What fails is tried again by itself. */
  catchUp() {
    this.sync().catch(() => {});
  }

  async #exchange() {
    const before = this.#savedText;
    clearTimeout(this.#retry);
    try {
      if (!this.unsaved) this.#take(await json(await send("GET", this.#url)));
      while (this.unsaved) await this.#sendNext();
      this.problem = null;
    } catch (problem) {
      this.problem = problem;
      if (!REFUSALS.includes(problem.status)) this.#retry = setTimeout(() => this.catchUp(), RETRY_MS);
      throw problem;
    } finally {
      this.#show();
      if (this.#savedText !== before) this.dispatchEvent(new Event("saved"));
    }
  }

  async #sendNext() {
    try {
      this.#take(await json(await sendJson("POST", `${this.#url}/changes`, this.#pending[0])));
    } catch (problem) {
      if (!REFUSALS.includes(problem.status)) throw problem;
      toast(`That change was not made. ${problem.message}`, { isError: true });
    }
    this.#pending.shift();
  }

  #take(labels) {
    this.#savedText = JSON.stringify(labels);
    this.#saved = { ...labels, colours: new Map(Object.entries(coloursOf(labels))) };
  }

  #show() {
    this.labels = this.#pending.reduce(foreseen, this.#saved);
    this.dispatchEvent(new Event("changed"));
  }
}
