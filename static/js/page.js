// What every page does: buttons and forms that name an API route in their markup, pickers, menus and times.

import { agreed, leave } from "./dom.js";
import { enhanceDownloads } from "./downloads.js";
import { enhancePickers } from "./files.js";
import { attempt, clearProblem, fieldsOf, refresh } from "./forms.js";
import { json, root, send } from "./http.js";
import { forgetAll, forgetOld } from "./kept.js";
import { reword } from "./wording.js";

const ACTS_ONCE = "button:not([type=button]), [data-method], [data-once], a.button";

/** `data-then` may name fields of the answer, as in `/scenes/{id}`. */
async function act({ method, url, then }, body, onUpload) {
  const reply = await send(method, url, body, { onUpload });
  const answer = reply.status === 204 ? {} : await json(reply);
  if (reply.status === 202) return leave(`${root}/jobs/${answer.id}`);
  return leave(then?.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(answer[name])));
}

// Work may be over before a double click is, so being busy is not enough.
document.addEventListener("click", (event) => {
  const button = event.detail > 1 && event.target.closest("button, a");
  if (!button || !button.matches(ACTS_ONCE)) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.firstElementChild.contains(target)) menu.open = false;
  if (!target.matches("button[data-method]")) return;
  if (target.dataset.confirm && !(await agreed(target.dataset.confirm, target.textContent))) return;
  attempt(target, () => act(target.dataset));
});

document.addEventListener("toggle", ({ target }) => target.matches(".menu[open]") && target.lastElementChild.scrollIntoView({ block: "nearest" }), true);

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
});

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.dataset.method) {
    event.preventDefault();
    attempt(form, (onUpload) => act(form.dataset, fieldsOf(form), onUpload));
  } else if (form.id === "sign-out") {
    event.preventDefault();
    await forgetAll();
    form.submit();
  }
});

document.addEventListener("input", ({ target }) => target.form && refresh(target.form));

// An error goes with what it was about. Dropped files fire only `change`, and typing fires it only later.
const clearField = ({ target }) => target.closest(".field") && clearProblem(target.closest(".field"));
document.addEventListener("input", clearField);
document.addEventListener("change", (event) => event.target.type === "file" && clearField(event));

// A page that the browser kept whole may still be busy with having left, or show what is gone.
addEventListener("pageshow", ({ persisted }) => persisted && leave());

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
document.querySelector(".tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
for (const form of document.forms) refresh(form);
reword(document.body, document.forms.ask);
enhancePickers();
enhanceDownloads();
forgetOld();
