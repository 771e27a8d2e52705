// The shell command that makes the same request.

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const escaped = (name) => `"${name.replace(/["\\]/g, "\\$&")}"`;

function curl(url, data, waits) {
  const parts = [...data].map(([name, value]) => {
    if (typeof value === "string") return `--form-string ${quoted(`${name}=${name === "password" ? "…" : value}`)}`;
    const folders = value.name.includes("/") ? `;filename=${escaped(value.name)}` : "";
    return `-F ${quoted(`${name}=@${escaped(value.name)}${folders}`)}`;
  });
  const key = document.querySelector("header form") ? ['-H "Authorization: Bearer $FOURLENS_API_KEY"'] : [];
  return [`curl ${quoted(new URL(url, location).href)}`, ...key, ...(waits ? ["-H 'Prefer: wait=100'"] : []), ...parts].join(" \\\n  ");
}

/** Shown as well as copied, since a page served without TLS may not use the clipboard. */
export function offerCurl(button, url, data = [], waits = false) {
  const row = button.parentElement;
  const shown = row.nextElementSibling?.matches("pre") ? row.nextElementSibling : document.createElement("pre");
  shown.textContent = curl(url, data, waits);
  row.after(shown);
  navigator.clipboard?.writeText(shown.textContent).catch(() => getSelection().selectAllChildren(shown));
}
