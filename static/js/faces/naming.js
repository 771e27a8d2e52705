// "This is…" beside a face enrols it, from the photo that is still in the form.

import { attempt, root, send } from "./http.js";

const ask = document.getElementById("ask");

document.getElementById("result").addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.at) return;
  event.preventDefault();
  const data = new FormData(form);
  const { gallery, at } = form.dataset;
  data.append("name", gallery);
  data.append("at", at);
  for (const file of ask.elements.file.files) data.append("file", file);
  attempt(form, async (onUpload) => {
    await send("POST", `${root}/api/v1/faces/enrol`, data, { onUpload });
    // The page that only finds faces has no choice of gallery, and now there is one.
    if (!ask.elements.model) ask.insertAdjacentHTML("beforeend", '<input type="hidden" name="model">');
    ask.elements.model.value = gallery;
    ask.dataset.api = `${root}/api/v1/faces/identify`;
    ask.requestSubmit();
  });
});
