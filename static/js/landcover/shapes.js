// Drawing labels, and finding the one under a click.

const POINT_RADIUS = 6;
const REACH = 8; // of a click that just misses, in the screen's pixels
const OUTLINES = [["#000", 3.5], ["#fff", 1.75]]; // plain on any ground

function outline(viewer, { points, holes = [] }, isOpen = false) {
  const path = new Path2D();
  for (const ring of [points, ...holes]) {
    const [first, ...others] = ring.map((point) => viewer.toScreen(...point));
    if (others.length || isOpen) path.moveTo(...first);
    else path.arc(...first, POINT_RADIUS, 0, 2 * Math.PI);
    for (const point of others) path.lineTo(...point);
    if (isOpen) for (const [x, y] of [first, ...others]) path.rect(x - 2, y - 2, 4, 4);
    else path.closePath();
  }
  return path;
}

function stroke(context, path) {
  for (const [strokeStyle, lineWidth] of OUTLINES) Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round" }).stroke(path);
}

export function drawShape(context, viewer, shape, colour) {
  const path = outline(viewer, shape);
  context.fillStyle = shape.points.length === 1 ? colour : `${colour}88`;
  context.fill(path, "evenodd");
  stroke(context, path);
}

/** A polygon that is not finished. */
export const drawCorners = (context, viewer, points) => stroke(context, outline(viewer, { points }, true));

/** Left, top, right and bottom of the pixels that some points lie on. */
export function boundsOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => Math.floor(point[axis])).sort((a, b) => a - b));
  return [xs[0], ys[0], xs.at(-1) + 1, ys.at(-1) + 1];
}

/** It lies just outside the `bounds`, so as to hide none of them. */
export function drawFrame(context, viewer, [left, top, right, bottom]) {
  const [x, y] = viewer.toScreen(left, top);
  const path = new Path2D();
  path.rect(x - 3, y - 3, (right - left) * viewer.scale + 6, (bottom - top) * viewer.scale + 6);
  stroke(context, path);
}

/** A point wins over the polygon that it lies in. */
export function shapeAt(viewer, shapes, point) {
  const context = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { lineWidth: REACH });
  const screen = viewer.toScreen(...point);
  const hits = shapes.filter((shape) => {
    const path = outline(viewer, shape);
    return context.isPointInPath(path, ...screen, "evenodd") || context.isPointInStroke(path, ...screen);
  });
  return hits.findLast(({ points }) => points.length === 1) ?? hits.at(-1);
}
