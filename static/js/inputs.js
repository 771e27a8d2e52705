// What a result is made from, and its address: options in the query, and files kept in this browser.

import { filesOf, pathOf, setFiles, withPath } from "./files.js";
import { fieldsOf } from "./forms.js";
import { root, send } from "./http.js";
import { keep, recall } from "./kept.js";

const pickersOf = (form) => [...form.querySelectorAll("input[type=file]:enabled")];

/** For each set of files that a picker has held: the part of an address that brings them back. */
const known = [];

export class Inputs {
  /** The form as it is now. Later changes to it do not reach these. */
  constructor(form) {
    this.form = form;
    this.fields = [...fieldsOf(form)];
    this.files = pickersOf(form).flatMap((input) => filesOf(input).map((file) => ({ picker: input.id, path: pathOf(file), file })));
  }

  /** A copy to send. */
  get data() {
    const data = new FormData();
    for (const [name, value] of this.fields) data.append(name, value);
    return data;
  }

  /** The same files, with other values of some fields. */
  with(changes) {
    const fields = [...this.fields.filter(([name]) => !(name in changes)), ...Object.entries(changes)];
    return Object.assign(new Inputs(this.form), { fields, files: this.files });
  }

  get size() {
    return this.files.reduce((sum, { file }) => sum + file.size, 0);
  }

  get isExample() {
    return Boolean(this.#known?.query.example);
  }

  hasFilesOf(other) {
    return this.files.length === other?.files.length && this.files.every(({ file }, i) => file === other.files[i].file);
  }

  get #known() {
    return known.find((entry) => this.hasFilesOf(entry));
  }

  async address() {
    if (!this.#known) known.push({ files: this.files, query: { files: await keep(this.files) } });
    const options = this.fields.filter(([name, value]) => typeof value === "string" && name !== "password");
    return `${this.form.action}?${new URLSearchParams([...Object.entries(this.#known.query), ...options])}`;
  }
}

/** Puts the files that the page's address names into the form, and says whether they are still there. */
export async function restoreFiles(form) {
  const asked = new URLSearchParams(location.search);
  const query = asked.has("files") ? { files: asked.get("files") } : { example: 1 };
  const files = await (query.files ? recall(query.files) : fetchExample(form));
  if (!files) return false;
  for (const input of pickersOf(form)) {
    const own = files.filter(({ picker }) => picker === input.id);
    setFiles(input, own.map(({ file, path }) => withPath(file, path)), { quietly: true });
  }
  known.push({ files: new Inputs(form).files, query });
  return true;
}

function fetchExample(form) {
  if (!form.dataset.example) return null;
  const named = Object.entries(JSON.parse(form.dataset.example).files).flatMap(([picker, paths]) => paths.map((path) => ({ picker, path })));
  const fetched = async ({ picker, path }) => ({ picker, path, file: new File([(await send("GET", `${root}/static/examples/${path}`)).response], path) });
  return Promise.all(named.map(fetched));
}
