// A class in the table of changes is a button that shows its map.

import { form, renew, result } from "../operation.js";

result.addEventListener("click", ({ target }) => {
  const label = target.dataset.shows;
  if (!label) return;
  form.elements.label.value = label;
  renew({ label });
});
