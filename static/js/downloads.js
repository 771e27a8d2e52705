// A result's downloads. They are made from the inputs of the result, and never from the form as it is now.

import { curl } from "./curl.js";
import { element, toast } from "./dom.js";
import { attempt } from "./forms.js";
import { Problem, send } from "./http.js";
import { finished } from "./jobs.js";

const BLOB_LIFE_MS = 60_000;
let inputs = () => ({ data: new FormData() });

/** `supply` gives `{ data, isExample }`, or a promise of it. Without one, the address alone says what to make. */
export function supplyInputs(supply) {
  inputs = supply;
}

async function requestOf(offer) {
  if (offer.href) return { url: offer.href, name: offer.download };
  const { data, isExample } = await inputs();
  data.set("output", offer.value);
  return { url: offer.formAction, name: offer.dataset.download, data, isExample };
}

/** The output itself, by way of a job if it takes long. */
async function make({ url, data }, onUpload) {
  const reply = await send("POST", url, data, { onUpload }).catch((problem) => {
    if (problem.type !== "urn:fourlens:too-long") throw problem;
    return send("POST", url, data, { onUpload, headers: { Prefer: "respond-async" } });
  });
  if (reply.status !== 202) return reply.response;
  const job = reply.getResponseHeader("Location");
  const { state, error } = await finished(job);
  if (state !== "done") throw new Problem(error ?? { detail: "Its job was cancelled." });
  return (await send("GET", `${job}/results/${data.get("output")}`)).response;
}

async function download(offer, onUpload) {
  const request = await requestOf(offer);
  const link = element("a", { href: URL.createObjectURL(await make(request, onUpload)), download: request.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), BLOB_LIFE_MS);
}

/** Shown as well as copied, since a page served without TLS may not use the clipboard. */
async function showCurl(bar) {
  const command = curl(await requestOf(bar.querySelector(".primary")));
  const shown = bar.querySelector("pre") ?? bar.appendChild(element("pre"));
  shown.textContent = command;
  getSelection().selectAllChildren(shown);
  shown.scrollIntoView({ block: "nearest" });
  navigator.clipboard?.writeText(command).then(() => toast("Copied."), () => {}); // or else it is selected
}

export function enhanceDownloads() {
  document.addEventListener("click", (event) => {
    const { target } = event;
    const bar = target.closest(".bar");
    if (!bar || event.defaultPrevented) return;
    if (target.matches("[data-curl]")) attempt(bar, () => showCurl(bar));
    if (!target.matches("[data-download]")) return;
    event.preventDefault();
    attempt(bar, (onUpload) => download(target, onUpload));
  });
}
