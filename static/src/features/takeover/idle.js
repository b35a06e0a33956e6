/** AGO announces no takeover of an idle chat, so its history is read from time to time while someone is waiting. */

import { refresh } from "../../core/conversations.js";
import { isOnShow } from "../../core/page.js";

/** @import { Core } from "../../core/internals.js" */

const SHORTEST_MS = 15_000;
const LONGEST_MS = 300_000;
/** The wait is this share of the time since the visitor last did anything, so it starts to grow after ten minutes. */
const SHARE_OF_IDLE_TIME = 1 / 40;

/**
 * Returns the step to take when anything has changed.
 * @param {Core} core
 * @param {() => boolean} isLive Whether the live stream brings the news.
 */
export function watchIdleChat(core, isLive) {
  const { browser, page, signal } = core;
  const now = () => browser.performance.now();
  const isAwaited = () =>
    isOnShow(core) || ((page.options.notifications || core.state.handoff) && !browser.document.hidden);
  let activeAt = now();
  let seen = core.state;
  let timer = 0;
  let checking = false;

  async function check() {
    browser.clearTimeout(timer);
    timer = 0;
    if (checking || signal.aborted || !isAwaited()) return;
    checking = true;
    try {
      if (!isLive() && (core.state.handoff || (await core.config()).live_handoff?.enabled)) await refresh(core);
    } catch {
      // The next check may fare better, and the visitor asked for none.
    }
    checking = false;
    const wait = Math.min(Math.max((now() - activeAt) * SHARE_OF_IDLE_TIME, SHORTEST_MS), LONGEST_MS);
    timer = browser.setTimeout(check, wait);
  }

  /** @param {"start" | "change" | "return"} cause */
  return (cause) => {
    const { state } = core;
    const wasOpened = state.open && !seen.open;
    const acted = state.draft !== seen.draft || state.messages.length !== seen.messages.length;
    const hadThinnedOut = (now() - activeAt) * SHARE_OF_IDLE_TIME > SHORTEST_MS;
    seen = state;
    if (cause === "change" && !wasOpened && !acted) return;
    activeAt = now();
    if (cause !== "change" || wasOpened || hadThinnedOut) check();
  };
}
