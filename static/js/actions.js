// Buttons and forms that name an API route in their markup.

import { offerCurl } from "./curl.js";
import { enhancePickers, fieldsOf } from "./files.js";
import { attempt, json, root, send } from "./http.js";

async function act(source, body, onUpload) {
  const reply = await send(source.dataset.method, source.dataset.url, body, { onUpload });
  const answer = reply.status === 204 ? {} : await json(reply);
  if (reply.status === 202) location.assign(`${root}/jobs/${answer.id}`);
  else if (source.dataset.then) location.assign(source.dataset.then.replace("{id}", answer.id));
  else if (source.closest("[data-stay]")) source.replaceWith(`Enrolled as ${body.get("person")}.`);
  else location.reload();
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.curl) offerCurl(target, target.dataset.curl);
  if (!target.matches("button[data-method]")) return;
  if (target.dataset.confirm && !confirm(target.dataset.confirm)) return;
  act(target).catch((problem) => (document.getElementById("alert").textContent = problem.message));
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.method) return;
  event.preventDefault();
  attempt(form, (onUpload) => act(form, fieldsOf(form), onUpload));
});

document.querySelectorAll("form:has(.drop)").forEach(enhancePickers);
