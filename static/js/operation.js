// Sends an operation's form without leaving the page, so that the chosen files stay chosen.

import { offerCurl } from "./curl.js";
import { fieldsOf, setFiles } from "./files.js";
import { attempt, download, part, send } from "./http.js";
import { follow, submitInParts } from "./jobs.js";

const form = document.getElementById("ask");
const result = document.getElementById("result");
let latest = 0;

async function show(data, onUpload) {
  const number = ++latest;
  result.ariaBusy = "true";
  try {
    if (form.dataset.outputs) data.append("output", form.dataset.outputs);
    const reply = form.dataset.job
      ? await send("GET", await submitInParts(form.dataset.job, data, onUpload))
      : await send("POST", location.pathname, data, { onUpload });
    const fresh = await part(reply, "result");
    if (number !== latest) return;
    result.replaceChildren(...fresh.childNodes);
    result.dispatchEvent(new Event("shown"));
    if (result.getBoundingClientRect().top > innerHeight / 2) result.scrollIntoView({ behavior: "smooth" });
    follow(result);
  } finally {
    if (number === latest) result.ariaBusy = null;
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = fieldsOf(form);
  if (event.submitter?.name !== "output") return attempt(form, (onUpload) => show(data, onUpload));
  data.append("output", event.submitter.value);
  attempt(form, (onUpload) => download(form.dataset.api, data, { onUpload }));
});

form.addEventListener("change", () => {
  if ("live" in form.dataset && latest && form.checkValidity()) form.requestSubmit();
});

form.querySelector("[data-example]")?.addEventListener("click", async (event) => {
  event.preventDefault();
  const { response } = await send("GET", event.target.href);
  setFiles(form.elements.file, [new File([response], event.target.href.split("/").pop())]);
  form.requestSubmit();
});

// Here the form's own request is more use than a job's address.
result.addEventListener("click", (event) => {
  if (!event.target.matches("[data-curl]")) return;
  event.stopPropagation();
  offerCurl(event.target, form.dataset.api, fieldsOf(form), Boolean(form.dataset.job));
});
