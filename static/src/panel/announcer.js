/** What a screen reader hears. The transcript itself is silent, or every token would be read out. */

import { h } from "./dom.js";

export const announcer = h("div", "unseen", { role: "status" });

/** @param {string} text */
export function announce(text) {
  const line = announcer.appendChild(h("p", "", {}, text));
  setTimeout(() => line.remove(), 10_000);
}
