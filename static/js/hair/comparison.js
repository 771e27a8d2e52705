// A photo before and after, either side of a line, with a pin for each correction.

import { element } from "../dom.js";
import { Viewer } from "../viewer.js";

const PIN_COLOURS = { add: "#0a7d73", remove: "#c8321e" };
const PIN_RADIUS = 6;

async function loaded(src) {
  const image = element("img", { src });
  await image.decode();
  return image;
}

export class Comparison {
  #layers;
  #clicks = [];
  #before = "photo";

  /** `onPick` gets clicks in the photo's own pixels. */
  constructor(canvas, divide, onPick) {
    this.divide = divide;
    this.viewer = new Viewer(canvas, 1, 1, { onDraw: (context) => this.#draw(context), onPick });
    divide.addEventListener("input", () => this.viewer.draw());
  }

  /** `source` is the result's element that holds the pictures. A new photo is shown whole, with the line through a head. */
  async show(source, clicks, isNew) {
    const { width, height, middle } = source.dataset;
    const [photo, overlay, recoloured] = await Promise.all([source.dataset.photo, source.dataset.overlay, source.firstElementChild.src].map(loaded));
    this.#layers = { photo, overlay, recoloured };
    this.#clicks = clicks;
    if (isNew) {
      this.viewer.fit(Number(width), Number(height));
      this.divide.value = this.viewer.toScreen(Number(middle), 0)[0] / this.viewer.canvas.clientWidth;
    }
    this.viewer.draw();
  }

  /** Whether the left side shows the hair that was found, and the pins. */
  set isMarked(marked) {
    this.#before = marked ? "overlay" : "photo";
    this.viewer.draw();
  }

  #draw(context) {
    if (!this.#layers) return;
    const { viewer } = this;
    const { clientWidth, clientHeight } = viewer.canvas;
    const place = [...viewer.toScreen(0, 0), viewer.width * viewer.scale, viewer.height * viewer.scale];
    const line = this.divide.value * clientWidth;
    Object.assign(context, { imageSmoothingEnabled: true, imageSmoothingQuality: "high", strokeStyle: "#fff", lineWidth: 2 });
    context.drawImage(this.#layers.recoloured, ...place);
    context.save();
    context.clip(new Path2D(`M0 0H${line}V${clientHeight}H0Z`));
    context.drawImage(this.#layers[this.#before], ...place);
    context.restore();
    context.stroke(new Path2D(`M${line} 0V${clientHeight}`));
    if (this.#before === "overlay") for (const click of this.#clicks) this.#drawPin(context, click);
  }

  #drawPin(context, { kind, x, y }) {
    context.beginPath();
    context.arc(...this.viewer.toScreen(x + 0.5, y + 0.5), PIN_RADIUS, 0, 2 * Math.PI);
    context.fillStyle = PIN_COLOURS[kind];
    context.fill();
    context.stroke();
  }
}
