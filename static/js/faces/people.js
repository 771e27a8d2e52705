// Enrolling from files or the camera.

import { fieldsOf, setFiles } from "./files.js";
import { Problem, attempt, element, json, part, send } from "./http.js";

const form = document.getElementById("enrol");
const button = document.getElementById("camera");
const video = form.querySelector("video");

function closeCamera() {
  video.srcObject?.getTracks().forEach((track) => track.stop());
  Object.assign(video, { srcObject: null, hidden: true });
  button.textContent = "Use the camera";
}

async function openCamera() {
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: 1280, facingMode: "user" } });
  } catch {
    throw new Problem({ detail: "The camera cannot be used. Allow it in the browser, on localhost or over HTTPS." });
  }
  video.hidden = false;
  await video.play();
  button.textContent = "Take a photo";
}

async function takePhoto() {
  const canvas = element("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  const photo = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.95));
  const input = form.elements.file;
  setFiles(input, [...input.files, new File([photo], `camera ${input.files.length + 1}.jpg`)]);
}

button.addEventListener("click", () => attempt(form, video.srcObject ? takePhoto : openCamera));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  attempt(form, async (onUpload) => {
    const answer = await json(await send("POST", form.dataset.api, fieldsOf(form), { onUpload }));
    const remarks = [`Enrolled ${answer.enrolled} of ${form.elements.file.files.length}.`, ...answer.skipped, ...answer.warnings];
    document.getElementById("remarks").replaceChildren(...remarks.map((text) => element("p", { className: "note" }, text)));
    history.replaceState(null, "", `?${new URLSearchParams({ model: answer.gallery })}`);
    document.getElementById("people").replaceWith(await part(await send("GET", location.href), "people"));
    form.elements.file.value = form.elements.person.value = "";
    closeCamera();
  });
});
