/** AGO announces no takeover of an idle chat, so its history is read from time to time while someone is waiting. */

import { refresh } from "../../core/answer/open.js";
import { isOnShow } from "./on-show.js";

/** @import { Needs } from "../../core/parts.js" */
/** @import { Message } from "../../core/types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "config" | "page" | "records" | "store">} Parts */

const SHORTEST_MS = 15_000;
const LONGEST_MS = 300_000;
/** The wait is this share of the time since the chat was last used, so it starts to grow after ten minutes. */
const SHARE_OF_IDLE_TIME = 1 / 40;

/** How long ago the last message was written, or zero if history does not say. @param {Message[]} messages */
export const ageOf = (messages) => Math.max(0, Date.now() - Number(messages.at(-1)?.createdAt)) || 0;

/** The wait before the next check, after so long without use. @param {number} idle In milliseconds. */
export const pauseAfter = (idle) => Math.min(Math.max(idle * SHARE_OF_IDLE_TIME, SHORTEST_MS), LONGEST_MS);

/**
 * Returns the step to take when anything has changed.
 * @param {Parts} parts
 * @param {object} others
 * @param {() => boolean} others.isLive Whether the live stream is bringing the news.
 * @param {() => boolean} others.isUnderWay Whether the last message is recent.
 */
export function watchIdleChat(parts, { isLive, isUnderWay }) {
  const { browser, config, page, store } = parts;
  const { signal } = store;
  const now = () => browser.performance.now();
  const isAwaited = () =>
    isOnShow(parts) ||
    (!browser.document.hidden && (page.options.notifications || store.state.handoff || isUnderWay()));
  // With the panel closed, a page load is no use of the chat.
  let usedAt = now() - ageOf(store.state.messages);
  const pause = () => pauseAfter(now() - usedAt);
  let seen = store.state;
  let timer = 0;
  let checking = false;

  async function check() {
    browser.clearTimeout(timer);
    timer = 0;
    if (checking || signal.aborted || !isAwaited()) return;
    checking = true;
    try {
      if (!isLive() && (store.state.handoff || (await config()).live_handoff?.enabled)) await refresh(parts);
    } catch {
      // The next check may fare better, and the visitor asked for none.
    }
    checking = false;
    timer = browser.setTimeout(check, pause());
  }

  /** @param {"start" | "change" | "return"} cause */
  return (cause) => {
    const { state } = store;
    const arrived = cause !== "change" || (state.open && !seen.open);
    const acted = state.draft !== seen.draft || state.messages.length !== seen.messages.length;
    const hadThinnedOut = pause() > SHORTEST_MS;
    seen = state;
    if (acted || (arrived && isOnShow(parts))) usedAt = now();
    if (arrived || (acted && hadThinnedOut) || !timer) check();
  };
}
