/** Tells a failure in the visitor's language. */

import { button, h } from "./dom.js";
import { known, t, wording } from "./strings.js";

/** @type {Record<number, string>} A proxy or AGO may refuse in its own words. */
const BY_STATUS = { 401: "sign_in_required", 413: "too_large", 429: "rate_limited", 503: "overloaded" };

/**
 * @param {any} error A `ChatError`, or our own words as `text`.
 * @param {() => unknown} [retry]
 */
export function alertFor(error, retry) {
  const { code, statusCode, retryAfter, message } = error;
  const fromServer = code !== "http_error" && /^en\b/.test(wording.locale) && !wording.chosen.error && message;
  const cause = error.text || known(code) || known(BY_STATUS[statusCode]) || fromServer || t("error");
  const text = h("p", "", { role: "alert", dir: "auto" }, cause);
  if (retryAfter > 0) {
    const [size, unit] = retryAfter > 5400 ? [3600, "hour"] : retryAfter > 90 ? [60, "minute"] : [1, "second"];
    const when = new Intl.RelativeTimeFormat(wording.locale).format(
      Math.ceil(retryAfter / size),
      /** @type {any} */ (unit),
    );
    text.append(" ", t("retryIn", { when }));
    setTimeout(() => text.replaceChildren(t("retryNow")), Math.min(retryAfter * 1000, 2 ** 31 - 1));
  }
  return h("div", "error", {}, text, retry ? button("button retry", t("retry"), retry) : "");
}
