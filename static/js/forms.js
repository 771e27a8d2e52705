// Reading a form, sending it once, and showing what was refused.

import { toast } from "./dom.js";
import { filesOf, pathOf } from "./files.js";
import { Problem } from "./http.js";
import { worded } from "./wording.js";

const BAR_DELAY_MS = 250; // quicker work would only make it flicker

/** What is filled in. */
export function fieldsOf(form) {
  const data = new FormData();
  for (const control of form.querySelectorAll(":is(input, select, textarea)[name]:enabled")) {
    if (control.type === "file") for (const file of filesOf(control)) data.append(control.name, file, pathOf(file));
    else if (control.checked || !["checkbox", "radio"].includes(control.type)) control.value && data.append(control.name, control.value);
  }
  return data;
}

/**
 * Runs `work` unless `part`, a form or a button, is still at work. Meanwhile its progress bar shows,
 * which `work` gets a function to set. A refusal goes beside its field, and gives undefined.
 */
export async function attempt(part, work) {
  if (part.ariaBusy) return undefined;
  const bar = part.querySelector("progress") ?? document.createElement("progress");
  const delay = setTimeout(() => (bar.hidden = false), BAR_DELAY_MS);
  clearProblem(part);
  bar.removeAttribute("value");
  part.ariaBusy = "true";
  try {
    return await work((share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value")));
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    showProblem(part, problem);
  } finally {
    clearTimeout(delay);
    bar.hidden = true;
    part.ariaBusy = null;
  }
}

export function clearProblem(part) {
  for (const message of part.querySelectorAll(".error")) message.textContent = "";
  for (const control of part.querySelectorAll("[aria-invalid]")) control.ariaInvalid = null;
}

export function showProblem(part, { message, field }) {
  const control = [...(part.elements ?? [])].findLast(({ name, type, disabled }) => name && name === field && type !== "hidden" && !disabled);
  const place = part.querySelector(`[id="${control?.id}-error"]`) ?? part.querySelector("p.error");
  const words = worded(message, part.elements ? part : document.forms.ask);
  if (!place) return toast(words, { isError: true });
  place.replaceChildren(...words);
  if (control) control.ariaInvalid = "true";
  place.closest("details")?.setAttribute("open", "");
  place.scrollIntoView({ block: "nearest" });
}

/** Shows each slider's value, and only the controls that the other choices give a meaning. */
export function refresh(form) {
  for (const output of form.querySelectorAll(".slider output")) output.value = output.previousElementSibling.value;
  for (const part of form.querySelectorAll("[data-only-with]")) {
    part.hidden = form.elements[part.dataset.onlyWith].value !== part.dataset.value;
    for (const control of part.querySelectorAll("[name]")) control.disabled = part.hidden;
  }
}
