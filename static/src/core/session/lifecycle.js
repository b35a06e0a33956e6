/** What happens to the page and the browser, and what the chat does about it. */

import { recall } from "../storage/recall.js";
import { CHAT } from "../storage/records.js";

/** @import { Needs } from "../parts.js" */

/** The `BroadcastChannel` on which a page tells other tabs that it has loaded, or that the visitor may have changed. */
export const CHANNEL = "ago";

/** Checks who is here whenever that may have changed. @param {Needs<"box" | "browser" | "records" | "store" | "viewer">} parts */
export function watchViewer(parts) {
  const { box, browser, records, store, viewer } = parts;
  const { document } = browser;
  const listen = () => Object.assign(new browser.BroadcastChannel(CHANNEL), { onmessage: viewer.check });
  let channel = listen();

  browser.addEventListener("pagehide", () => {
    // A feature's last chance to send something in this viewer's name.
    store.notify("hide");
    // A message would evict the page from the back-forward cache.
    channel.close();
    // Back shows the page as it was left, perhaps to someone else. So it is left empty.
    viewer.blank();
  });
  browser.addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    channel = listen();
    box.reread();
    store.dispatch("toggled", Boolean(records.chat().open));
    if (viewer.wanted || records.chat().turn) viewer.start();
    else viewer.check();
  });
  browser.addEventListener("storage", ({ key }) => {
    if (key === CHAT) {
      if (records.chat("localStorage").viewer !== store.state.lastViewer) viewer.check();
    } else if (key?.startsWith("ago:")) recall(parts);
  });
  browser.addEventListener("online", viewer.check);
  browser.addEventListener("focus", viewer.check);
  document.addEventListener("visibilitychange", () => document.hidden || viewer.check());
  document.addEventListener("ago:options", viewer.check);
  document.addEventListener("ago:identity", viewer.check);
  if (records.chat().turn) viewer.start();
  else viewer.check();
}
