// Following a job, and uploading to one in parts.

import { Problem, json, part, pause, root, send } from "./http.js";

const API = `${root}/api/v1/jobs`;
const GROUP_FILES = 25;
const GROUP_BYTES = 8 * 2 ** 20;

/** Keeps a job's progress fresh in `result`, until its answer is there. */
export async function follow(result) {
  for (let card; (card = result.querySelector("[data-follow]")); ) {
    await pause(500);
    // The server may be restarting, and the job outlives that.
    const fresh = await send("GET", card.dataset.follow).then((reply) => part(reply, "result")).catch(() => pause(2000));
    if (!card.isConnected) return;
    const focused = card.contains(document.activeElement);
    if (fresh) result.replaceChildren(...fresh.childNodes);
    if (focused) result.querySelector("button")?.focus();
  }
}

/** Sends a form's files a few at a time. Choosing the same files again goes on with an upload that was cut off. */
export async function submitInParts(operation, data, onUpload) {
  const files = data.getAll("file");
  const key = `upload ${digest(JSON.stringify([operation, ...[...data].map(([name, v]) => [name, v.name ?? v, v.size, v.lastModified])]))}`;
  data.delete("file");
  let job = await reopened(localStorage.getItem(key));
  job ??= { id: (await json(await send("POST", `${API}/open/${operation}`, data))).id, files: [] };
  localStorage.setItem(key, job.id);

  const arrived = new Set(job.files);
  const names = files.map((file) => file.name);
  const waiting = files.filter(({ name }, i) => !arrived.has(name) || names.indexOf(name) !== i);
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

async function patiently(request) {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (problem) {
      if (!(problem instanceof Problem && problem.passing) || tries === 4) throw problem;
      await pause(1000 * tries);
    }
  }
}

function digest(text) {
  let sum = 0;
  for (let i = 0; i < text.length; i++) sum = (sum * 31 + text.charCodeAt(i)) % 281474976710597;
  return sum;
}

const shown = document.getElementById("result");
if (shown) follow(shown);
