// Talking to the server, and showing what it refuses.

export const root = document.body.dataset.root;

export class Problem extends Error {
  constructor({ detail, field, type, status }) {
    super(detail);
    // A problem that is passing may be gone on the next try.
    Object.assign(this, { field, type, passing: !status || [502, 503, 504].includes(status) });
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const json = async (reply) => JSON.parse(await reply.response.text());

/** One element of a page that the server sent. */
export async function part(reply, id) {
  return new DOMParser().parseFromString(await reply.response.text(), "text/html").getElementById(id);
}

/** Like fetch, but it reports how much of the upload is done, which fetch cannot. */
export function send(method, url, body = null, { headers = {}, onUpload } = {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "blob";
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    if (onUpload) request.upload.onprogress = ({ loaded, total }) => onUpload(loaded / total);
    request.onerror = () => reject(new Problem({ detail: "The server did not answer. Try again." }));
    request.onload = async () => {
      if (request.status < 400) return resolve(request);
      const explained = request.response.type.includes("json");
      reject(new Problem(explained ? await json(request) : { detail: `The server answered ${request.status}.`, status: request.status }));
    };
    request.send(body);
  });
}

function save(blob, name) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function asJob(url, body, options) {
  const started = await send("POST", url, body, { ...options, headers: { Prefer: "respond-async" } });
  const address = started.getResponseHeader("Location");
  while (["queued", "running"].includes((await json(await send("GET", address))).state)) await pause(700);
  return send("GET", `${address}/results/${body.get("output")}`);
}

export async function download(url, body, options) {
  const reply = await send("POST", url, body, options).catch((problem) => {
    if (problem.type !== "urn:fourlens:too-long") throw problem;
    return asJob(url, body, options);
  });
  const name = reply.getResponseHeader("Content-Disposition")?.match(/filename="?([^";]+)/)?.[1];
  save(reply.response, name ?? "report.json");
}

/** Runs `work` with the form's progress bar showing, and puts any refusal beside its field. */
export async function attempt(form, work) {
  const bar = form.querySelector("progress");
  for (const message of form.querySelectorAll(".error")) message.textContent = "";
  for (const control of form.querySelectorAll("[aria-invalid]")) control.removeAttribute("aria-invalid");
  bar.removeAttribute("value");
  const delay = setTimeout(() => (bar.hidden = false), 250);
  try {
    return await work((share) => (share < 1 ? (bar.value = share) : bar.removeAttribute("value")));
  } catch (problem) {
    if (!(problem instanceof Problem)) throw problem;
    const control = [...form.elements].find(({ name }) => name && name === problem.field);
    const message = form.querySelector(`[id="${control?.id}-error"]`) ?? form.querySelector("p.error");
    const parts = problem.message.split("`").map((text, i) => (i % 2 ? element("code", {}, text) : text));
    message.replaceChildren(...parts);
    control?.setAttribute("aria-invalid", "true");
    message.closest("details")?.setAttribute("open", "");
    message.scrollIntoView({ block: "nearest" });
  } finally {
    clearTimeout(delay);
    bar.hidden = true;
  }
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
