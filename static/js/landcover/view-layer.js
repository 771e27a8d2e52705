// One picture of a kept scene, as the server draws it for the part that is in view.

import { Problem, patiently, send } from "../http.js";
import { coalesced, url } from "./bench.js";

export class ViewLayer {
  /** Why there is no picture, if one was asked for. */
  problem = null;
  picture = null;
  #window;

  /** `query` gives what to ask for, or nothing for no picture. `onFetched` is told of each answer. */
  constructor(viewer, query, onFetched) {
    this.viewer = viewer;
    this.refresh = coalesced(async () => {
      await this.#fetch(query());
      viewer.draw();
      onFetched();
    });
  }

  draw(context, opacity = 1) {
    if (!this.picture) return;
    const [x, y, across, down] = this.#window;
    context.globalAlpha = opacity;
    context.drawImage(this.picture, ...this.viewer.toScreen(x, y), across * this.viewer.scale, down * this.viewer.scale);
    context.globalAlpha = 1;
  }

  async #fetch(query) {
    const { view } = this.viewer;
    try {
      const reply = query && (await patiently(() => send("GET", `${url}/view?${new URLSearchParams({ ...view, ...query })}`)));
      this.picture = reply && (await createImageBitmap(reply.response));
      this.#window = view.window;
      this.problem = null;
    } catch (problem) {
      if (!(problem instanceof Problem)) throw problem;
      Object.assign(this, { picture: null, problem });
    }
  }
}
