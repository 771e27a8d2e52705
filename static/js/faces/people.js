// A gallery's people: adding one, and changing a name where it stands.

import { counted, leave, toast } from "../dom.js";
import { setFiles } from "../files.js";
import { attempt, fieldsOf } from "../forms.js";
import { closeCamera } from "./camera.js";
import { enrol, rename, showRemarks, suggestNames, tidy } from "./enrolled.js";
import { remember } from "./remember.js";
import { redraw } from "./redraw.js";

const page = document.getElementById("people");
const { gallery, wall } = page.dataset;

async function add(form, onUpload) {
  const person = tidy(form.elements.person.value);
  const enrolment = await enrol(fieldsOf(form), { onUpload });
  if (!enrolment) return;
  remember(gallery);
  closeCamera();
  setFiles(form.elements.file, [], { quietly: true });
  form.reset();
  showRemarks(enrolment);
  toast(`Enrolled ${counted(enrolment.enrolled, "photo")} of ${person}.`);
  await redraw();
  scrollTo({ top: 0, behavior: "smooth" });
}

async function changeName(form) {
  const person = tidy(form.elements.person.value);
  const isDone = await rename(gallery, form.dataset.name, person);
  if (isDone && form.closest(".person")) await leave(`${wall}&${new URLSearchParams({ person })}`);
  await redraw();
  form.reset();
}

page.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  await attempt(form, (onUpload) => (form.id === "enrol" ? add(form, onUpload) : changeName(form)));
  suggestNames(gallery);
});

suggestNames(gallery);
