// The menu of galleries. The one that it shows stays chosen on the other faces pages.

import { remember } from "./remember.js";

const menu = document.getElementById("gallery");

// A click in its form would close it, as one on any menu's item does.
menu.querySelector("form").addEventListener("click", (event) => event.stopPropagation());

// The photo on the screen stays, and is asked about again.
menu.addEventListener("click", ({ target }) => {
  const asked = new URLSearchParams(location.search);
  if (!target.matches("a") || !(asked.has("files") || asked.has("example"))) return;
  asked.set("model", target.textContent);
  target.search = asked;
});

if (menu.dataset.chosen) remember(menu.dataset.chosen);
