// A gallery's people: suggesting their names, enrolling, and renaming.

import { agreed, counted, element, toast } from "../dom.js";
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

/** Posts what enrols faces as `person`, and asks before any is taken from someone else. Gives the reply, or null for a no. */
export async function sendAsking(url, data, person, onUpload) {
  const post = (move) => send("POST", `${url}?move=${move}`, data, { onUpload });
  try {
    return await post(false);
  } catch (problem) {
    if (problem.field !== "move") throw problem;
    return (await agreed(`${problem.message} Enrol as ${person} instead?`, "Move")) ? post(true) : null;
  }
}

/** The enrolment's report, or null if the person thought better of it. */
export async function enrol(data, { onUpload, url = `${API}/enrol` }) {
  const reply = await sendAsking(url, data, tidy(data.get("person")), onUpload);
  return reply && json(reply);
}

export const renameUnasked = (gallery, name, person) => send("PUT", `${addressOf(gallery)}/people`, formData({ name, person }));

/** Says whether it was done. A name that is in use merges two people, so that asks first. */
export async function rename(gallery, name, person) {
  if (name === person) return false;
  const people = await peopleOf(gallery);
  if (!people.has(name)) {
    toast(`${name} has been renamed or erased since this page was opened.`);
    return false;
  }
  const photosOf = (one) => counted(people.get(one) ?? 0, "enrolled photo");
  const question = `Merge ${name} (${photosOf(name)}) into ${person} (${photosOf(person)})? The name ${name} goes, also from albums. This cannot be undone.`;
  if (people.has(person) && !(await agreed(question, "Merge"))) return false;
  await renameUnasked(gallery, name, person);
  return true;
}

/** What an enrolment left out, and what looks wrong. They stay until the next. */
export function showRemarks({ skipped, warnings }) {
  const lines = [...skipped, ...warnings];
  document.getElementById("remarks").replaceChildren(...lines.map((line) => element("p", { className: "note" }, ...worded(line))));
}
