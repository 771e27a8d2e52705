// Talking to the server.

import { pause } from "./dom.js";

export const root = document.body.dataset.root;
const MOST_TRIES = 4;

export class Problem extends Error {
  constructor({ detail, field, type, status }) {
    super(detail);
    // A problem that is passing may be gone on the next try.
    Object.assign(this, { field, type, status, passing: !status || [502, 503, 504].includes(status) });
  }
}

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
    request.onload = async () => (request.status < 400 ? resolve(request) : reject(await problemOf(request)));
    request.send(body);
  });
}

async function problemOf(request) {
  const { status, response } = request;
  if (status === 401) return new Problem({ status, detail: "You are signed out. Sign in again in another tab, then try again here." });
  return new Problem(response.type.includes("json") ? await json(request) : { status, detail: `The server answered ${status}.` });
}

/** For a request that does no harm if it arrives twice. */
export async function patiently(request) {
  for (let tries = 1; ; tries++) {
    try {
      return await request();
    } catch (problem) {
      if (!problem.passing || tries === MOST_TRIES) throw problem;
      await pause(1000 * tries);
    }
  }
}
