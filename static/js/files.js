// File pickers that also take drops, pastes and whole folders, and list what they hold.

import { counted, element } from "./dom.js";

const MOST_LISTED = 8; // loose files; more are one line
const paths = new WeakMap();
const held = new WeakMap();
const naturally = new Intl.Collator("en", { numeric: true });

/** A picked file's name with its folders, which are its label when teaching. */
export const pathOf = (file) => paths.get(file) || file.webkitRelativePath || file.name;

/** In natural order: B2 before B10. */
export const filesOf = (input) => (held.get(input) ?? [...input.files]).toSorted((a, b) => naturally.compare(pathOf(a), pathOf(b)));

export function withPath(file, path) {
  paths.set(file, path);
  return file;
}

/** `quietly` leaves out the `change` event. */
export function setFiles(input, files, { quietly = false } = {}) {
  const chosen = new DataTransfer();
  held.set(input, input.multiple ? files : files.slice(0, 1));
  for (const file of held.get(input)) chosen.items.add(file);
  input.files = chosen.files;
  list(input);
  if (!quietly) input.dispatchEvent(new CustomEvent("change", { bubbles: true }));
}

/** They join what a picker for folders holds, and replace what any other does. */
export function pick(input, files, options) {
  const key = (file) => `${pathOf(file)} ${file.size} ${file.lastModified}`;
  const earlier = input.closest("[data-adds]") ? (held.get(input) ?? []) : [];
  const picked = new Set(files.map(key));
  setFiles(input, [...earlier.filter((file) => !picked.has(key(file))), ...files], options);
}

function list(input) {
  const files = filesOf(input);
  const folderOf = (file) => pathOf(file).match(/^[^/]+\//)?.[0];
  const areMany = files.filter((file) => !folderOf(file)).length > MOST_LISTED;
  const rows = [...Map.groupBy(files, (file) => folderOf(file) ?? (areMany ? "" : file))].map(([group, members]) => {
    const title = group.name ?? [group, counted(members.length, "file")].filter(Boolean).join(" · ");
    const gone = new Set(members);
    const remove = () => setFiles(input, files.filter((file) => !gone.has(file)));
    return element("li", {}, element("span", {}, title), element("button", { type: "button", className: "quiet", ariaLabel: `Remove ${title}`, onclick: remove }, "×"));
  });
  input.closest(".picker")?.querySelector(".picked").replaceChildren(...rows);
}

async function filesIn(entry) {
  if (entry.isFile) return [withPath(await new Promise((resolve, reject) => entry.file(resolve, reject)), entry.fullPath.slice(1))];
  const reader = entry.createReader();
  let found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found = found.concat((await Promise.all(some.map(filesIn))).flat());
  }
}

/** The picker under the pointer, or else an open dialog's, or the page's first. Of a pair, the first that is empty. */
function inputFor(target) {
  const inputs = [...document.querySelectorAll(".picker input[name=file]")];
  const picker = target.closest?.(".picker") ?? document.querySelector("dialog[open] .picker");
  return picker?.querySelector("input") ?? inputs.find((input) => !input.files.length) ?? inputs[0];
}

function markTarget(input) {
  document.querySelector(".drop.over")?.classList.remove("over");
  input?.closest(".drop").classList.add("over");
}

export function enhancePickers() {
  document.querySelectorAll(".picker input[type=file]").forEach(list);
  // A choice in the browser's own dialog has replaced the input's files by now.
  document.addEventListener("change", (event) => {
    if (!(event instanceof CustomEvent) && event.target.matches(".picker input[type=file]")) pick(event.target, [...event.target.files], { quietly: true });
  }, true);
  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-folder]")) return;
    const dialog = element("input", { type: "file", webkitdirectory: true, onchange: () => pick(inputFor(target), [...dialog.files]) });
    dialog.click();
  });
  document.addEventListener("dragover", (event) => {
    const input = event.dataTransfer.types.includes("Files") && inputFor(event.target);
    if (!input) return;
    event.preventDefault();
    markTarget(input);
  });
  document.addEventListener("dragleave", () => markTarget(null));
  document.addEventListener("drop", async (event) => {
    const plain = [...event.dataTransfer.files];
    const input = plain.length && inputFor(event.target);
    if (!input) return;
    event.preventDefault();
    markTarget(null);
    const entries = [...event.dataTransfer.items].filter(({ kind }) => kind === "file").map((item) => item.webkitGetAsEntry());
    pick(input, entries.every(Boolean) ? (await Promise.all(entries.map(filesIn))).flat() : plain);
  });
  document.addEventListener("paste", ({ clipboardData, target }) => {
    const input = clipboardData.files.length && inputFor(target);
    if (input) pick(input, [...clipboardData.files]);
  });
}
