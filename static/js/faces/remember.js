// The server reads this cookie to choose the gallery of the next faces page.

import { root } from "../http.js";

const YEAR_SECONDS = 365 * 24 * 3600;

export function remember(gallery) {
  document.cookie = `fourlens_gallery=${encodeURIComponent(gallery)}; path=${root || "/"}; max-age=${YEAR_SECONDS}; samesite=lax`;
}
