/**
 * A person takes over: it looks for one while the chat is idle, shows their messages as they come, and says when
 * the visitor has read them. It lasts as long as the conversation is on show.
 */

import { watchIdleChat } from "./idle.js";
import { followStaff } from "./live.js";
import { sendReceipts } from "./receipts.js";
import { trackUnderWay } from "./under-way.js";

/** @param {import("../../core/internals.js").Core} core */
export function watch(core) {
  const { browser, signal } = core;
  const live = followStaff(core);
  const underWay = trackUnderWay(core);
  const idle = watchIdleChat(core, { isLive: live.isLive, isUnderWay: underWay.isUnderWay });
  const steps = [live.step, underWay.step, idle, sendReceipts(core)];
  /** @param {"start" | "change" | "return"} cause */
  const look = (cause) => steps.forEach((step) => signal.aborted || step(cause));
  const unsubscribe = core.subscribe(({ type }) => type === "text" || look("change"));
  signal.addEventListener("abort", unsubscribe);
  browser.document.addEventListener("visibilitychange", () => look("return"), { signal });
  look("start");
}
