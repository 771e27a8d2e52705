// The review queue of a sorted batch, worked by keyboard.

import { attempt, element, json, send } from "./http.js";

const REASONS = {
  unsure: "The model is not sure of its type.",
  unfamiliar: "It is unlike what the model was taught, and may be of a new type.",
  photograph: "It looks like a photograph, not a page.",
  blank: "It seems to be blank.",
  separator: "It seems to be only a separator sheet.",
  unreadable: "It could not be read.",
  mixed: "Its pages seem to be of different types.",
  split: "It may have been cut wrongly: it is not clear where it begins or ends.",
};

const { url } = document.getElementById("review").dataset;
const form = document.getElementById("verdict");
const [left, current, reason, choices, page, list] = ["left", "current", "reason", "choices", "page", "documents"].map((id) => document.getElementById(id));
const { documents } = await json(await send("GET", url));
const percent = (share) => `${Math.round(100 * share)}%`;
const waits = (entry) => !entry.label && !entry.error;

// What needs a person comes first.
const queue = documents.map((entry, number) => ({ ...entry, url: `${url}/${number}` })).sort((a, b) => waits(b) - waits(a));
let at = 0;

function caption({ label, reviewed, error, candidates: [best] }) {
  if (error) return "unreadable";
  if (reviewed) return `${label} ✓`;
  return best ? `${best.label}${label ? "" : "?"} ${percent(best.score)}` : "blank";
}

function select(index) {
  queue[at].button.ariaPressed = "false";
  at = Math.max(Math.min(index, queue.length - 1), 0);
  const entry = queue[at];
  const count = queue.filter(waits).length;
  entry.button.ariaPressed = "true";
  left.textContent = count ? `${count} to review` : "Nothing left to review";
  current.textContent = entry.error ?? entry.file + (entry.whole ? "" : `, pages ${entry.first_page} to ${entry.last_page}`);
  reason.textContent = REASONS[entry.review] ?? "";
  page.hidden = Boolean(entry.error);
  if (!entry.error) page.src = `${entry.url}/page`;
  choices.replaceChildren(
    ...entry.candidates.map(({ label, score }, i) =>
      element("button", { type: "button", onclick: () => give(label) }, element("kbd", {}, i + 1), ` ${label}, ${percent(score)}`),
    ),
  );
}

function give(label) {
  const entry = queue[at];
  const earlier = entry.label;
  // The queue moves on at once, so that a fast typist's next key is for the next document.
  entry.label = label;
  select([...queue.slice(at), ...queue].some(waits) ? queue.indexOf([...queue.slice(at), ...queue].find(waits)) : at + 1);
  attempt(form, async () => {
    await send("PUT", entry.url, new URLSearchParams({ label })).catch((problem) => {
      entry.label = earlier;
      select(queue.indexOf(entry));
      throw problem;
    });
    entry.reviewed = true;
    entry.button.classList.remove("doubtful");
    entry.button.lastChild.textContent = caption(entry);
  });
}

queue.forEach((entry, index) => {
  const picture = entry.error ? [] : [element("img", { loading: "lazy", alt: entry.file, src: `${entry.url}/page?side=220` })];
  const properties = { type: "button", className: waits(entry) ? "doubtful" : "", onclick: () => select(index) };
  entry.button = element("button", properties, ...picture, element("span", {}, caption(entry)));
  list.append(element("li", {}, entry.button));
});
select(0);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  give(form.elements.label.value);
  form.elements.label.value = "";
  form.elements.label.blur();
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
  const keys = { ArrowRight: () => select(at + 1), ArrowLeft: () => select(at - 1), t: () => form.elements.label.focus() };
  const choice = /^[1-5]$/.test(event.key) && choices.children[event.key - 1];
  if (!choice && !keys[event.key]) return;
  event.preventDefault();
  choice ? choice.click() : keys[event.key]();
});
