// "Who is here?": links each face to its mark on the photo, and enrols it from the photo on the screen.

import { toast } from "../dom.js";
import { attempt } from "../forms.js";
import { form, renew, result, shownData } from "../operation.js";
import { enrol, showRemarks, suggestNames } from "./enrolled.js";
import { remember } from "./remember.js";

const FINDING = ["file", "face_confidence", "min_face"];

/** With nobody enrolled, faces are only found, and this option has no meaning. */
function offerStrictness() {
  const { model, stranger_rate: rate } = form.elements;
  rate.disabled = rate.closest(".field").hidden = model.type === "hidden" && !model.value;
}

async function enrolFace(naming, onUpload) {
  const { gallery, at } = naming.dataset;
  const data = new FormData(naming);
  for (const [name, value] of shownData()) if (FINDING.includes(name)) data.append(name, value);
  data.append("name", gallery);
  data.append("at", at);
  const enrolment = await enrol(data, { onUpload });
  if (!enrolment) return naming.reset();
  remember(gallery);
  form.elements.model.value = gallery;
  offerStrictness();
  await renew({ model: gallery });
  showRemarks(enrolment);
  toast(`${data.get("person")} is enrolled in the gallery “${gallery}”.`);
}

function highlight(number) {
  for (const part of result.querySelectorAll("[data-face]")) part.classList.toggle("pointed", part.dataset.face === number);
}

result.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(event.target, (onUpload) => enrolFace(event.target, onUpload));
});

for (const type of ["pointerover", "focusin"]) result.addEventListener(type, ({ target }) => highlight(target.closest("[data-face]")?.dataset.face));

result.addEventListener("click", ({ target }) => {
  const mark = target.closest("g[data-face]");
  const card = mark && result.querySelector(`li[data-face="${mark.dataset.face}"]`);
  card?.scrollIntoView({ block: "nearest" });
  card?.querySelector("a, input")?.focus();
});

result.addEventListener("shown", () => {
  const naming = result.querySelector("[data-gallery]");
  if (naming) suggestNames(naming.dataset.gallery);
});

offerStrictness();
