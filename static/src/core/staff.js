/** Loads the takeover feature for conversations that a person has, or may take over on this tenant. */

import { DERIVED } from "./model/state.js";
import { remember } from "./storage/recall.js";

const FIRST_STAFF_CHECK_MS = 12_000;

/** @param {import("../features/takeover/index.js").Parts} parts */
export function watchForStaff(parts) {
  const { browser, config, page, store } = parts;
  /** The conversation that the feature has been started for. @type {AbortSignal | undefined} */
  let watched;
  let timer = 0;
  let seen = store.state;
  const takesOver = async () => (await config()).live_handoff?.enabled;
  const hasStaff = () => store.state.handoff || DERIVED.unread(store.state);

  async function begin() {
    const { signal } = store;
    browser.clearTimeout(timer);
    timer = 0;
    if (watched === signal || !store.state.conversationId || (browser.document.hidden && !hasStaff())) return;
    try {
      if (!hasStaff() && !(await takesOver())) return;
      const takeover = await import("../features/takeover/index.js");
      if (watched === signal || signal.aborted) return;
      watched = signal;
      takeover.watch(parts);
    } catch {
      timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
    }
  }

  /**
   * Marks a conversation to be watched for staff, when the visitor left it before the takeover feature could.
   * @param {string} id
   */
  async function noteLeft(id) {
    if (await takesOver()) remember(parts, "watched", id, 0);
  }

  store.subscribe(({ type }) => {
    const { state } = store;
    const { conversationId, open } = seen;
    seen = state;
    if (timer && state.session && conversationId && conversationId !== state.conversationId) {
      noteLeft(conversationId).catch(() => {});
    }
    if (type === "text" || state.phase !== "ready" || watched === store.signal) return;
    // A visitor who closes the panel may be about to leave the page, and the next one must know to look.
    const wasClosed = open && !state.open;
    if (hasStaff() || wasClosed || (type === "reset" && page.options.notifications)) begin();
    else if (store.state.conversationId) timer ||= browser.setTimeout(begin, FIRST_STAFF_CHECK_MS);
  });
  browser.document.addEventListener("visibilitychange", begin);
}
