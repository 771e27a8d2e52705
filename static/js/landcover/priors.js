// A slider for each class's prior. One that is not set shows what the server estimates.

import { element } from "../dom.js";
import { json, send } from "../http.js";
import { coalesced, find, showRows, store, url } from "./bench.js";
import { setPriors } from "./edits.js";

const LEAST = 0.01;
const part = find("#priors");
const reset = part.querySelector("button");
let used = new Map();
let dragged = null;

const labelled = () => store.labels.classes.filter((name) => store.shapesOf(name).length);
const percent = (share) => `${Math.round(100 * share)}%`;

/** The other priors that are set shrink to make room. One class is always left to take the rest. */
function set(name, share) {
  const mapped = labelled();
  const others = Object.entries(store.labels.priors).filter(([other]) => other !== name && mapped.includes(other));
  if (others.length >= mapped.length - 1) others.shift();
  const total = others.reduce((sum, [, prior]) => sum + prior, 0);
  const factor = Math.min((1 - LEAST / 2 - share) / total, 1);
  setPriors(Object.fromEntries([...others.map(([other, prior]) => [other, prior * factor]), [name, share]]));
}

function makeRow(name) {
  const value = element("output", { ariaHidden: "true" });
  const slider = element("input", { type: "range", min: LEAST, max: 1 - LEAST, step: LEAST, ariaLabel: `Prior of ${name}` });
  slider.addEventListener("input", () => {
    dragged = name;
    value.value = percent(slider.value);
  });
  slider.addEventListener("change", () => {
    dragged = null;
    set(name, slider.valueAsNumber);
  });
  return element("div", { className: "prior" }, element("span", {}, name), slider, value);
}

function show() {
  const given = new Map(Object.entries(store.labels.priors));
  for (const [name, row] of showRows(part.querySelector("div"), labelled(), makeRow)) {
    if (name === dragged) continue;
    const share = given.get(name) ?? used.get(name);
    row.classList.toggle("estimated", !given.has(name));
    row.querySelector("input").value = share ?? 0;
    row.querySelector("output").value = share === undefined ? "" : `${given.has(name) ? "" : "≈"}${percent(share)}`;
  }
  reset.hidden = !given.size;
  part.querySelector("summary").textContent = given.size ? `Priors: ${given.size} set` : "Priors: estimated";
}

const estimate = coalesced(async () => {
  if (!part.open || !store.canMap) return;
  const answer = await send("GET", `${url}/priors`).then(json, () => ({ priors: {} })); // the map says what is wrong
  used = new Map(Object.entries(answer.priors));
  show();
});

reset.addEventListener("click", () => setPriors({}));
part.addEventListener("toggle", estimate);
store.addEventListener("saved", estimate);
store.addEventListener("changed", show);
