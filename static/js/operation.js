// Sends an operation's form without leaving the page, and keeps the result on the screen tied to its inputs.
//
// `#result` gets the event `shown` for each new result, `refused` when a request fails, and `emptied`
// when a job takes its place.

import { element, leave } from "./dom.js";
import { supplyInputs } from "./downloads.js";
import { attempt } from "./forms.js";
import { Problem, part, send } from "./http.js";
import { Inputs, restoreFiles } from "./inputs.js";
import { follow, submitInParts } from "./jobs.js";
import { reword } from "./wording.js";

const MOST_KEPT_BYTES = 64 * 2 ** 20; // more would be slow to keep here, and to send again for each download

export const form = document.getElementById("ask");
export const result = document.getElementById("result");
const view = result.parentElement;
const isLive = "live" in form.dataset;
let shown = null;
let isAskedAgain = false;
let isChanged = false; // the form, since it was last sent
let isRestoring = /[?&](files|example)=/.test(location.search);
let here = location.pathname + location.search;

/** The fields and files that made the result on the screen, with the version of the model that answered. */
export function shownData() {
  const data = shown.data;
  const model = result.querySelector("[data-model]")?.dataset.model;
  if (model) data.set("model", model);
  return data;
}

/** Sends the form as it is. A live form that is at work is sent again afterwards. */
export async function submit(prepare = () => {}) {
  if (form.ariaBusy) return void (isAskedAgain = isLive);
  await inTurn(async (onUpload) => {
    await prepare();
    isChanged = false;
    await run(new Inputs(form), onUpload);
  });
}

/** Makes the result on the screen again from its own inputs, with some `changes`, after what it depends on has changed. */
export function renew(changes = {}) {
  const inputs = shown.with(changes);
  return inTurn((onUpload) => run(inputs, onUpload));
}

/** Does `work`, and then sends the form if that was asked for meanwhile. */
async function inTurn(work) {
  await attempt(form, work);
  if (!isAskedAgain) return;
  isAskedAgain = false;
  if (form.checkValidity()) submit();
}

async function restore() {
  if (await restoreFiles(form)) return;
  const detail = "This result's files were kept only in the browser that sent them, for a day. Choose them again.";
  throw new Problem({ field: "file", detail });
}

async function run(inputs, onUpload) {
  view.ariaBusy = "true";
  try {
    const reply = await request(inputs, onUpload);
    const fresh = await part(reply, "result");
    if (reply.responseURL === form.action) await showAnswer(fresh, inputs);
    else if (fresh?.querySelector("[data-job]")) await showJob(fresh, reply.responseURL);
    else await leave(reply.responseURL); // the job has ended already
  } catch (problem) {
    view.classList.add("outdated");
    result.dispatchEvent(new CustomEvent("refused", { detail: problem }));
    throw problem;
  } finally {
    view.ariaBusy = null;
  }
}

async function request(inputs, onUpload) {
  const data = inputs.data;
  if (!("job" in form.dataset) && (isLive || inputs.size <= MOST_KEPT_BYTES)) return send("POST", form.action, data, { onUpload });
  if (form.dataset.outputs) data.append("output", form.dataset.outputs);
  return send("GET", await submitInParts(form.dataset.operation, data, onUpload));
}

async function showAnswer(fresh, inputs) {
  const hasNewFiles = !inputs.hasFilesOf(shown);
  // Back goes to the last result, and not through each move of a slider.
  goTo(await inputs.address(), hasNewFiles || !isLive);
  shown = inputs;
  display(fresh);
  if (inputs.isExample) result.querySelector(".credit")?.append(JSON.parse(form.dataset.example).credit);
  result.dispatchEvent(new CustomEvent("shown", { detail: { hasNewFiles } }));
  if (hasNewFiles || !isLive) scrollTo({ top: 0, behavior: "smooth" });
}

/** The form stays until the job is done, so that a failure stands beside its field and nothing is picked again. */
async function showJob(fresh, address) {
  const formAddress = location.href;
  goTo(address, true);
  shown = null;
  display(fresh);
  result.dispatchEvent(new Event("emptied"));
  view.ariaBusy = null;
  scrollTo({ top: 0, behavior: "smooth" });
  const job = await follow(result.querySelector("[data-job]"));
  if (job.state === "done") await leave();
  goTo(isRestoring ? form.action : formAddress, false);
  if (job.state === "deleted") return;
  result.replaceChildren(...(job.error ? [] : [element("p", { className: "note" }, "It was cancelled.")]));
  if (job.error) throw new Problem(job.error);
}

function display(fresh) {
  result.replaceChildren(...fresh.childNodes);
  view.classList.toggle("outdated", isChanged);
  reword(result, form);
}

/** A result that the address asked for takes that address's place, or Back would run it again. */
function goTo(address, isNew) {
  history[isNew && !isRestoring && address !== location.href ? "pushState" : "replaceState"](null, "", address);
  here = location.pathname + location.search;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});

form.addEventListener("change", () => {
  if (isLive && form.checkValidity()) return submit();
  isChanged = true;
  if (shown) view.classList.add("outdated");
  if (isLive && shown) form.reportValidity();
});

addEventListener("popstate", () => location.pathname + location.search !== here && leave());
supplyInputs(() => ({ data: shownData(), isExample: shown.isExample }));

if (isRestoring) submit(restore).finally(() => (isRestoring = false));
else if (isLive && form.checkValidity()) submit(); // a file was chosen before this script ran
