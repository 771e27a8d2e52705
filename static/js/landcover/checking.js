// Labelling a scene's random sample, point by point, without seeing its map.

import { element, json, part, send } from "./http.js";
import { drawShape } from "./shapes.js";
import { chosenBands, ViewLayer } from "./view-layer.js";
import { Viewer } from "./viewer.js";

const FIRST_SCALE = 12; // a pixel is plain to see, and so is the ground around it

const check = document.getElementById("check");
const { url, width, height } = check.dataset;
const find = (selector) => check.querySelector(selector);
const warn = (text) => (document.getElementById("alert").textContent = text);

const { classes, pixels, answers } = await json(await send("GET", `${url}/sample`));
let current = Math.min(answers.findLastIndex(Boolean) + 1, pixels.length - 1);
let saving = false;

const viewer = new Viewer(find("canvas"), Number(width), Number(height), { onDraw: draw, onMoved: fetchScene, onPick: () => {} });
const scene = new ViewLayer(url, viewer, warn);

function fetchScene() {
  return scene.fetch(chosenBands());
}

/** The mark lies just outside the pixel, so as to hide none of it. */
function draw(context) {
  scene.draw(context);
  const [x, y] = pixels[current].map((edge) => edge + 0.5);
  const reach = 0.5 + 3 / viewer.scale;
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([across, down]) => [x + across * reach, y + down * reach]);
  drawShape(context, viewer, corners, null);
}

function go(point, scale) {
  current = Math.min(Math.max(point, 0), pixels.length - 1);
  viewer.show(pixels[current].map((edge) => edge + 0.5), scale);
  const focused = document.activeElement.id;
  const buttons = classes.map((name, i) =>
    element("button", { id: `choice-${i}`, ariaPressed: String(name === answers[current]), onclick: () => answer(name) }, ...(i < 9 ? [element("kbd", {}, i + 1), " "] : []), name),
  );
  find("#choices").replaceChildren(...buttons);
  if (focused) document.getElementById(focused).focus();
  const done = answers.filter(Boolean).length;
  find("#place").textContent = `Point ${current + 1} of ${pixels.length}: ${answers[current] ?? "no answer"}. ${done} answered.`;
  find("#back").disabled = current === 0;
  find("#skip").disabled = current === pixels.length - 1;
  find("#clear").disabled = !answers[current];
  check.dataset.answered = done;
}

/** The next point is shown only once this answer is saved, and a key that is pressed meanwhile answers nothing. */
async function answer(label) {
  if (saving) return;
  saving = true;
  const point = current;
  try {
    await send("PUT", `${url}/sample/points/${point + 1}`, JSON.stringify({ label }), { headers: { "Content-Type": "application/json" } });
    warn("");
    answers[point] = label;
    if (label && !classes.includes(label)) classes.push(label);
    if (answers.every(Boolean)) find("#so-far").open = true;
    go(label ? point + 1 : point);
    showEstimate();
  } catch (problem) {
    warn(`That answer is not saved. ${problem.message}`);
  } finally {
    saving = false;
  }
}

async function showEstimate() {
  if (!find("#so-far").open) return;
  const request = (showEstimate.request = Symbol());
  const fresh = await send("GET", location.href).then((reply) => part(reply, "estimate"), (problem) => void warn(problem.message));
  if (fresh && request === showEstimate.request) find("#estimate").replaceWith(fresh);
}

find("#other").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = event.target.elements.label.value.normalize().trim().replace(/\s+/g, " ");
  event.target.reset();
  if (name) answer(classes.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
});
find("#back").onclick = () => go(current - 1);
find("#skip").onclick = () => go(current + 1);
find("#clear").onclick = () => answer(null);
find("#so-far").ontoggle = showEstimate;
find(".bands").onchange = fetchScene;
find(".zoom").onclick = ({ target }) => viewer.zoom(Number(target.dataset.zoom ?? 1));
document.addEventListener("keydown", (event) => {
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("input, select"));
  if (isPlain && /^[1-9]$/.test(event.key) && classes[event.key - 1]) answer(classes[event.key - 1]);
});
go(current, FIRST_SCALE);
