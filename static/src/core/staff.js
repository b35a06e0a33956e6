/** Loads the takeover feature for a conversation that a person has, or may take over on this tenant. */

import { DERIVED } from "./model/state.js";

const FIRST_STAFF_CHECK_MS = 12_000;

/** @param {import("../features/takeover/index.js").Parts} parts */
export function watchForStaff(parts) {
  const { browser, config, page, store } = parts;
  /** The conversation that the feature has been started for. @type {AbortSignal | undefined} */
  let watched;
  let timer = 0;
  let wasOpen = store.state.open;
  const hasStaff = () => store.state.handoff || DERIVED.unread(store.state);

  async function begin() {
    const { signal } = store;
    browser.clearTimeout(timer);
    timer = 0;
    if (watched === signal || !store.state.conversationId || (browser.document.hidden && !hasStaff())) return;
    try {
      if (!hasStaff() && !(await config()).live_handoff?.enabled) return;
      const takeover = await import("../features/takeover/index.js");
      if (watched === signal || signal.aborted) return;
      watched = signal;
      takeover.watch(parts);
    } catch {
      timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
    }
  }

  store.subscribe(({ type }) => {
    // A visitor who closes the panel may be about to leave the page, and the next one must know to look.
    const wasClosed = wasOpen && !store.state.open;
    wasOpen = store.state.open;
    if (type === "text" || watched === store.signal || store.state.phase !== "ready") return;
    if (hasStaff() || wasClosed || (type === "reset" && page.options.notifications)) begin();
    else if (store.state.conversationId) timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
  });
  browser.document.addEventListener("visibilitychange", begin);
}
