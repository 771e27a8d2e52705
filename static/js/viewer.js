// A canvas that pans and zooms over a picture. It knows nothing of what is drawn on it.

const LEAST_DRAG = 5; // pixels; less is a click from an unsteady hand

export class Viewer {
  #pointers = new Map();
  #hasDragged = false;
  #isFitted = true;

  /** `onDraw` paints, `onMoved` is told when the view has settled, and `onPick` gets clicks in the picture's pixels. */
  constructor(canvas, width, height, { onDraw, onMoved = () => {}, onPick }) {
    Object.assign(this, { canvas, width, height, onDraw, onMoved, onPick, x: width / 2, y: height / 2, scale: 1 });
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#press(event));
    canvas.addEventListener("pointermove", (event) => this.#drag(event));
    canvas.addEventListener("pointerup", (event) => this.#release(event));
    canvas.addEventListener("pointercancel", (event) => this.#release(event));
    canvas.parentElement.querySelector(".zoom").addEventListener("click", ({ target }) => {
      if (target.dataset.zoom === "0") this.fit();
      else if (target.dataset.zoom) this.zoom(Number(target.dataset.zoom));
    });
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener("keyup", () => this.draw());
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 400), this.toScene(event.offsetX, event.offsetY));
    });
  }

  toScene(x, y) {
    return [this.x + (x - this.canvas.clientWidth / 2) / this.scale, this.y + (y - this.canvas.clientHeight / 2) / this.scale];
  }

  toScreen(x, y) {
    return [(x - this.x) * this.scale + this.canvas.clientWidth / 2, (y - this.y) * this.scale + this.canvas.clientHeight / 2];
  }

  /** The part of the scene in view, as x, y, width and height, and the pixels that it deserves along its long side. */
  get view() {
    const [left, top] = this.toScene(0, 0).map((edge) => Math.max(Math.floor(edge), 0));
    const [right, bottom] = this.toScene(this.canvas.clientWidth, this.canvas.clientHeight).map(Math.ceil);
    const size = [Math.min(right, this.width) - left, Math.min(bottom, this.height) - top];
    return { window: [left, top, ...size], side: Math.min(Math.ceil(Math.max(...size) * this.scale), 1600) };
  }

  zoom(factor, [x, y] = [this.x, this.y]) {
    const scale = Math.min(Math.max(this.scale * factor, this.#whole / 2), Math.max(40, this.#whole));
    const kept = this.scale / scale;
    this.scale = scale;
    this.#move(x + (this.x - x) * kept, y + (this.y - y) * kept);
  }

  /** Shows all of the picture, which may be a new one. */
  fit(width = this.width, height = this.height) {
    Object.assign(this, { width, height });
    this.show([width / 2, height / 2], this.#whole);
  }

  /** Puts a place of the scene in the middle. */
  show([x, y], scale = this.scale) {
    this.scale = scale;
    this.#move(x, y);
  }

  draw() {
    const context = this.canvas.getContext("2d");
    context.reset();
    context.scale(devicePixelRatio, devicePixelRatio);
    context.imageSmoothingEnabled = false;
    this.onDraw(context);
    if (!this.canvas.matches(":focus-visible")) return;
    const [x, y] = this.toScreen(this.x, this.y);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 2 });
    context.stroke(new Path2D(`M${x - 12} ${y}h24M${x} ${y - 12}v24`));
  }

  get #whole() {
    return Math.min(this.canvas.clientWidth / this.width, this.canvas.clientHeight / this.height);
  }

  #resize() {
    this.canvas.width = this.canvas.clientWidth * devicePixelRatio;
    this.canvas.height = this.canvas.clientHeight * devicePixelRatio;
    if (!this.canvas.clientWidth) return; // it is hidden
    if (this.#isFitted) this.scale = this.#whole;
    this.#move(this.x, this.y);
  }

  #move(x, y) {
    this.#isFitted = this.scale === this.#whole;
    this.x = Math.min(Math.max(x, 0.5), this.width - 0.5);
    this.y = Math.min(Math.max(y, 0.5), this.height - 0.5);
    this.draw();
    clearTimeout(this.settling);
    this.settling = setTimeout(this.onMoved, 80);
  }

  #press({ button, ctrlKey, pointerId, offsetX, offsetY }) {
    if (button !== 0 || ctrlKey) return; // on a Mac, that opens the menu
    this.#hasDragged = this.#pointers.size > 0;
    this.#pointers.set(pointerId, [offsetX, offsetY]);
    this.canvas.setPointerCapture(pointerId);
  }

  /** One pointer pans, and two pinch. */
  #drag({ pointerId, offsetX: x, offsetY: y }) {
    if (!this.#pointers.has(pointerId)) return;
    const [lastX, lastY] = this.#pointers.get(pointerId);
    this.#hasDragged ||= Math.hypot(x - lastX, y - lastY) > LEAST_DRAG;
    if (!this.#hasDragged) return;
    this.#pointers.set(pointerId, [x, y]);
    const other = [...this.#pointers].find(([id]) => id !== pointerId)?.[1];
    if (!other) return this.#move(this.x - (x - lastX) / this.scale, this.y - (y - lastY) / this.scale);
    const apart = (fromX, fromY) => Math.max(Math.hypot(fromX - other[0], fromY - other[1]), 1);
    this.zoom(apart(x, y) / apart(lastX, lastY), this.toScene(...other));
  }

  #release({ type, pointerId, offsetX, offsetY }) {
    if (!this.#pointers.delete(pointerId) || this.#hasDragged || type !== "pointerup") return;
    const [x, y] = this.toScene(offsetX, offsetY);
    if (x >= 0 && y >= 0 && x < this.width && y < this.height) this.onPick([x, y]);
  }

  #key(event) {
    const step = (event.shiftKey ? 4 : 32) / this.scale;
    const action = {
      ArrowLeft: () => this.#move(this.x - step, this.y),
      ArrowRight: () => this.#move(this.x + step, this.y),
      ArrowUp: () => this.#move(this.x, this.y - step),
      ArrowDown: () => this.#move(this.x, this.y + step),
      "+": () => this.zoom(1.6),
      "=": () => this.zoom(1.6),
      "-": () => this.zoom(0.625),
      Enter: () => this.onPick([this.x, this.y]),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  }
}
