// The list of classes: choosing, adding, recolouring, renaming, merging and deleting one.

import { agreed, counted, element, toast } from "../dom.js";
import { bench, className, find, onDigit, showRows, store } from "./bench.js";
import * as edits from "./edits.js";
import { NEW_COLOUR } from "./scene-view.js";

const dialog = find("#editing");
const [nameField, mergeField] = [find("#class-name"), find("#merge-into")];
let chosen;
let edited;

export const chosenClass = () => (store.labels.classes.includes(chosen) ? chosen : store.labels.classes[0]);

const othersThan = (name) => store.labels.classes.filter((other) => other !== name);
const labelsOf = (name) => counted(store.shapesOf(name).length, "label");

function choose(name) {
  chosen = name;
  show();
}

function makeRow(name) {
  const colour = element("input", { type: "color", ariaLabel: `Colour of ${name}`, title: "Change its colour", onchange: () => edits.recolourClass(name, colour.value) });
  const radio = element("input", { type: "radio", name: "class", ariaLabel: name, onchange: () => choose(name) });
  const change = element("button", { type: "button", className: "quiet", ariaLabel: `Edit ${name}`, title: "Rename, merge or delete", onclick: () => openDialog(name) }, "Edit");
  return element("div", { className: "class" }, colour, element("label", {}, radio, element("span", {}, name), element("small")), change);
}

function show() {
  for (const [name, row] of showRows(find("#classes"), store.labels.classes, makeRow)) {
    row.querySelector("[type=color]").value = store.labels.colours.get(name) ?? NEW_COLOUR;
    row.querySelector("[type=radio]").checked = name === chosenClass();
    row.querySelector("small").textContent = store.shapesOf(name).length.toLocaleString("en");
  }
}

function openDialog(name) {
  edited = nameField.value = name;
  nameField.disabled = false;
  mergeField.replaceChildren(new Option("No other class", ""), ...othersThan(name).map((other) => new Option(other, other)));
  dialog.showModal();
  nameField.select();
}

/** To give a class the name of another is to merge them. */
async function rename(name, to) {
  if (!othersThan(name).includes(to)) edits.renameClass(name, to);
  else if (await agreed(`Merge “${name}” into “${to}”? It goes, and “${to}” gets its ${labelsOf(name)}.`, "Merge")) toast(`Merged “${name}” into “${to}”.`, { undo: edits.mergeClass(name, to) });
  else return;
  if (chosen === name) choose(to);
}

dialog.addEventListener("submit", (event) => {
  event.preventDefault();
  dialog.close();
  const to = mergeField.value || className(nameField.value, othersThan(edited));
  if (to !== edited) rename(edited, to);
});
mergeField.addEventListener("change", () => (nameField.disabled = Boolean(mergeField.value)));
find("#delete-class").addEventListener("click", async () => {
  dialog.close();
  if (await agreed(`Delete “${edited}”, with its ${labelsOf(edited)}?`, "Delete")) toast(`Deleted “${edited}”.`, { undo: edits.deleteClass(edited) });
});
find("#new-class").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = className(event.target.elements.label.value, store.labels.classes);
  event.target.reset();
  if (!name) return;
  if (!store.labels.classes.includes(name)) edits.addClass(name);
  choose(name);
});
onDigit((place) => bench.matches(".bare") || choose(store.labels.classes[place] ?? chosen));
store.addEventListener("changed", show);
