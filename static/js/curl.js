// The shell command that saves the same download.

import { root } from "./http.js";

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const escaped = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;
const address = (url) => quoted(new URL(url, location).href);

function formPart([name, value]) {
  if (name === "password") return '--form-string "password=$PDF_PASSWORD"';
  if (typeof value === "string") return `--form-string ${quoted(`${name}=${value}`)}`;
  const folders = value.name.includes("/") ? `;filename=${escaped(value.name)}` : "";
  return `-F ${quoted(`${name}=@${escaped(value.name)}${folders}`)}`;
}

/** An example's files are fetched first, so that the command runs in any folder. */
export function curl({ url, data = [], name, isExample = false }) {
  const files = isExample ? [...data].map(([, value]) => value.name).filter(Boolean) : [];
  const fetches = files.map((file) => `curl --fail -O ${address(`${root}/static/examples/${file}`)} &&\n`);
  const key = document.getElementById("sign-out") ? ['-H "Authorization: Bearer $FOURLENS_API_KEY"'] : [];
  const words = [`curl --fail-with-body ${address(url)}`, ...key, ...[...data].map(formPart), `-o ${quoted(name)}`];
  return fetches.join("") + words.join(" \\\n  ");
}
