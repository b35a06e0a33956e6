/** A failure, in the visitor's words. */

import { button, h } from "./dom.js";
import { t, wording } from "./strings.js";

/**
 * @param {any} error A `ChatError`, or our own words.
 * @param {() => unknown} [retry]
 * @param {string} [label] Of the button that calls `retry`.
 */
export function alertFor(error, retry, label = t("retry")) {
  const text = h("p", "", { role: "alert", dir: "auto" });
  const element = h("div", "error", {}, text, retry ? button("button retry", label, retry) : "");

  /** These two need no further file, which is as well: none can be fetched. @param {{ code: string }} failure */
  function explainUnreachable({ code }) {
    text.append(code === "outdated" ? wording.chosen.outdated : t("network_error"));
    if (code !== "outdated") return;
    element.querySelector("button")?.remove();
    element.append(button("button retry", t("reload"), () => location.reload()));
  }

  if (typeof error === "string") text.append(error);
  else if (error.code === "network_error" || error.code === "outdated") explainUnreachable(error);
  else {
    element.classList.add("wordless");
    import("./failures/index.js")
      .then(({ describe }) => describe(error, text), explainUnreachable)
      .finally(() => element.classList.remove("wordless"));
  }
  return element;
}
