// The accuracy or the areas, as the server draws them: in brief in the panel, and in full under the scene.

import { element } from "../dom.js";
import { part, send } from "../http.js";
import { coalesced, find } from "./bench.js";

const PLACES = ["in-brief", "in-full"];
let wanted = null;

/** With no `name`, none. */
export function showReport(name) {
  wanted = name;
  for (const id of PLACES) find(`#${id}`).replaceChildren();
  refreshReport();
}

export const refreshReport = coalesced(async () => {
  const name = wanted;
  if (!name) return;
  const brief = find("#in-brief");
  brief.ariaBusy = "true";
  const failed = ({ message }) => [element("div", {}, element("p", { className: "error" }, message)), element("div")];
  const fresh = await send("GET", `${location.pathname}/${name}`).then((reply) => Promise.all(PLACES.map((id) => part(reply, id))), failed);
  brief.ariaBusy = null;
  if (name === wanted) PLACES.forEach((id, i) => find(`#${id}`).replaceChildren(...fresh[i].childNodes));
});
