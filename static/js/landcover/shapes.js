// Drawing labels, and finding the one under a click.

function outline(viewer, points, closed) {
  const path = new Path2D();
  const screen = points.map((point) => viewer.toScreen(...point));
  if (closed && points.length === 1) path.arc(...screen[0], 6, 0, 2 * Math.PI);
  else for (const point of screen) path.lineTo(...point);
  if (closed) path.closePath();
  else for (const [x, y] of screen) path.rect(x - 2, y - 2, 4, 4);
  return path;
}

/** With no `colour`, only its outline. */
export function drawShape(context, viewer, points, colour, closed = true) {
  const path = outline(viewer, points, closed);
  Object.assign(context, { fillStyle: points.length === 1 ? colour : `${colour}88`, lineJoin: "round" });
  if (closed && colour) context.fill(path);
  for (const [strokeStyle, lineWidth] of [["#000", 3.5], ["#fff", 1.75]]) Object.assign(context, { strokeStyle, lineWidth }).stroke(path);
}

export function shapeAt(viewer, shapes, point) {
  const context = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { lineWidth: 8 });
  const screen = viewer.toScreen(...point);
  return shapes.findLast(({ points }) => {
    const path = outline(viewer, points, true);
    return context.isPointInPath(path, ...screen) || context.isPointInStroke(path, ...screen);
  });
}
