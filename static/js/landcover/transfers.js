// What comes into the labeller and goes out of it: label files, downloads and the saved model.

import { counted, leave, toast } from "../dom.js";
import { supplyInputs } from "../downloads.js";
import { setFiles } from "../files.js";
import { clearProblem, fieldsOf } from "../forms.js";
import { Problem, json, root, send } from "../http.js";
import { worded } from "../wording.js";
import { find, onSubmit, store, url } from "./bench.js";
import { recordImport } from "./edits.js";

const [importing, saving] = [find("#importing form"), find("#saving form")];

function checkCanMap() {
  if (!store.canMap) throw new Problem({ detail: "There is no map yet. Label two classes first." });
}

onSubmit(importing, async (onUpload) => {
  const { added, notes } = await json(await send("POST", `${url}/labels/import`, fieldsOf(importing), { onUpload }));
  importing.closest("dialog").close();
  importing.reset();
  setFiles(importing.elements.labels, []);
  const message = [`Imported ${counted(added.shapes.length, "new label")}.`, ...notes].join(" ");
  toast(worded(message), { undo: recordImport(added) });
});

onSubmit(saving, async () => {
  checkCanMap();
  const job = await json(await send("POST", `${url}/train`, fieldsOf(saving)));
  await leave(`${root}/jobs/${job.id}`);
});

supplyInputs(async () => {
  await store.sync();
  checkCanMap();
  return { data: new FormData() };
});

store.addEventListener("saved", () => clearProblem(find("#downloads")));

// A file that is dragged here can only be one of labels.
document.addEventListener("dragenter", ({ dataTransfer }) => {
  if (dataTransfer.types.includes("Files") && !find("dialog[open]")) find("#importing").showModal();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-closes]")) target.closest("dialog").close();
  if (!target.dataset.opens) return;
  const dialog = document.getElementById(target.dataset.opens);
  clearProblem(dialog);
  dialog.showModal();
});
