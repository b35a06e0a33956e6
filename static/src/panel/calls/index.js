/** The registry of views: which one draws a tool call. `types.js` says what a view is. */

import { addStyles } from "../styles.js";
import { drawActivity, drawReasoning, drawUnknown } from "./activity.js";
import { drawAsked, isAsked } from "./asked.js";
import css from "./calls.css";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { DrawView } from "./types.js" */

/**
 * The first row that matches wins. A view is kept, and updated, for as long as its row goes on matching.
 * @type {[matches: (call: ToolCall) => unknown, load: () => DrawView | Promise<DrawView>][]}
 */
const VIEWS = [
  [({ type }) => type === "reasoning", () => drawReasoning],
  [
    ({ type, toolName }) => type === "form" && toolName === "ago_ticketing",
    async () => (await import("../../features/tickets/view.js")).drawView,
  ],
  [({ type }) => type === "card", async () => (await import("../../features/cards/index.js")).drawView],
  [isAsked, () => drawAsked],
  [({ type }) => ["status_message", "progress_indicator", "client_function"].includes(type), () => drawActivity],
];

/** @param {ToolCall} call */
export function viewFor(call) {
  addStyles(css);
  const row = VIEWS.find(([matches]) => matches(call));
  return row ? row[1]() : drawUnknown;
}
