// Every edit of the labels, with its opposite. Undo sends that, so other tabs' labels stay.

import { store } from "./bench.js";
import { coloursOf, identity } from "./label-store.js";

const done = [];
const undone = [];

export const canUndo = () => done.length > 0;
export const canRedo = () => undone.length > 0;
export const undo = () => travel(done, undone, "opposite");
export const redo = () => travel(undone, done, "change");

function travel(from, to, way) {
  if (!from.length) return;
  to.push(from.pop());
  store.change(to.at(-1)[way]);
}

/** Gives a function that takes this edit back, even after later ones. */
function edit(change, opposite) {
  const step = { change, opposite };
  done.push(step);
  undone.length = 0;
  store.change(change);
  return () => done.includes(step) && travel(done.splice(done.indexOf(step), 1), undone, "opposite");
}

const relabelled = (shapes, label) => shapes.map((shape) => ({ ...shape, label }));
const colourOf = (name) => ({ [name]: store.labels.colours.get(name) });

/** The change that brings a class back as it is now. */
function revival(name) {
  const { classes, priors } = store.labels;
  return { add: { classes: [name], shapes: store.shapesOf(name) }, colours: colourOf(name), priors, order: classes };
}

export function addShape(shape) {
  if (store.labels.shapes.some((other) => identity(other) === identity(shape))) return;
  edit({ add: { shapes: [shape] } }, { remove: { shapes: [shape] } });
}

export const eraseShape = (shape) => edit({ remove: { shapes: [shape] } }, { add: { shapes: [shape] } });

export function relabelShape(shape, label) {
  const [before, after] = [{ shapes: [shape] }, { shapes: relabelled([shape], label) }];
  return edit({ remove: before, add: after }, { remove: after, add: before });
}

export const addClass = (name) => edit({ add: { classes: [name] } }, { remove: { classes: [name] } });
export const renameClass = (name, to) => edit({ rename: { [name]: to } }, { rename: { [to]: name } });
export const recolourClass = (name, colour) => edit({ colours: { [name]: colour } }, { colours: colourOf(name) });
export const mergeClass = (name, into) => edit({ rename: { [name]: into } }, { ...revival(name), remove: { shapes: relabelled(store.shapesOf(name), into) } });
export const deleteClass = (name) => edit({ remove: { classes: [name], shapes: store.shapesOf(name) } }, revival(name));
export const setPriors = (priors) => edit({ priors }, { priors: store.labels.priors });

/** The server has added them already, and leaves out what it has. */
export function recordImport(added) {
  const labels = { classes: added.classes, shapes: added.shapes };
  return edit({ add: labels, colours: coloursOf(added) }, { remove: labels });
}
