// "Same person?": choosing among a photo's faces.

import { form, renew, result } from "../operation.js";

const chosen = [...form.querySelectorAll("[data-face]")];

result.addEventListener("click", async ({ target }) => {
  const choice = target.closest(".which button");
  if (!choice || form.ariaBusy) return;
  form.elements[choice.name].value = choice.value;
  await renew({ [choice.name]: choice.value });
  document.getElementById(choice.id)?.focus({ preventScroll: true });
});

// Before the form is sent: a face's number means nothing in another photo, or after another search.
form.addEventListener("change", ({ target }) => {
  const photo = [...form.querySelectorAll("[type=file]")].indexOf(target);
  if (photo >= 0) chosen[photo].value = "";
  if (["face_confidence", "min_face"].includes(target.name)) for (const input of chosen) input.value = "";
}, true);
