// A job's own page.

import { leave, toast } from "./dom.js";
import { follow } from "./jobs.js";

const card = document.querySelector("[data-job]");
if (card) {
  const job = await follow(card).catch((problem) => toast(problem.message, { isError: true }));
  if (job?.state === "deleted") document.querySelector(".footnote").remove();
  else if (job) leave();
}
