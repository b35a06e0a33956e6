/** What happens to the page and the browser, and what the chat does about it. */

import { CHAT } from "./records.js";
import { DERIVED } from "./state.js";

/** @import { Core } from "./internals.js" */

/** Pages say on it that they have loaded, or that their visitor may have changed. */
export const CHANNEL = "ago";
const FIRST_STAFF_CHECK_MS = 12_000;

/** Checks who is here whenever that may have changed. @param {Core} core */
export function watchViewer(core) {
  const { browser, records, viewer } = core;
  const { document } = browser;
  const listen = () => Object.assign(new browser.BroadcastChannel(CHANNEL), { onmessage: viewer.check });
  let channel = listen();

  browser.addEventListener("pagehide", () => {
    // A feature's last chance to send something in this viewer's name.
    core.notify("hide");
    // A message would evict the page from the back-forward cache.
    channel.close();
    // Back shows the page as it was left, perhaps to someone else. So it is left empty.
    viewer.blank();
  });
  browser.addEventListener("pageshow", ({ persisted }) => {
    if (!persisted) return;
    channel = listen();
    core.box.reread();
    core.dispatch("toggled", Boolean(records.chat().open));
    if (viewer.wanted || records.chat().turn) viewer.start();
  });
  browser.addEventListener("storage", ({ key }) => {
    if (key === CHAT) {
      if (records.chat("localStorage").viewer !== viewer.last) viewer.check();
    } else if (key?.startsWith("ago:")) viewer.recall();
  });
  browser.addEventListener("online", viewer.check);
  browser.addEventListener("focus", viewer.check);
  document.addEventListener("visibilitychange", () => document.hidden || viewer.check());
  document.addEventListener("ago:options", viewer.check);
  document.addEventListener("ago:identity", viewer.check);
  if (records.chat().turn) viewer.start();
}

/**
 * Loads the takeover feature for a conversation that a person has, or may take over on this tenant.
 * @param {Core} core
 */
export function watchForStaff(core) {
  const { browser, page } = core;
  /** The conversation that the feature has been started for. @type {AbortSignal | undefined} */
  let watched;
  let timer = 0;
  let wasOpen = core.state.open;
  const hasStaff = () => core.state.handoff || DERIVED.unread(core.state);

  async function begin() {
    const { signal } = core;
    browser.clearTimeout(timer);
    timer = 0;
    if (watched === signal || !core.state.conversationId || (browser.document.hidden && !hasStaff())) return;
    try {
      if (!hasStaff() && !(await core.config()).live_handoff?.enabled) return;
      const takeover = await import("../features/takeover/index.js");
      if (watched === signal || signal.aborted) return;
      watched = signal;
      takeover.watch(core);
    } catch {
      timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
    }
  }

  core.subscribe(({ type }) => {
    // A visitor who closes the panel may be about to leave the page, and the next one must know to look.
    const wasClosed = wasOpen && !core.state.open;
    wasOpen = core.state.open;
    if (type === "text" || watched === core.signal || core.state.phase !== "ready") return;
    if (hasStaff() || wasClosed || (type === "reset" && page.options.notifications)) begin();
    else if (core.state.conversationId) timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
  });
  browser.document.addEventListener("visibilitychange", begin);
}
