// The form that teaches types: a card for each, which is added by hand, ready-made or from a folder.

import { counted, element, toast } from "../dom.js";
import { filesOf, pathOf, setFiles } from "../files.js";
import { takeDescription, typesIn, withoutClutter } from "./folders.js";
import { TypeCard } from "./type-card.js";

const [form, modelName, list, known, examples, folders] = ["ask", "name", "cards", "known", "examples", "file"].map((id) => document.getElementById(id));
const models = new Map(Object.entries(JSON.parse(document.getElementById("types").dataset.models)));
const readyMade = [...document.querySelectorAll("#ready-made button")];
const cards = new Set();

// Two names are one type if they differ only in letter case, or in what joins their words.
const plain = (name) => name.toLowerCase().replace(/[\s_-]+/g, " ");
const areAlike = (one, other) => plain(one) === plain(other);
const cardNamed = (name) => [...cards].find((card) => areAlike(card.name, name));
const modelTypes = () => models.get(modelName.value.trim()) ?? [];

/** The card of that name, which is added if need be. */
function cardFor(name) {
  const existing = name && cardNamed(name);
  if (existing) return existing;
  const card = new TypeCard(name);
  card.row.querySelector("[data-remove]").onclick = () => remove(card);
  add(card);
  return card;
}

function add(card) {
  cards.add(card);
  list.append(card.row);
}

function remove(card) {
  cards.delete(card);
  card.row.remove();
  update();
  const files = card.files.length ? `, with its ${counted(card.files.length, "file")}` : "";
  if (card.line || files) toast(`Removed ${card.name || "a type"} from the list${files}.`, { undo: () => [add(card), update()] });
}

function addReadyMade({ value, title }) {
  cardFor(value).line = title;
}

/** A zip stays where it is, since only the server can open it. */
async function takeFolders() {
  const picked = withoutClutter(filesOf(folders));
  const isZip = (file) => /^[^/]+\.zip$/i.test(pathOf(file));
  setFiles(folders, picked.filter(isZip), { quietly: true });
  for (const [name, files] of typesIn(picked.filter((file) => !isZip(file)))) {
    const [line, pages] = await takeDescription(files);
    const card = cardFor(name);
    card.addFiles(pages);
    if (line) card.line = line;
  }
  update();
}

function faultOf(card, isKnown) {
  if (/[:：/\\]|^\./.test(card.name)) return "Give a name with no colon or slash, and no dot at its start.";
  if (card.name && cardNamed(card.name) !== card) return "Another type has this name.";
  return card.line || card.files.length || isKnown ? "" : "Give this type a line that says what it is, or an example.";
}

/** A type that the model has keeps its spelling, or it would become a second one. */
const knownSpelling = (card) => modelTypes().find((type) => areAlike(type, card.name));

function update() {
  for (const card of cards) {
    card.describeAs(knownSpelling(card) ?? card.name);
    card.nameInput.setCustomValidity(faultOf(card, Boolean(knownSpelling(card))));
  }
  for (const button of readyMade) button.ariaPressed = String(Boolean(cardNamed(button.value)?.line));
}

function showModelTypes() {
  const choose = (type) => [cardFor(type).nameInput.focus(), update()];
  known.hidden = !modelTypes().length;
  known.querySelector(".chips").replaceChildren(...modelTypes().map((type) => element("button", { type: "button", onclick: () => choose(type) }, type)));
}

/** Those that the address names: ready-made ones, or those of a training that is tried again. */
function addAskedTypes() {
  const asked = new URLSearchParams(location.search);
  readyMade.filter(({ value }) => asked.getAll("everyday").includes(value)).forEach(addReadyMade);
  for (const described of asked.getAll("describe")) {
    const [name, ...line] = described.split(":");
    cardFor(name).line = line.join(":").trim();
  }
}

for (const button of readyMade) {
  button.addEventListener("click", () => {
    if (cardNamed(button.value)?.line) return remove(cardNamed(button.value));
    addReadyMade(button);
    update();
  });
}
document.getElementById("add-type").addEventListener("click", () => [cardFor("").nameInput.focus(), update()]);
modelName.addEventListener("input", showModelTypes);
folders.addEventListener("change", takeFolders);
for (const kind of ["input", "change"]) form.addEventListener(kind, update);
// Before the form is read, which its own listener does.
document.addEventListener("submit", () => setFiles(examples, [...cards].flatMap((card) => card.examplesIn(knownSpelling(card) ?? card.name)), { quietly: true }), true);

addAskedTypes();
showModelTypes();
update();
