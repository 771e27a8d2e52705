// "Enrol folders": starting again erases photos, so it asks first.

import { agreed } from "../dom.js";
import { form, submit } from "../operation.js";

document.addEventListener("submit", async (event) => {
  if (event.target !== form || !form.elements.replace.checked) return;
  event.preventDefault();
  event.stopPropagation();
  const question = `Erase every photo that earlier folders brought to ${form.elements.name.value}, unless it is in these? People who have no photo left go too.`;
  if (await agreed(question, "Erase and enrol")) submit();
}, true);
