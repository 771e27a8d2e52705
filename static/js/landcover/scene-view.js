// The scene, with its map and its labels over it.

import { counted } from "../dom.js";
import { Viewer } from "../viewer.js";
import { bench, find, store } from "./bench.js";
import { drawCorners, drawFrame, drawShape } from "./shapes.js";
import { ViewLayer } from "./view-layer.js";

export const NEW_COLOUR = "#888888"; // until the server has chosen one
const CLOSE_SCALE = 12; // a pixel is plain to see, and so is the ground around it
const FRAMED_SHARE = 0.6; // of the view, at most

/** The corners of the polygon that is being drawn. */
export const corners = [];
let frame = null;
let isBare = false;
let pick = () => {};
let labelsAsked = 0;

export const viewer = new Viewer(find("canvas"), Number(bench.dataset.width), Number(bench.dataset.height), {
  onDraw: draw,
  onMoved: () => [scene.refresh(), over.refresh()],
  onPick: (point) => isBare || pick(point),
});
const scene = new ViewLayer(viewer, () => ({ bands: [...find(".bands").elements].map(({ value }) => value) }), showStatus);
const over = new ViewLayer(viewer, overQuery, () => {
  find("#mapping").hidden = true;
  bench.dataset.mapped = over.picture ? labelsAsked : 0;
  showStatus();
});

export const onPick = (handler) => (pick = handler);

/** Without the map and the labels, which would sway whoever answers a sample. */
export function showBare(bare) {
  if (bare === isBare) return;
  isBare = bare;
  bench.classList.toggle("bare", bare);
  over.refresh();
}

/** Goes to these bounds, and frames them. With none, takes the frame away. */
export function showFramed(bounds, keepsScale = false) {
  frame = bounds;
  if (!bounds) return viewer.draw();
  const [left, top, right, bottom] = bounds;
  const fits = FRAMED_SHARE * Math.min(viewer.canvas.clientWidth / (right - left), viewer.canvas.clientHeight / (bottom - top));
  viewer.show([(left + right) / 2, (top + bottom) / 2], keepsScale ? viewer.scale : Math.min(fits, CLOSE_SCALE));
}

function overQuery() {
  labelsAsked = store.savedCount;
  find("#mapping").hidden = false;
  return store.canMap && !isBare && { layer: find("#layer").value };
}

function draw(context) {
  scene.draw(context);
  if (!isBare) {
    const { shapes, colours } = store.labels;
    over.draw(context, find("#opacity").value);
    for (const shape of shapes) drawShape(context, viewer, shape, colours.get(shape.label) ?? NEW_COLOUR);
    if (corners.length) drawCorners(context, viewer, corners);
  }
  if (frame) drawFrame(context, viewer, frame);
}

function showStatus() {
  const unsaved = store.problem && store.unsaved && `${counted(store.unsaved, "change is", "changes are")} not saved yet. This page keeps trying.`;
  const reason = (store.problem ?? scene.problem ?? over.problem)?.message;
  const trouble = unsaved && store.problem.passing ? unsaved : [unsaved, reason].filter(Boolean).join(" ");
  const text = trouble || (store.canMap || isBare ? "" : "Add two classes, and click a few spots of each.");
  const status = find("#status");
  status.classList.toggle("error", Boolean(trouble));
  if (status.textContent !== text) status.textContent = text;
}

store.addEventListener("changed", () => {
  viewer.draw();
  showStatus();
  for (const layer of [scene, over]) if (layer.problem?.passing && !store.problem) layer.refresh();
});
store.addEventListener("saved", over.refresh);
find("#layer").addEventListener("change", over.refresh);
find("#opacity").addEventListener("input", () => viewer.draw());
find(".bands").addEventListener("change", scene.refresh);
