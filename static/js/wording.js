// The server's messages name options as programs write them. A page names its own controls instead.

import { element } from "./dom.js";

const FOR_PROGRAMS = /`(fourlens |--|Prefer)|curl/;

/** The title of the control for `name`, or for `name=value`, if there is one on the screen. */
function titleOf(code, form) {
  const [name, value] = code.split("=");
  const control = [...(form?.elements ?? [])].find((one) => one.name === name && one.type !== "hidden");
  const listed = JSON.parse(document.querySelector("[data-titles]")?.dataset.titles ?? "{}");
  const label = control?.closest("fieldset")?.querySelector("legend") ?? control?.labels?.[0];
  const title = label?.textContent.trim() ?? control?.ariaLabel ?? (Object.hasOwn(listed, name) && listed[name]);
  const choice = [...(control?.options ?? [])].find((option) => option.value === value)?.text ?? value;
  return title && (choice ? `“${title}: ${choice}”` : `“${title}”`);
}

/** A message as nodes, without the advice that is only for a terminal. */
export function worded(message, form) {
  const sentences = message.split(/(?<=\.) (?=[A-Z`])/).filter((sentence, i) => !i || !FOR_PROGRAMS.test(sentence));
  return sentences.join(" ").split("`").map((text, i) => (i % 2 ? titleOf(text, form) || element("code", {}, text) : text));
}

/** The same for the notes and errors that the server drew. */
export function reword(part, form) {
  for (const code of part.querySelectorAll(":is(.note, .error) > code")) {
    const title = titleOf(code.textContent, form);
    if (title) code.replaceWith(title);
  }
}
