// File pickers that also take drops, pastes and whole folders.

const paths = new WeakMap();

/** A picked file's name with its folders, which are its label when teaching. */
export const pathOf = (file) => paths.get(file) || file.webkitRelativePath || file.name;

export function setFiles(input, files) {
  const chosen = new DataTransfer();
  for (const file of input.multiple ? files : files.slice(0, 1)) chosen.items.add(file);
  input.files = chosen.files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    paths.set(file, entry.fullPath.slice(1));
    return [file];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return found;
    found.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

export function enhancePickers(form) {
  for (const zone of form.querySelectorAll(".drop")) {
    const input = zone.querySelector("input");
    zone.addEventListener("dragover", (event) => {
      event.preventDefault();
      zone.classList.add("over");
    });
    zone.addEventListener("dragleave", () => zone.classList.remove("over"));
    zone.addEventListener("drop", async (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
      const plain = [...event.dataTransfer.files];
      setFiles(input, entries.every(Boolean) ? (await Promise.all(entries.map(filesIn))).flat() : plain);
    });
    zone.querySelector("[data-folder]")?.addEventListener("click", () => {
      const picker = Object.assign(document.createElement("input"), { type: "file", webkitdirectory: true });
      picker.addEventListener("change", () => setFiles(input, [...picker.files]));
      picker.click();
    });
  }
  document.addEventListener("paste", ({ clipboardData }) => {
    if (clipboardData.files.length) setFiles(form.querySelector("#file"), [...clipboardData.files]);
  });
}

/** A form's fields, without those left at their defaults. Files come in natural order: B2 before B10. */
export function fieldsOf(form) {
  const data = new FormData();
  const order = new Intl.Collator("en", { numeric: true });
  for (const control of form.querySelectorAll("input[name], select[name], textarea[name]")) {
    if (control.type === "file") {
      const files = [...control.files].sort((a, b) => order.compare(pathOf(a), pathOf(b)));
      for (const file of files) data.append(control.name, file, pathOf(file));
    } else if (control.type === "checkbox") {
      if (control.checked) data.append(control.name, control.value);
    } else if (control.value && control.value !== control.dataset.default) {
      data.append(control.name, control.value);
    }
  }
  return data;
}
