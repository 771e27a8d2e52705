// The labeller: a scene with its map, beside one of three panes. The page's address names the pane.

import { find, store } from "./bench.js";
import "./doubts.js";
import "./priors.js";
import { refreshReport, showReport } from "./reports.js";
import { hasSample, resumeSample } from "./sample.js";
import { showBare, showFramed } from "./scene-view.js";
import "./tools.js";
import "./transfers.js";

const choices = [...document.getElementsByName("pane")];

function showPane() {
  const choice = choices.find(({ value }) => `#${value}` === location.hash) ?? choices[0];
  const pane = choice.value;
  const isAnswering = pane === "areas" && hasSample;
  choice.checked = true;
  for (const part of document.querySelectorAll("[data-pane]")) part.hidden = part.dataset.pane !== pane;
  showReport(pane === "classes" ? null : pane);
  showBare(isAnswering);
  if (isAnswering) resumeSample();
  else showFramed(null);
}

find(".panes").addEventListener("change", ({ target }) => (location.hash = target.value));
addEventListener("hashchange", showPane);
addEventListener("focus", () => store.catchUp());
addEventListener("online", () => store.catchUp());
addEventListener("beforeunload", (event) => store.unsaved && event.preventDefault());

await store.sync().catch(() => {}); // the status line says so, and it is tried again
store.addEventListener("saved", refreshReport);
showPane();
