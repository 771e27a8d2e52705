// "Same person?": choosing among a photo's faces.

import { form, renew, result } from "../operation.js";

const chosen = [...form.querySelectorAll("[data-face]")];
let choosing = Promise.resolve();

async function choose({ id, name, value }) {
  if (form.ariaBusy) return; // with another photo
  form.elements[name].value = value;
  await renew({ [name]: value });
  document.getElementById(id)?.focus({ preventScroll: true });
}

// A choice that comes while the last is still compared waits for it.
result.addEventListener("click", ({ target }) => {
  const choice = target.closest(".which button");
  if (choice) choosing = choosing.then(() => choose(choice));
});

// Before the form is sent: a face's number means nothing in another photo, or after another search.
form.addEventListener("change", ({ target }) => {
  const photo = [...form.querySelectorAll("[type=file]")].indexOf(target);
  if (photo >= 0) chosen[photo].value = "";
  if (["face_confidence", "min_face"].includes(target.name)) for (const input of chosen) input.value = "";
}, true);
