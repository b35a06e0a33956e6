/** Views that only tell what the agent is doing. */

import { h, set, setText } from "../dom.js";
import { framed, nameOf, standingOf } from "./parts.js";
import { t } from "./strings.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { DrawView } from "./types.js" */

/** @type {(element: HTMLElement, call: ToolCall, update: (call: ToolCall) => void) => import("./types.js").CallView} */
function drawnView(element, call, update) {
  update(call);
  return { element, update };
}

/** @type {DrawView} */
export function drawActivity(first) {
  const element = h("div", "activity");
  const label = h("span", "", { dir: "auto" });
  const bar = h("progress");
  let status = "";
  return drawnView(element, first, (call) => {
    const text = call.message || nameOf(call);
    setText(label, text);
    // Only for a new status, or each move of the bar would start the spinner's turn again.
    if (call.status !== status) {
      const { mark, words, setback } = standingOf(call, t("done"));
      element.replaceChildren(mark, label, h("span", setback ? "outcome" : "unseen", {}, words));
    }
    status = call.status;
    const fraction = call.type === "progress_indicator" && status === "running" && call.data?.fraction;
    if (!Number.isFinite(fraction)) return bar.remove();
    set(bar, { value: fraction, ariaLabel: text });
    if (!bar.parentNode) element.append(bar);
  });
}

/** @type {DrawView} */
export function drawReasoning(first) {
  const text = h("p", "", { dir: "auto" });
  const element = h("details", "reasoning", {}, h("summary", "", {}, t("reasoning")), text);
  return drawnView(element, first, ({ message }) => setText(text, message ?? ""));
}

/** For a type that the widget cannot draw. Any HTML that comes with it is never run. @type {DrawView} */
export function drawUnknown(first) {
  const element = h("div");
  return drawnView(element, first, (call) => {
    element.replaceChildren(framed(nameOf(call), h("p", "hint", { dir: "auto" }, call.message || t("unsupported"))));
  });
}
