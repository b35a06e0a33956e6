/** What a screen reader hears. The transcript itself is silent, or every token would be read out. */

import { h } from "./dom.js";

/** Even unseen text is laid out, so a very long answer is added in pieces. Each ends with a whole word if it can. */
const PIECES = /.{1,20000}\S{0,100}/gsu;
const LINGER_MS = 10_000;

export const announcer = h("div", "unseen", { role: "status", ariaAtomic: "false" });

/** @param {string} text */
export async function announce(text) {
  for (const piece of text.match(PIECES) ?? []) {
    const line = announcer.appendChild(h("p", "", {}, piece));
    setTimeout(() => line.remove(), LINGER_MS);
    await new Promise(requestAnimationFrame);
    // The chat was emptied meanwhile, perhaps for another person.
    if (!line.parentNode) return;
  }
}
