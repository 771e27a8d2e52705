// Labelling a scene, with its map redrawn after each change.

import { offerCurl } from "./curl.js";
import { attempt, download, element } from "./http.js";
import { LabelStore } from "./label-store.js";
import { drawShape, shapeAt } from "./shapes.js";
import { chosenBands, ViewLayer } from "./view-layer.js";
import { Viewer } from "./viewer.js";

const bench = document.getElementById("bench");
const { url, width, height } = bench.dataset;
const find = (selector) => bench.querySelector(selector);
const say = (text) => (find("#status").textContent = text);

const store = new LabelStore(`${url}/labels`);
await store.sync();
let labels = store.labels;
let chosen = labels.classes[0];
let corners = [];
let saving = Promise.resolve();
const history = [];
const priors = new Map();
const colourOf = (label) => labels.colours[labels.classes.indexOf(label)] ?? "#888888";
const labelled = () => new Set(labels.shapes.map((shape) => shape.label));
const priorsText = () => [...priors].filter(([name]) => labelled().has(name)).map((pair) => pair.join(":")).join(",");

const viewer = new Viewer(find("canvas"), Number(width), Number(height), {
  onDraw: draw,
  onMoved: () => [fetchScene(), fetchMap()],
  onPick: pick,
});

const layers = { scene: new ViewLayer(url, viewer, say), over: new ViewLayer(url, viewer, say) };

function draw(context) {
  layers.scene.draw(context);
  layers.over.draw(context, find("#opacity").value);
  for (const { points, label } of labels.shapes) drawShape(context, viewer, points, colourOf(label));
  if (corners.length) drawShape(context, viewer, corners, colourOf(chosen), false);
}

function fetchScene() {
  return layers.scene.fetch(chosenBands());
}

async function fetchMap() {
  await saving;
  const ready = labelled().size > 1;
  say(ready ? `${labels.shapes.length} labels.` : "Add two classes, and click a few spots of each.");
  await layers.over.fetch(ready && { layer: find("#layer").value, priors: priorsText() });
  bench.dataset.mapped = layers.over.picture ? labels.shapes.length : 0;
}

/** Adds or removes classes and shapes. Undoing it does the opposite, so other tabs' labels stay. */
function change({ add, remove }, remember = true) {
  if (remember) history.push({ add: remove, remove: add });
  store.change({ add, remove });
  labels = store.labels;
  showTools();
  sync();
}

/** Saves this tab's changes, and shows those of others. */
function sync() {
  const alert = document.getElementById("alert");
  saving = store
    .sync()
    .then(() => (alert.textContent = ""))
    .catch((problem) => (alert.textContent = `${problem.unsaved ? "Your last change is not saved. " : ""}${problem.message}`))
    .then(() => {
      labels = store.labels;
      showClasses();
    });
  fetchMap();
}

/** Coming back to the tab is no reason to draw its map again, unless the labels are not as shown. */
async function catchUp() {
  await store.sync().catch(() => {}); // the next change reports it
  if (JSON.stringify(store.labels) !== JSON.stringify(labels) || document.getElementById("alert").textContent) sync();
}

function pick(point) {
  const tool = find("[name=tool]:checked").value;
  if (tool === "erase") {
    const hit = shapeAt(viewer, labels.shapes, point);
    if (hit) change({ remove: { shapes: [hit] } });
  } else if (!chosen) {
    find("#new-class input").focus();
  } else if (tool === "point") {
    change({ add: { shapes: [{ label: chosen, points: [point] }] } });
  } else if (corners.length > 2 && shapeAt(viewer, [{ points: [corners[0]] }, { points: [corners.at(-1)] }], point)) {
    closePolygon();
  } else {
    corners.push(point);
    showTools();
  }
}

function closePolygon() {
  change({ add: { shapes: [{ label: chosen, points: corners.splice(0) }] } });
}

function undo() {
  if (corners.pop()) showTools();
  else if (history.length) change(history.pop(), false);
}

/** The other given priors shrink to make room, and some is left for the classes that have none. */
function setPrior(name, share) {
  priors.delete(name);
  if (priors.size >= labelled().size - 1) priors.delete(priors.keys().next().value);
  const others = [...priors.values()].reduce((a, b) => a + b, 0);
  if (others > 0.99 - share) for (const [other, value] of priors) priors.set(other, (value * (0.995 - share)) / others);
  priors.set(name, share);
  showClasses();
  fetchMap();
}

function showTools() {
  find("#undo").disabled = !history.length && !corners.length;
  find("#finish").hidden = corners.length < 3;
  viewer.draw();
}

function showClasses() {
  const focused = document.activeElement.id;
  if (!labels.classes.includes(chosen)) chosen = labels.classes.at(-1);
  const rows = labels.classes.map((name, i) => {
    const radio = element("input", { type: "radio", name: "class", id: `class-${i}`, checked: name === chosen, onchange: () => (chosen = name) });
    const swatch = element("span", { className: "swatch" });
    swatch.style.background = colourOf(name);
    const prior = priors.get(name);
    const range = { type: "range", id: `prior-${i}`, min: 0.01, max: 0.99, step: 0.01, value: prior ?? 0.5, ariaLabel: `Prior of ${name}` };
    const slider = element("input", { ...range, onchange: () => setPrior(name, Number(slider.value)) });
    return element("div", { className: "class" }, element("label", {}, radio, swatch, name), slider, element("small", {}, prior?.toFixed(2) ?? "auto"));
  });
  find("#classes").replaceChildren(...rows);
  find("#estimate").hidden = !priors.size;
  if (focused) document.getElementById(focused).focus();
  showTools();
}

function request(output) {
  const data = new FormData();
  data.append("output", output);
  if (priors.size) data.append("priors", priorsText());
  return data;
}

find("#new-class").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = event.target.elements.label.value.normalize().trim().replace(/\s+/g, " ");
  if (!name) return;
  chosen = labels.classes.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name;
  event.target.reset();
  if (labels.classes.includes(chosen)) showClasses();
  else change({ add: { classes: [chosen] } });
});
find("#outputs").addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(event.target, () => saving.then(() => download(`${url}/classify`, request(event.submitter.value))));
});
find("#curl").onclick = ({ target }) => offerCurl(target, `${url}/classify`, request("geotiff"));
find("#undo").onclick = undo;
find("#finish").onclick = closePolygon;
find("#estimate").onclick = () => [priors.clear(), showClasses(), fetchMap()];
find("#layer").onchange = fetchMap;
find("#opacity").oninput = () => viewer.draw();
find(".bands").onchange = fetchScene;
find(".zoom").onclick = ({ target }) => viewer.zoom(Number(target.dataset.zoom ?? 1));
document.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "z" && event.target.type !== "text") undo();
});
window.addEventListener("focus", catchUp);
window.addEventListener("online", catchUp);
window.addEventListener("beforeunload", (event) => store.unsaved && event.preventDefault());
showClasses();
