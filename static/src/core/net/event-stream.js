/** Reads the mount's event streams, which end lines with LF and have one `data` line a frame. */

import { networkError } from "../model/errors.js";

/** @import { Browser } from "../parts.js" */

/** The server's heartbeat comes every 15 seconds. */
export const SILENCE_MS = 40_000;
const GATHER_MS = 50;
/** A read that takes longer than this had to wait for the network, so there is no backlog. */
const BACKLOG_READ_MS = 0.3;

/**
 * Resolves at the stream's end, and rejects with `network_error` at a break.
 * A connection that died in a tunnel or a sleeping laptop reports nothing, so silence counts as a break.
 * @param {Browser} browser
 * @param {Response} response
 * @param {(frame: any, id: string) => void} onFrame
 * @param {() => number} [silenceLimit] In milliseconds.
 */
export async function readFrames(browser, response, onFrame, silenceLimit = () => SILENCE_MS) {
  if (!response.body) return;
  const { document, performance } = browser;
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let heardAt = Date.now();
  let broken = false;
  let replayable = false;
  let partial = "";
  let id = "";
  const cancel = () => reader.cancel().catch(() => {});
  const giveUp = () => {
    broken = true;
    cancel();
  };
  const watch = browser.setInterval(() => Date.now() - heardAt > silenceLimit() && giveUp(), 1000);
  browser.addEventListener("offline", giveUp);
  try {
    for (;;) {
      const askedAt = performance.now();
      const { done, value } = await reader.read().catch(() => Promise.reject(networkError()));
      const caughtUp = performance.now() - askedAt > BACKLOG_READ_MS;
      // Some proxies turn a break into a clean end, which shows if it falls inside a frame.
      if (broken || (done && (partial || id))) throw networkError();
      if (done) return;
      heardAt = Date.now();
      const lines = decoder.decode(value, { stream: true }).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      for (const line of lines) {
        if (line.startsWith("id: ")) id = line.slice(4);
        else if (line.startsWith("data: ")) onFrame(JSON.parse(line.slice(6)), id);
        else if (!line) id = "";
        if (id) replayable = true;
      }
      // Waking for each token is costly, so let several gather. Do so only if the stream can be replayed, since a break
      // drops unread bytes, and not in a hidden tab, whose timers run late.
      if (caughtUp && replayable && !document.hidden) await new Promise((wake) => browser.setTimeout(wake, GATHER_MS));
    }
  } finally {
    browser.clearInterval(watch);
    browser.removeEventListener("offline", giveUp);
    cancel();
  }
}
