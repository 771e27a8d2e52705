// Photos from the camera, for a form's picker.

import { element } from "../dom.js";
import { filesOf, pick } from "../files.js";
import { attempt } from "../forms.js";
import { Problem } from "../http.js";

const WIDTH = 1280;
const QUALITY = 0.95;
const [shutter, off] = ["camera", "camera-off"].map((id) => document.getElementById(id));
const { form } = shutter;
const video = form.querySelector("video");

function showCamera(isOn) {
  video.hidden = off.hidden = !isOn;
  shutter.textContent = isOn ? "Take a photo" : "Use the camera";
}

export function closeCamera() {
  for (const track of video.srcObject?.getTracks() ?? []) track.stop();
  video.srcObject = null;
  showCamera(false);
}

async function openCamera() {
  try {
    video.srcObject = await navigator.mediaDevices.getUserMedia({ video: { width: WIDTH, facingMode: "user" } });
    await video.play();
  } catch {
    closeCamera();
    throw new Problem({ field: "file", detail: "The camera cannot be used. Allow it in the browser, on localhost or over HTTPS." });
  }
  showCamera(true);
}

async function takePhoto() {
  const canvas = element("canvas", { width: video.videoWidth, height: video.videoHeight });
  canvas.getContext("2d").drawImage(video, 0, 0);
  const photo = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", QUALITY));
  pick(form.elements.file, [new File([photo], `camera ${filesOf(form.elements.file).length + 1}.jpg`)]);
}

shutter.addEventListener("click", () => attempt(form, video.srcObject ? takePhoto : openCamera));
off.addEventListener("click", closeCamera);
