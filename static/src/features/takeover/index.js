/**
 * A person takes over: it looks for one while the chat is idle, shows their messages as they come, and says when
 * the visitor has read them. It lasts as long as the conversation is on show.
 */

import { noteGuestWithStaff } from "./guest.js";
import { watchIdleChat } from "./idle.js";
import { followStaff } from "./live.js";
import { noteForLater } from "./others.js";
import { sendReceipts } from "./receipts.js";
import { trackUnderWay } from "./under-way.js";

export { watchOthers } from "./others.js";

/** @typedef {import("../../core/parts.js").Needs<"answers" | "api" | "browser" | "config" | "page" | "records" | "store">} Parts */

/** @param {Parts} parts */
export function watch(parts) {
  const { browser, store } = parts;
  const { signal } = store;
  const live = followStaff(parts);
  const underWay = trackUnderWay(parts);
  const idle = watchIdleChat(parts, { isLive: live.isLive, isUnderWay: underWay.isUnderWay });
  const steps = [live.step, underWay.step, idle, sendReceipts(parts), noteForLater(parts), noteGuestWithStaff(parts)];
  /** @param {"start" | "change" | "return"} cause */
  const look = (cause) => steps.forEach((step) => signal.aborted || step(cause));
  const unsubscribe = store.subscribe(({ type }) => type === "text" || look("change"));
  signal.addEventListener("abort", unsubscribe);
  browser.document.addEventListener("visibilitychange", () => look("return"), { signal });
  look("start");
}
