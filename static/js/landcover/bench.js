// What all parts of the labeller share: the scene's address, its labels, and a few helpers.

import { attempt } from "../forms.js";
import { LabelStore } from "./label-store.js";

export const bench = document.getElementById("bench");
export const { url } = bench.dataset;
export const find = (selector) => document.querySelector(selector);
export const store = new LabelStore(`${url}/labels`);

/** The name as it will be stored, or that of a class among `known` which differs only in letter case. */
export function className(text, known) {
  const name = text.normalize().trim().replace(/\s+/g, " ");
  return known.find((other) => other.toLowerCase() === name.toLowerCase()) ?? name;
}

/** `work`, one call at a time. Calls that come meanwhile become one more, so the last always counts. */
export function coalesced(work) {
  let isRunning = false;
  let isAskedAgain = false;
  return async () => {
    isAskedAgain = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isAskedAgain) {
        isAskedAgain = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}

/** For a form whose work starts from the labels on the screen, which must be saved first. */
export function onSubmit(form, work) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(form, (onUpload) => store.sync().then(() => work(onUpload)));
  });
}

/** Whether a key was meant for a field or a dialog. */
export const isTyping = ({ target }) => Boolean(target.closest("dialog, select, [type=text], [type=number]"));

/** The keys 1 to 9 give `choose` a place from 0. */
export function onDigit(choose) {
  document.addEventListener("keydown", (event) => {
    const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping(event));
    if (isPlain && /^[1-9]$/.test(event.key)) choose(event.key - 1);
  });
}

const rowsOf = new WeakMap();

/** Gives `list` a row for each name, and gives them by name. Rows that stay are not made again, so no press or focus is lost. */
export function showRows(list, names, makeRow) {
  const old = rowsOf.get(list) ?? new Map();
  const rows = new Map(names.map((name) => [name, old.get(name) ?? makeRow(name)]));
  if (String([...old.keys()]) !== String(names)) list.replaceChildren(...rows.values());
  rowsOf.set(list, rows);
  return rows;
}
