// Drawing a scene's random sample, and answering it point by point without seeing the map.

import { element, leave, toast } from "../dom.js";
import { clearProblem, fieldsOf } from "../forms.js";
import { json, patiently, send } from "../http.js";
import { bench, className, find, onDigit, onSubmit, showRows, store, url } from "./bench.js";
import { sendJson } from "./label-store.js";
import { refreshReport } from "./reports.js";
import { showFramed } from "./scene-view.js";
import { boundsOf } from "./shapes.js";

const KEYED_CLASSES = 9;

export const hasSample = Boolean(find("#sample"));
const { classes, pixels, answers } = hasSample ? await json(await patiently(() => send("GET", `${url}/sample`))) : {};
let current;
let isSaving = false;

/** Goes to the point after the last that has an answer. */
export const resumeSample = () => go(answers.findLastIndex(Boolean) + 1, false);

function makeChoice(name) {
  const place = classes.indexOf(name);
  const button = element("button", { type: "button", onclick: () => answer(name) }, ...(place < KEYED_CLASSES ? [element("kbd", {}, place + 1), " "] : []), name);
  button.dataset.once = "";
  return button;
}

function go(point, keepsScale = true) {
  current = Math.min(Math.max(point, 0), pixels.length - 1);
  showFramed(boundsOf([pixels[current]]), keepsScale);
  for (const [name, button] of showRows(find("#choices"), classes, makeChoice)) button.ariaPressed = String(name === answers[current]);
  find("#place").textContent = `Point ${current + 1} of ${pixels.length}. ${answers.filter(Boolean).length} answered.`;
  find("#choices").scrollIntoView({ block: "nearest" });
  find("#back").disabled = current === 0;
  find("#skip").disabled = current === pixels.length - 1;
  find("#clear").disabled = !answers[current];
}

/** The next point is shown only once this answer is saved, and a key that is pressed meanwhile answers nothing. */
async function answer(label) {
  if (isSaving) return;
  isSaving = true;
  const point = current;
  try {
    await patiently(() => sendJson("PUT", `${url}/sample/points/${point + 1}`, { label }));
    toast();
    answers[point] = label;
    if (label && !classes.includes(label)) classes.push(label);
    if (isAnswering()) go(label ? point + 1 : point);
    refreshReport();
  } catch (problem) {
    toast(`That answer is not saved. ${problem.message}`, { isError: true });
  } finally {
    isSaving = false;
  }
}

const isAnswering = () => bench.matches(".bare");

if (hasSample) {
  find("#other").addEventListener("submit", (event) => {
    event.preventDefault();
    const name = className(event.target.elements.label.value, classes);
    event.target.reset();
    if (name) answer(name);
  });
  find("#back").addEventListener("click", () => go(current - 1));
  find("#skip").addEventListener("click", () => go(current + 1));
  find("#clear").addEventListener("click", () => answer(null));
  onDigit((place) => isAnswering() && classes[place] && answer(classes[place]));
} else {
  onSubmit(find("#drawing"), () => send("POST", `${url}/sample`, fieldsOf(find("#drawing"))).then(() => leave()));
  store.addEventListener("saved", () => clearProblem(find("#drawing")));
}
