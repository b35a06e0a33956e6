/** Puts in words who has the conversation, and how it has changed hands. */

import { ENGLISH, t } from "./strings.js";

/** @import { Handoff, Message } from "../../core/types.js" */

/** @param {Handoff} handoff */
export function describeHandoff({ state, offline, agentName }) {
  if (state === "waiting") return t(offline ? "handoffOffline" : "handoffWaiting");
  return t(agentName ? "handoffNamed" : "handoffHuman", { name: agentName });
}

/** What a system message reports. @param {Message} message */
export function describeEvent({ author, event = "" }) {
  if (author && event === "handoff_accepted") return t("joined", { name: author });
  if (author && event === "handoff_transferred") return t("tookOver", { name: author });
  return Object.hasOwn(ENGLISH, event) ? t(/** @type {keyof typeof ENGLISH} */ (event)) : "";
}
