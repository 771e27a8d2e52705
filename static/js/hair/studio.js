// Trying colours on a photo and correcting its hair, with undo and redo. The form is the only record.

import { refresh } from "../forms.js";
import { form, result, shownData, submit } from "../operation.js";
import { Comparison } from "./comparison.js";

const HINTS = {
  look: "Drag the line to compare. Scroll or pinch to zoom.",
  add: "Click on hair that was missed.",
  remove: "Click on what is not hair.",
};

const [studio, undo, redo, own, shade, keys, before] = ["studio", "undo", "redo", "own", "shade", "keys", "before"].map((id) => document.getElementById(id));
const comparison = new Comparison(studio.querySelector("canvas"), document.getElementById("divide"), pick);
const { clicks, head, file } = form.elements;
const controls = [...form.elements].filter(({ name, type }) => name && !["file", "submit"].includes(type));

// Each step is the state of every control.
let steps = [];
let at = 0;

const parsed = (text) => [...(text ?? "").matchAll(/(add|remove):(\d+),(\d+)/g)].map(([, kind, x, y]) => ({ kind, x: Number(x), y: Number(y) }));
const snapshot = (clicked = clicks.value) => ({ clicked, states: controls.map(({ value, checked }) => ({ value, checked })) });

function record() {
  steps = [...steps.slice(0, at + 1), snapshot()];
  at = steps.length - 1;
  showTools();
}

/** Clicks that came with the page's address can be undone too. */
function startAfresh() {
  const made = clicks.value.split(" ").filter(Boolean);
  steps = [snapshot(""), ...made.map((_, i) => snapshot(made.slice(0, i + 1).join(" ")))];
  at = steps.length - 1;
}

function travel(distance) {
  if (!steps[at + distance]) return;
  at += distance;
  controls.forEach((control, i) => Object.assign(control, steps[at].states[i]));
  clicks.value = steps[at].clicked;
  refresh(form);
  showTools();
  submit();
}

function pick([x, y]) {
  const { tool } = studio.dataset;
  if (tool === "look" || studio.closest(".outdated")) return;
  clicks.value = `${clicks.value} ${tool}:${Math.floor(x)},${Math.floor(y)}`.trim();
  record();
  submit();
}

function showTools() {
  const tool = studio.querySelector("[name=tool]:checked").value;
  const colour = form.querySelector("[name=colour]:checked");
  studio.dataset.tool = tool;
  comparison.isMarked = tool !== "look";
  before.textContent = tool === "look" ? "Before" : "Hair found";
  keys.textContent = HINTS[tool];
  shade.textContent = colour.id ? colour.value : colour.ariaLabel;
  undo.disabled = !steps[at - 1];
  redo.disabled = !steps[at + 1];
}

result.addEventListener("shown", async ({ detail: { hasNewFiles } }) => {
  studio.hidden = false;
  if (hasNewFiles) startAfresh();
  const made = parsed(shownData().get("clicks"));
  await comparison.show(document.getElementById("layers"), made, hasNewFiles);
  studio.dataset.clicks = made.length;
  showTools();
});

// A click that failed is taken back, so that it does not return with the next request.
result.addEventListener("refused", () => {
  if (studio.hidden) return;
  const succeeded = shownData().get("clicks") ?? "";
  const last = steps.slice(0, at + 1).findLastIndex(({ clicked }) => clicked === succeeded);
  if (last < 0 || last === at) return;
  steps = steps.slice(0, last + 1);
  at = last;
  clicks.value = succeeded;
  studio.closest(".outdated").classList.remove("outdated");
  showTools();
});

result.addEventListener("emptied", () => (studio.hidden = true));
file.addEventListener("change", () => {
  clicks.value = head.value = "";
  steps = [];
});
own.addEventListener("change", () => Object.assign(own.previousElementSibling, { value: own.value, checked: true }));
form.addEventListener("change", record);
studio.addEventListener("change", showTools);
undo.addEventListener("click", () => travel(-1));
redo.addEventListener("click", () => travel(1));
document.addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.target.type === "number") return;
  const distance = { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
  if (!distance) return;
  event.preventDefault();
  travel(distance);
});
showTools();
