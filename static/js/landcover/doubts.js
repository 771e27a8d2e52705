// Going to a label that looks wrong, and putting it right.

import { toast } from "../dom.js";
import { find, store } from "./bench.js";
import { eraseShape, relabelShape } from "./edits.js";
import { showFramed, viewer } from "./scene-view.js";
import { boundsOf, shapeAt } from "./shapes.js";

const list = find("#in-brief");
let shape;

function goTo({ label, x, y }) {
  const pixel = boundsOf([[x, y]]);
  const own = store.shapesOf(label);
  showFramed(pixel); // close up, no neighbour is within a click's reach
  shape = own.find(({ points }) => String(boundsOf(points)) === String(pixel)) ?? shapeAt(viewer, own, [x + 0.5, y + 0.5]);
  if (shape) showFramed(boundsOf(shape.points));
  else toast("That label has been changed since.");
}

list.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-does]");
  if (!button) return;
  const item = button.closest("li");
  const doubt = JSON.parse(item.dataset.doubt);
  if (button.dataset.does === "show") {
    goTo(doubt);
    for (const other of list.querySelectorAll("[aria-pressed]")) other.ariaPressed = String(other === button && Boolean(shape));
    return;
  }
  if (button.dataset.does === "erase") eraseShape(shape);
  else relabelShape(shape, doubt.looks_like);
  item.remove();
  showFramed(null);
});
