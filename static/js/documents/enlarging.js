// A click on a page shows it as wide as it can be read.

import { element } from "../dom.js";

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-enlarge]");
  if (!button) return;
  const { src, alt } = button.querySelector("img");
  const dialog = element(
    "dialog",
    { className: "enlarged", ariaLabel: alt, onclick: () => dialog.close(), onclose: () => dialog.remove() },
    element("button", { type: "button" }, "Close"),
    element("img", { src: button.dataset.enlarge || src, alt }),
  );
  document.body.append(dialog);
  dialog.showModal();
});
