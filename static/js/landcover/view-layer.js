// One picture of a kept scene, as the server draws it for the part that is in view.

import { send } from "./http.js";

export class ViewLayer {
  #request;
  #window;

  /** `onProblem` is told why a picture could not be had. */
  constructor(url, viewer, onProblem) {
    Object.assign(this, { url, viewer, onProblem });
  }

  /** Fetches it for the present view, or with no `query`, clears it. A late answer to an earlier request is dropped. */
  async fetch(query) {
    const request = (this.#request = Symbol());
    const view = this.viewer.view;
    const reply = query && (await send("GET", `${this.url}/view?${new URLSearchParams({ ...view, ...query })}`).catch((problem) => void this.onProblem(problem.message)));
    const picture = reply && (await createImageBitmap(reply.response));
    if (this.#request !== request) return;
    this.picture = picture;
    this.#window = view.window;
    this.viewer.draw();
  }

  draw(context, opacity = 1) {
    if (!this.picture) return;
    const [x, y, across, down] = this.#window;
    context.globalAlpha = opacity;
    context.drawImage(this.picture, ...this.viewer.toScreen(x, y), across * this.viewer.scale, down * this.viewer.scale);
    context.globalAlpha = 1;
  }
}

/** The query for the scene itself, in the bands that the page has chosen. */
export const chosenBands = () => ({ bands: [...document.querySelectorAll(".bands select")].map((select) => select.value) });
