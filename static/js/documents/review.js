// The review of a sorted batch: which document is selected, and what a person does with it.

import { counted, toast } from "../dom.js";
import { Problem } from "../http.js";
import { worded } from "../wording.js";
import { Batch, isWaiting } from "./batch.js";
import { Desk } from "./desk.js";
import { Queue, titleOf } from "./queue.js";
import { Verdict } from "./verdict.js";

const { url, types, reasons, notes } = document.getElementById("review").dataset;
const [typing, teaching, downloads, clear] = ["verdict", "teach", "downloads", "clear"].map((id) => document.getElementById(id));
const typed = typing.elements.label;

const batch = new Batch(url);
const queue = new Queue(batch, open);
const desk = new Desk(batch, JSON.parse(notes), recut);
const verdict = new Verdict(JSON.parse(reasons), JSON.parse(types), give);

/** The selection is a page, so that it outlasts any change to the cuts. The address holds it too. */
let place = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].map(([name, value]) => [name, Number(value)]));
let selected;

function select(entry, page = entry.first_page ?? 0) {
  place = { file: entry.number, page };
  history.replaceState(null, "", `#${new URLSearchParams(place)}`);
  draw();
}

/** On a phone, the list lies under the types to choose from. */
function open(entry) {
  select(entry);
  typing.scrollIntoView({ block: "nearest" });
}

function draw() {
  const { documents } = batch;
  if (!documents.length) return;
  selected = documents.find(({ number, last_page }) => number === place.file && (last_page ?? 0) >= place.page);
  if (!selected) return select(documents.find(isWaiting) ?? documents[0]);
  const reviewed = documents.filter((entry) => entry.reviewed);
  queue.show(selected);
  desk.show(selected);
  desk.preload(findNext());
  verdict.show(selected, [...new Set(reviewed.map(({ label }) => label))]);
  teaching.querySelector("small").textContent = reviewed.length
    ? `It learns from the pages that you saw of ${counted(reviewed.length, "document")}. A new model needs two types.`
    : "Give some documents a type first.";
  teaching.querySelector("button").disabled = !reviewed.length;
  teaching.inert = downloads.inert = batch.isSaving; // they would miss what is not saved yet
}

const neighbour = (step) => queue.listed[queue.listed.indexOf(selected) + step] ?? selected;

/** The next that waits, or else simply the next. */
function findNext() {
  const at = queue.listed.indexOf(selected);
  return [...queue.listed.slice(at + 1), ...queue.listed.slice(0, at)].find(isWaiting) ?? neighbour(1);
}

/** Whether the request went through. If not, the person is told, and taken back to the document. */
async function succeeds(request, entry) {
  try {
    await request;
    return true;
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    if (entry) select(entry);
    toast([entry ? `Not saved: ${titleOf(entry)}. ` : "", ...worded(problem.message, typing)], { isError: true });
    return false;
  }
}

function give(label) {
  const [entry, next] = [selected, findNext()];
  const shown = desk.countSeen(entry);
  succeeds(batch.giveLabel(entry, label, shown), entry);
  select(next);
  if (shown === entry.pages.length) return;
  toast(`${titleOf(entry)} is filed. Only pages that you have seen can teach a model: ${shown} of its ${entry.pages.length}. See the rest, and give the type again.`);
}

async function recut({ add, remove }) {
  const entry = selected;
  // Of a document whose start moves, the last page is sure to stay.
  select(entry, add && remove === entry.first_page ? entry.last_page : entry.first_page);
  if (!(await succeeds(batch.changeCuts(entry, { add, remove }), entry))) return;
  const done = add ? `${remove ? "Moved the cut to" : "Cut"} before page ${add}.` : `Joined page ${remove} to the document before it.`;
  const undo = async () => (await succeeds(batch.changeCuts(entry, { add: remove, remove: add }), entry)) && select(entry);
  toast(done, { undo });
}

const KEYS = {
  ArrowLeft: () => select(neighbour(-1)),
  ArrowRight: () => select(neighbour(1)),
  Backspace: () => selected.reviewed && clear.click(),
  t: () => typed.focus(),
  c: () => desk.focusCuts(),
};
const KEYS_IN_THE_LIST = { ...KEYS, ArrowUp: KEYS.ArrowLeft, ArrowDown: KEYS.ArrowRight };

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Escape" && target === typed) typed.blur();
  if (!selected || target.closest("input, select, dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys = target.closest("#queue") ? KEYS_IN_THE_LIST : KEYS;
  const act = /^[1-9]$/.test(key) ? () => event.repeat || verdict.choose(key) : (keys[key] ?? keys[key.toLowerCase()]);
  if (!act) return;
  event.preventDefault();
  act();
});

typing.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!selected || !typed.value.trim()) return;
  give(typed.value.trim());
  typed.value = "";
  typed.blur();
});
clear.addEventListener("click", () => succeeds(batch.clearLabel(selected), selected));
batch.addEventListener("change", draw);
addEventListener("beforeunload", (event) => batch.isSaving && event.preventDefault());
// Another tab may have worked on it meanwhile.
document.addEventListener("visibilitychange", () => document.hidden || succeeds(batch.load()));
succeeds(batch.load());
