/** What views are made of. */

import { alertFor } from "../alert.js";
import { h, icon, set } from "../dom.js";
import { wording } from "../strings.js";
import { inWords } from "./in-words.js";
import { t } from "./strings.js";

/** @import { ToolCall } from "../../core/types.js" */

/** @typedef {[label: string, text: string]} Line */

/** @param {ToolCall} call */
export function nameOf({ toolDisplayName, functionName, toolName, type }) {
  const name = functionName || toolName || type;
  const builtIn = (name === "navigateToPage" || name === "setPageState") && t(name);
  return wording.chosen[`tool:${name}`] || builtIn || toolDisplayName || inWords(name);
}

/** @type {(title: string, ...content: (Node | string)[]) => HTMLElement} */
export const framed = (title, ...content) =>
  h("div", "card", { role: "group", ariaLabel: title }, h("p", "card-title", { dir: "auto" }, title), ...content);

/** @param {Line[]} lines */
export function detailList(lines) {
  const rows = lines.flatMap(([label, text]) => [h("dt", "", {}, label), h("dd", "", { dir: "auto" }, text)]);
  return rows.length ? h("dl", "", {}, ...rows) : "";
}

/**
 * How a call stands, as an icon and in words. Only a call that is known to have succeeded gets the tick.
 * @param {ToolCall} call
 * @param {string} success The words for that case.
 */
export function standingOf({ status }, success) {
  if (status === "done" || status === "confirmed") return { mark: icon("check"), words: success, setback: false };
  if (status === "in_doubt") return { mark: icon("clock"), words: t("inDoubt"), setback: true };
  if (status === "failed" || status === "rejected" || status === "expired" || status === "canceled") {
    return { mark: icon("close"), words: t(status), setback: true };
  }
  return { mark: h("i", "spinner"), words: t("running"), setback: false };
}

/**
 * The line that stands in a view in place of its buttons.
 * @type {(call: ToolCall, success: string) => HTMLElement}
 */
export function outcomeLine(call, success) {
  const { mark, words } = standingOf(call, success);
  // Under "Cancel order 7?", a word such as "Canceled" would read as a yes.
  return h("p", "activity", {}, mark, call.status === "canceled" ? t("notDone") : words);
}

/**
 * Returns a function that runs one request at a time, and shows its failure at the end of `element`. The controls
 * stay enabled meanwhile, or they would lose the focus.
 * @param {HTMLElement} element
 */
export function requester(element) {
  const problem = element.appendChild(h("div", "request-problem"));
  return async (/** @type {() => unknown} */ request) => {
    if (element.hasAttribute("aria-busy")) return;
    set(element, { ariaBusy: "true" });
    problem.replaceChildren();
    try {
      await request();
    } catch (error) {
      problem.append(alertFor(error));
      bringIntoView(problem);
    }
    set(element, { ariaBusy: null });
  };
}

/** The end of a long form may be far from where the visitor pressed Enter. @param {HTMLElement} news */
export function bringIntoView(news) {
  // An alert has its full size only once its words have been fetched.
  const observer = new ResizeObserver(() => {
    news.scrollIntoView({ block: "nearest" });
    if (!news.matches(".wordless") && !news.querySelector(".wordless")) observer.disconnect();
  });
  observer.observe(news);
}
