/** Cards that only tell what the agent is doing. */

import { h, setText } from "../dom.js";
import { cardFrame, nameOf, standingOf } from "./parts.js";
import { t } from "./strings.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { DrawCard } from "./types.js" */

/** @type {(element: HTMLElement, call: ToolCall, update: (call: ToolCall) => void) => import("./types.js").Card} */
function drawnCard(element, call, update) {
  update(call);
  return { element, update };
}

/** @type {DrawCard} */
export function drawActivity(first) {
  const element = h("div", "activity");
  return drawnCard(element, first, (call) => {
    const { mark, words, setback } = standingOf(call, t("done"));
    const label = h("span", "", { dir: "auto" }, call.message || nameOf(call));
    element.replaceChildren(mark, label, h("span", setback ? "outcome" : "unseen", {}, words));
  });
}

/** @type {DrawCard} */
export function drawReasoning(first) {
  const text = h("p", "", { dir: "auto" });
  const element = h("details", "reasoning", {}, h("summary", "", {}, t("reasoning")), text);
  return drawnCard(element, first, ({ message }) => setText(text, message ?? ""));
}

/** For a type that the widget cannot draw. Any HTML that comes with it is never run. @type {DrawCard} */
export function drawUnknown(first) {
  const element = h("div");
  return drawnCard(element, first, (call) => {
    element.replaceChildren(cardFrame(nameOf(call), h("p", "hint", { dir: "auto" }, call.message || t("unsupported"))));
  });
}
