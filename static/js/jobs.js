// Following a job, and uploading to one in parts.

import { pause } from "./dom.js";
import { json, patiently, root, send } from "./http.js";

const API = `${root}/api/v1/jobs`;
const POLL_MS = 500;
const GROUP_FILES = 25;
const GROUP_BYTES = 8 * 2 ** 20;

/** The job at `url`, once it has ended. One that is gone counts as `deleted`. */
export async function finished(url, onProgress = () => {}) {
  for (;; await pause(POLL_MS)) {
    const job = await send("GET", url).then(json, (problem) => {
      if (problem.status === 404) return { state: "deleted" };
      if (problem.status === 401) throw problem;
      return null; // the server may be restarting, and the job outlives that
    });
    if (job && !["queued", "running"].includes(job.state)) return job;
    if (job) onProgress(job);
  }
}

/** Keeps a job's card fresh until it ends. Its button is never replaced, so no press is lost. */
export async function follow(card) {
  const [heading, bar, left] = ["h2", "progress", "[data-left]"].map((selector) => card.querySelector(selector));
  const job = await finished(card.dataset.job, ({ state, progress }) => {
    const step = `${progress?.step ?? (state === "queued" ? "Waiting its turn" : "Starting")}…`;
    if (heading.textContent !== step) heading.textContent = step;
    if (progress?.share) bar.value = progress.share;
    else bar.removeAttribute("value");
    left.textContent = progress?.seconds_left ? `This step ends ${fromNow(progress.seconds_left)}.` : "";
  });
  if (job.state === "deleted") {
    heading.textContent = "This job was deleted";
    card.replaceChildren(heading);
  }
  return job;
}

function fromNow(seconds) {
  const [unit, length] = Object.entries({ hour: 3600, minute: 60, second: 1 }).find(([, length]) => seconds >= 2 * length) ?? ["second", 1];
  return new Intl.RelativeTimeFormat("en").format(Math.round(seconds / length), unit);
}

/** Sends a form's files a few at a time. Choosing the same files again goes on with an upload that was cut off. */
export async function submitInParts(operation, data, onUpload) {
  const files = data.getAll("file");
  const key = `upload ${digest(JSON.stringify([operation, ...[...data].filter(([name]) => name !== "password").map(([name, v]) => [name, v.name ?? v, v.size, v.lastModified])]))}`;
  data.delete("file");
  let job = await reopened(localStorage.getItem(key));
  job ??= { id: (await json(await send("POST", `${API}/open/${operation}`, data))).id, files: [] };
  localStorage.setItem(key, job.id);

  const arrived = new Set(job.files);
  const namesakes = Map.groupBy(files, ({ name }) => name);
  const waiting = files.filter(({ name }) => !arrived.has(name) || namesakes.get(name).length > 1);
  while (waiting.length) {
    const before = files.length - waiting.length;
    const group = new FormData();
    for (let count = 0, bytes = 0; waiting.length && count < GROUP_FILES && bytes < GROUP_BYTES; count++) {
      bytes += waiting[0].size;
      group.append("file", waiting.shift());
    }
    const count = files.length - waiting.length - before;
    await patiently(() => send("POST", `${API}/${job.id}/files`, group, { onUpload: (share) => onUpload((before + share * count) / files.length) }));
  }
  await send("POST", `${API}/${job.id}/start`);
  localStorage.removeItem(key);
  return `${root}/jobs/${job.id}`;
}

async function reopened(id) {
  const job = id && (await send("GET", `${API}/${id}`).then(json, () => null));
  return job?.state === "open" ? { id, ...(await json(await send("GET", `${API}/${id}/files`))) } : null;
}

function digest(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) % 281474976710597;
  return sum;
}
