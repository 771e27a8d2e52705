// A gallery's people: suggesting their names, enrolling, and renaming.

import { agreed, counted, element } from "../dom.js";
import { json, root, send } from "../http.js";
import { worded } from "../wording.js";

const API = `${root}/api/v1/faces`;
const suggestions = document.body.appendChild(element("datalist", { id: "names" }));
const addressOf = (gallery) => `${API}/galleries/${encodeURIComponent(gallery)}`;

/** As the server stores a name. */
export const tidy = (name) => name.trim().replace(/\s+/g, " ").normalize();

export function formData(fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.append(name, value);
  return data;
}

/** The number of photos of each name, as of now: another tab may have added some. */
export async function peopleOf(gallery) {
  const { galleries } = await json(await send("GET", `${API}/galleries`));
  const { people } = galleries.includes(gallery) ? await json(await send("GET", addressOf(gallery))) : { people: [] };
  suggestions.replaceChildren(...people.map(({ name }) => element("option", { value: name })));
  return new Map(people.map(({ name, photos }) => [name, photos.length]));
}

/** Where this fails, the names are only not suggested. */
export const suggestNames = (gallery) => peopleOf(gallery).catch(() => {});

export const enrol = async (data, onUpload) => json(await send("POST", `${API}/enrol`, data, { onUpload }));

export const renameUnasked = (gallery, name, person) => send("PUT", `${addressOf(gallery)}/people`, formData({ name, person }));

/** Says whether it was done. A name that is in use merges two people, so that asks first. */
export async function rename(gallery, name, person) {
  if (name === person) return false;
  const people = await peopleOf(gallery);
  const photosOf = (one) => counted(people.get(one) ?? 0, "enrolled photo");
  const question = `Merge ${name} (${photosOf(name)}) into ${person} (${photosOf(person)})? The name ${name} goes, also from albums. This cannot be undone.`;
  if (people.has(person) && !(await agreed(question, "Merge"))) return false;
  await renameUnasked(gallery, name, person);
  return true;
}

/** What an enrolment left out, what it took from another person, and what looks wrong. They stay until the next. */
export function showRemarks({ skipped, changes, warnings }) {
  const lines = [...skipped, ...changes.filter((line) => line.startsWith("Moved")), ...warnings];
  document.getElementById("remarks").replaceChildren(...lines.map((line) => element("p", { className: "note" }, ...worded(line))));
}
