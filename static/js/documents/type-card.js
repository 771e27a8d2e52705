// One type to teach: its name, its line and its files.

import { filesOf, pick, withPath } from "../files.js";
import { withoutClutter } from "./folders.js";

const template = document.getElementById("card");
let made = 0;

export class TypeCard {
  row = template.content.firstElementChild.cloneNode(true);
  nameInput = this.row.querySelector("[data-name]");
  #lineInput = this.row.querySelector("[data-line]");
  #picker = this.row.querySelector("[type=file]");

  constructor(name) {
    this.nameInput.value = name;
    this.#picker.removeAttribute("name"); // its files are sent as `examples`
    const id = `card${++made}`;
    for (const attribute of ["id", "for", "aria-describedby"]) {
      for (const part of this.row.querySelectorAll(`[${attribute}]`)) part.setAttribute(attribute, part.getAttribute(attribute).replaceAll("card", id));
    }
  }

  get name() {
    return this.nameInput.value.trim();
  }

  get line() {
    return this.#lineInput.value.trim().replace(/\s+/g, " ");
  }

  set line(text) {
    this.#lineInput.value = text;
  }

  get files() {
    return withoutClutter(filesOf(this.#picker));
  }

  addFiles(files) {
    pick(this.#picker, files, { quietly: true });
  }

  /** Has the form send its line, under this spelling of its name. */
  describeAs(name) {
    this.row.querySelector("[name=describe]").value = this.line && `${name}: ${this.line}`;
  }

  /** Its files, all in this one folder. Two of one name would be taken for one document, so the later are numbered. */
  examplesIn(folder) {
    const counts = new Map();
    return this.files.map((file) => {
      const count = (counts.get(file.name) ?? 0) + 1;
      counts.set(file.name, count);
      const name = count > 1 ? file.name.replace(/(\.[^.]*)?$/, ` (copy ${count})$1`) : file.name;
      return withPath(new File([file], name, { lastModified: file.lastModified }), `${folder}/${name}`);
    });
  }
}
