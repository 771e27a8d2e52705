// Draws `#shown` again after an edit.

import { Problem, part, send } from "../http.js";

let latest = 0;

/** A card whose `data-state` is unchanged stays itself, with what is typed or ticked in it. */
export async function redraw() {
  const turn = ++latest;
  const fresh = await part(await send("GET", location.href), "shown");
  if (!fresh) throw new Problem({ detail: "It was saved, but the page could not be drawn again. Reload it." });
  if (turn !== latest) return;
  const focused = document.activeElement;
  for (const card of fresh.querySelectorAll("[data-state]")) {
    const old = document.getElementById(card.id);
    if (old?.dataset.state === card.dataset.state) card.replaceWith(old);
  }
  document.getElementById("shown").replaceChildren(...fresh.childNodes);
  const successor = focused.isConnected ? focused : document.getElementById(focused.form?.id)?.elements.person;
  successor?.focus({ preventScroll: true });
}
