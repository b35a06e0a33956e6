/** Views that only tell what the agent is doing. */

import { h, setText } from "../dom.js";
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
  return drawnView(element, first, (call) => {
    const { mark, words, setback } = standingOf(call, t("done"));
    const label = h("span", "", { dir: "auto" }, call.message || nameOf(call));
    element.replaceChildren(mark, label, h("span", setback ? "outcome" : "unseen", {}, words));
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
