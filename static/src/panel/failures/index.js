/** Puts a failure in the visitor's words. */

import { pageChat } from "../../core/page-chat.js";
import { wording } from "../strings.js";
import { ENGLISH, t } from "./strings.js";

/** @import { ChatError } from "../../core/types.js" */
/** @typedef {keyof typeof ENGLISH} Key */

/** @type {Record<number, Key>} A proxy or AGO may refuse in its own words. */
const BY_STATUS = { 401: "unverified", 413: "too_large", 429: "rate_limited", 503: "overloaded" };
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** @param {number} seconds */
function fromNow(seconds) {
  const format = new Intl.RelativeTimeFormat(wording.locale);
  if (seconds > 5400) return format.format(Math.ceil(seconds / 3600), "hour");
  return seconds > 90 ? format.format(Math.ceil(seconds / 60), "minute") : format.format(Math.ceil(seconds), "second");
}

/** @type {(error: ChatError) => Key | undefined} */
function keyOf({ code, statusCode = 0 }) {
  if (code === "viewer_changed" && !pageChat().signedIn) return "signedOut";
  // A bare 401 is from the site's own login. One with a code is AGO refusing the server, which no sign-in mends.
  if (code === "http_error" && statusCode === 401) return "sign_in_required";
  return Object.hasOwn(ENGLISH, code) ? /** @type {Key} */ (code) : BY_STATUS[statusCode];
}

/** @param {ChatError} error */
function causeOf(error) {
  const { code, message, fileName } = error;
  // The site wrote a refusal for this visitor.
  if (code === "refused" && message) return message;
  const key = keyOf(error);
  if (key) return t(key, { name: fileName });
  // The server's own message says more than ours, but only in English.
  const fitsThePanel = code && code !== "http_error" && /^en\b/.test(wording.locale) && !wording.chosen.error;
  return (fitsThePanel && message) || t("error");
}

/** @type {(error: ChatError, alert: HTMLElement) => void} */
export function describe(error, alert) {
  const { retryAfter = 0 } = error;
  alert.textContent = causeOf(error);
  if (!(retryAfter > 0)) return;
  alert.textContent += ` ${t("retryIn", { when: fromNow(retryAfter) })}`;
  setTimeout(() => (alert.textContent = t("retryNow")), Math.min(retryAfter * 1000, LONGEST_TIMEOUT_MS));
}
