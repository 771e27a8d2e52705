// A click on the result adds hair or takes it away, by filling in the form's own fields.

import { element } from "./http.js";

const form = document.getElementById("ask");
const result = document.getElementById("result");
const clicks = [];
let tool = "add";

function update() {
  for (const kind of ["add", "remove"]) {
    form.elements[kind].value = clicks.filter((click) => click.kind === kind).flatMap(({ x, y }) => [x, y]).join(",");
  }
}

result.addEventListener("shown", () => {
  const frame = result.querySelector(".clickable");
  if (!frame) return;
  const [width, height] = [Number(frame.dataset.width), Number(frame.dataset.height)];
  for (const { kind, x, y } of clicks) {
    const pin = frame.appendChild(element("span", { className: `pin ${kind}` }));
    Object.assign(pin.style, { left: `${(50 * x) / width}%`, top: `${(100 * y) / height}%` });
  }
  result.querySelector(`[name=tool][value=${tool}]`).checked = true;
  result.querySelector("#undo").disabled = !clicks.length;

  // The picture shows the photo twice, side by side.
  frame.querySelector("img").addEventListener("click", ({ offsetX, offsetY, target }) => {
    const x = Math.floor((((2 * offsetX) / target.clientWidth) % 1) * width);
    clicks.push({ kind: tool, x, y: Math.min(Math.floor((offsetY / target.clientHeight) * height), height - 1) });
    update();
    form.requestSubmit();
  });
});

result.addEventListener("change", ({ target }) => (tool = target.value));

result.addEventListener("click", ({ target }) => {
  if (target.id !== "undo") return;
  clicks.pop();
  update();
  form.requestSubmit();
});

form.elements.file.addEventListener("change", () => {
  clicks.length = 0;
  update();
});
