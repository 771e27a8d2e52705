// Sends an operation's form without leaving the page, so that the chosen files stay chosen.

import { offerCurl } from "./curl.js";
import { enhancePickers, fieldsOf } from "./files.js";
import { attempt, download, send } from "./http.js";

const form = document.getElementById("ask");
const result = document.getElementById("result");
let latest = 0;

async function show(data, onUpload) {
  const number = ++latest;
  result.ariaBusy = "true";
  try {
    const reply = await send("POST", location.pathname, data, { onUpload });
    const page = new DOMParser().parseFromString(await reply.response.text(), "text/html");
    if (number !== latest) return;
    result.replaceChildren(...page.getElementById("result").childNodes);
    result.dispatchEvent(new Event("shown"));
    if (result.getBoundingClientRect().top > innerHeight / 2) result.scrollIntoView({ behavior: "smooth" });
  } finally {
    if (number === latest) result.ariaBusy = null;
  }
}

enhancePickers(form);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = fieldsOf(form);
  if (event.submitter?.name !== "output") return attempt(form, (onUpload) => show(data, onUpload));
  data.append("output", event.submitter.value);
  attempt(form, (onUpload) => download(form.dataset.api, data, { onUpload }));
});

result.addEventListener("click", ({ target }) => {
  if (target.matches("[data-curl]")) offerCurl(target, form.dataset.api, fieldsOf(form));
});
