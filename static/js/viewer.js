// A canvas that pans and zooms over a scene. It knows nothing of what is drawn on it.

export class Viewer {
  /** `onDraw` paints, `onMoved` is told when the view has settled, and `onPick` gets clicks in scene pixels. */
  constructor(canvas, width, height, { onDraw, onMoved, onPick }) {
    Object.assign(this, { canvas, width, height, onDraw, onMoved, onPick, x: width / 2, y: height / 2, scale: 0 });
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("pointerdown", (event) => this.#drag(event));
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
    this.scale ||= this.#whole;
    this.#move(this.x, this.y);
  }

  #move(x, y) {
    this.x = Math.min(Math.max(x, 0.5), this.width - 0.5);
    this.y = Math.min(Math.max(y, 0.5), this.height - 0.5);
    this.draw();
    clearTimeout(this.settling);
    this.settling = setTimeout(this.onMoved, 80);
  }

  #drag(down) {
    const { x, y, canvas } = this;
    let dragged = false;
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = ({ clientX, clientY }) => {
      const [across, downwards] = [clientX - down.clientX, clientY - down.clientY];
      dragged ||= Math.hypot(across, downwards) > 5;
      if (dragged) this.#move(x - across / this.scale, y - downwards / this.scale);
    };
    canvas.onpointerup = canvas.onpointercancel = ({ type, offsetX, offsetY }) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      const point = this.toScene(offsetX, offsetY);
      const inside = point[0] >= 0 && point[1] >= 0 && point[0] < this.width && point[1] < this.height;
      if (type === "pointerup" && !dragged && inside) this.onPick(point);
    };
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
