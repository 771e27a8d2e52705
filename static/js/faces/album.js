// A finished album: naming its groups, merging them, and taking faces out.

import { agreed, counted, leave, toast } from "../dom.js";
import { attempt } from "../forms.js";
import { send } from "../http.js";
import { enrol, formData, peopleOf, rename, renameUnasked, sendAsking, showRemarks, suggestNames, tidy } from "./enrolled.js";
import { remember } from "./remember.js";
import { redraw } from "./redraw.js";

const album = document.getElementById("album");
const lightbox = document.getElementById("lightbox");
const { api, gallery } = album.dataset;
const ticked = () => [...album.querySelectorAll("[type=checkbox]:checked")];
const listed = new Intl.ListFormat("en-GB");

function showSelection() {
  const bar = album.querySelector(".selection");
  if (!bar) return;
  const count = ticked().length;
  const merge = bar.querySelector("#merge");
  bar.hidden = !count;
  bar.firstElementChild.textContent = merge && count === 1 ? "Tick another of this person" : `${count} selected`;
  if (merge) merge.disabled = count < 2;
}

function clearSelection() {
  for (const box of ticked()) box.checked = false;
  showSelection();
}

async function showEdit() {
  await redraw();
  showSelection();
  suggestNames(gallery);
}

async function enrolGroup({ group, faces }, person) {
  const known = (await peopleOf(gallery)).get(person);
  const question = `${person} has ${counted(known ?? 0, "enrolled photo")} already. Merge this group of ${counted(Number(faces), "face")} into that person?`;
  if (known && !(await agreed(question, "Merge"))) return;
  const enrolment = await enrol(formData({ person, name: gallery }), { url: `${api}/${group}` });
  if (!enrolment) return;
  remember(gallery);
  showRemarks(enrolment);
  toast(`Enrolled ${counted(enrolment.enrolled, "photo")} of ${person} in the gallery “${gallery}”.`);
}

/** It is drawn again after a no as well, since another tab's change may have been the reason to ask. */
async function name(form) {
  const person = tidy(form.elements.person.value);
  await (form.dataset.name ? rename(gallery, form.dataset.name, person) : enrolGroup(form.dataset, person));
  await showEdit();
  form.reset();
}

function mergeQuestion(staying, leaving) {
  const all = [staying, ...leaving];
  const faces = counted(all.reduce((sum, one) => sum + Number(one.faces), 0), "face");
  const lost = leaving.map((one) => one.name).filter(Boolean);
  if (!staying.name) return `Merge these ${all.length} groups into one person, with ${faces}?`;
  const losses = lost.length ? ` ${listed.format(lost)} will be ${staying.name} in all of ${gallery}, which cannot be undone.` : "";
  return `Merge these ${all.length} into ${staying.name}, with ${faces}? They are enrolled under that name.${losses}`;
}

/** The largest that has a name stays. */
async function merge() {
  const chosen = ticked().map((box) => box.closest("li").querySelector("form").dataset).sort((a, b) => b.faces - a.faces);
  const staying = chosen.find((one) => one.name) ?? chosen[0];
  const leaving = chosen.filter((one) => one !== staying);
  if (!(await agreed(mergeQuestion(staying, leaving), "Merge"))) return;
  try {
    for (const one of leaving) {
      if (one.name) await renameUnasked(gallery, one.name, staying.name);
      else if (!(await sendAsking(`${api}/${one.group}/merge`, formData({ into: staying.group }), staying.name))) return;
    }
    toast("Merged.");
  } finally {
    const address = new URL(location);
    address.searchParams.delete("merge");
    history.replaceState(null, "", address);
    clearSelection();
    await showEdit();
  }
}

async function takeOut(button) {
  const faces = ticked().map((box) => box.value);
  const person = album.querySelector(".person form")?.dataset;
  const unenrolling = person?.name ? ` Any that are enrolled as ${person.name} are erased from the gallery.` : "";
  const question = `Take ${counted(faces.length, "face")} out, into a new group on the wall?${unenrolling}`;
  if (person && !(await agreed(question, "Take out"))) return;
  await send("POST", api, formData({ faces }));
  if (!person || faces.length === Number(button.dataset.faces)) await leave(button.dataset.wall);
  toast(`Moved ${counted(faces.length, "face")} to a new group.`);
  await showEdit();
}

function enlarge(link) {
  const photo = Object.assign(new Image(), { src: link.href, alt: link.querySelector("img")?.alt ?? link.textContent });
  lightbox.querySelector("img").replaceWith(photo);
  lightbox.showModal();
}

album.addEventListener("submit", (event) => {
  if (!event.target.matches(".naming")) return;
  event.preventDefault();
  attempt(event.target, () => name(event.target));
});

album.addEventListener("click", (event) => {
  const { target } = event;
  const link = target.closest("[data-enlarge]");
  if (target.id === "merge") attempt(target, merge);
  if (target.id === "take-out") attempt(target, () => takeOut(target));
  if (target.id === "clear") clearSelection();
  if (target === lightbox) lightbox.close();
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  enlarge(link);
});

album.addEventListener("change", showSelection);
showSelection();
suggestNames(gallery);
