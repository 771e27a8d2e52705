// Small pieces that every page uses: elements, questions and passing messages.

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
export const counted = (number, noun, plural = `${noun}s`) => `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Goes to another page, or loads this one again. It never resolves, so whatever is busy stays so. */
export function leave(address) {
  if (address) location.assign(address);
  else location.reload();
  return new Promise(() => {});
}

/** Whether the person agrees. `question` says what will go, and `verb` is on the button that does it. */
export function agreed(question, verb) {
  const dialog = document.getElementById("question");
  dialog.querySelector("p").textContent = question;
  dialog.querySelector("[value=yes]").textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

const TOAST_MS = 10_000;
let toastTimer;

/** A message at the top of the screen; with no `text`, none. An error stays until the next. */
export function toast(text = "", { undo, isError = false } = {}) {
  const box = document.getElementById("toast");
  const button = (title, onclick) => element("button", { type: "button", className: "quiet", onclick }, title);
  const buttons = undo ? [button("Undo", () => [toast(), undo()])] : [];
  box.classList.toggle("error", isError);
  box.replaceChildren(...(text ? [element("span", {}, ...[text].flat()), ...buttons, button("Close", () => toast())] : []));
  clearTimeout(toastTimer);
  if (!isError) toastTimer = setTimeout(() => box.replaceChildren(), TOAST_MS);
}
