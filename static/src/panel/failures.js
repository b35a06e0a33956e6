/** Puts a failure in the visitor's words. A key in snake case is an error's code. */

import { chat } from "../client/chat.js";
import { translator, wording } from "./strings.js";

export const ENGLISH = {
  error: "Something went wrong.",
  retryIn: "You can try again {when}.",
  retryNow: "You can try again now.",
  stream_error: "The connection broke before the answer was complete.",
  answer_failed: "The assistant could not finish this answer.",
  answer_unfinished: "This answer ended before it was complete.",
  empty_reply: "The assistant sent no answer.",
  sign_in_required: "Please sign in to chat.",
  viewer_changed: "Someone else is signed in now, so the chat has started afresh.",
  signedOut: "You were signed out, so the chat has started afresh.",
  not_sent: "The page was left before your message was sent.",
  files_needed: "Attach your files again, then send.",
  forbidden: "You are not allowed to do this.",
  agent_not_allowed: "This assistant is not available here.",
  not_found: "This is no longer available.",
  too_large: "This is too large to send.",
  rate_limited: "You are going too fast.",
  overloaded: "The assistant is busy.",
  upstream_unreachable: "The assistant cannot be reached.",
  upstream_timeout: "The assistant took too long to answer.",
  upstream_error: "The assistant ran into a problem.",
};
const t = translator(ENGLISH);

/** @type {Record<number, keyof typeof ENGLISH>} A proxy or AGO may refuse in its own words. */
const BY_STATUS = { 401: "sign_in_required", 413: "too_large", 429: "rate_limited", 503: "overloaded" };

/** @param {number} seconds */
function fromNow(seconds) {
  const format = new Intl.RelativeTimeFormat(wording.locale);
  if (seconds > 5400) return format.format(Math.ceil(seconds / 3600), "hour");
  return seconds > 90 ? format.format(Math.ceil(seconds / 60), "minute") : format.format(Math.ceil(seconds), "second");
}

/**
 * @param {import("../client/types.js").ChatError} error
 * @param {HTMLElement} alert
 */
export function describe({ code, statusCode = 0, retryAfter = 0, message }, alert) {
  let key = Object.hasOwn(ENGLISH, code) ? /** @type {keyof typeof ENGLISH} */ (code) : BY_STATUS[statusCode];
  if (key === "viewer_changed" && !chat.signedIn) key = "signedOut";
  // The server's own message says more than ours, but only in English.
  const useMessage = !key && code && code !== "http_error" && /^en\b/.test(wording.locale) && !wording.chosen.error;
  const cause = (useMessage && message) || t(key ?? "error");
  alert.textContent = retryAfter > 0 ? `${cause} ${t("retryIn", { when: fromNow(retryAfter) })}` : cause;
  if (retryAfter > 0) setTimeout(() => (alert.textContent = t("retryNow")), Math.min(retryAfter * 1000, 2 ** 31 - 1));
}
