// What a click on the scene does, and undoing it.

import { bench, find, isTyping, store } from "./bench.js";
import { chosenClass } from "./classes.js";
import * as edits from "./edits.js";
import { corners, onPick, viewer } from "./scene-view.js";
import { shapeAt } from "./shapes.js";

const FEWEST_CORNERS = 3;
const HINTS = {
  point: "Click to label, drag to pan, scroll to zoom. With keys: arrows, + and −, and Enter.",
  polygon: "Click its corners, then the first or the last again. Esc gives up.",
  erase: "Click a label to erase it.",
};

const tool = () => find("[name=tool]:checked").value;

function pick(point) {
  if (tool() === "erase") {
    const hit = shapeAt(viewer, store.labels.shapes, point);
    if (hit) edits.eraseShape(hit);
  } else if (!chosenClass()) {
    find("#new-class input").focus();
  } else if (tool() === "point") {
    edits.addShape({ label: chosenClass(), points: [point] });
  } else {
    addCorner(point);
  }
}

function addCorner(point) {
  const ends = corners.length ? [corners[0], corners.at(-1)].map((corner) => ({ points: [corner] })) : [];
  if (!shapeAt(viewer, ends, point)) corners.push(point);
  else if (corners.length >= FEWEST_CORNERS) finish();
  showTools();
}

function finish() {
  if (chosenClass()) edits.addShape({ label: chosenClass(), points: corners.splice(0) });
}

function giveUp() {
  corners.length = 0;
  showTools();
}

function undo() {
  if (corners.pop()) showTools();
  else edits.undo();
}

function showTools() {
  find("#undo").disabled = !edits.canUndo() && !corners.length;
  find("#redo").disabled = !edits.canRedo();
  find("#finish").hidden = corners.length < FEWEST_CORNERS;
  find("#keys").textContent = HINTS[tool()];
  viewer.draw();
}

onPick(pick);
store.addEventListener("changed", showTools);
find("#tools").addEventListener("change", giveUp);
find("#finish").addEventListener("click", finish);
find("#undo").addEventListener("click", undo);
find("#redo").addEventListener("click", edits.redo);
document.addEventListener("keydown", (event) => {
  if (isTyping(event) || bench.matches(".bare")) return;
  if (event.key === "Escape") giveUp();
  const action = (event.ctrlKey || event.metaKey) && { z: event.shiftKey ? edits.redo : undo, y: edits.redo }[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
});
