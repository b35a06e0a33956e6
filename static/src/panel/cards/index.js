/** The registry of cards: which one draws a tool call. `types.js` says what a card is. */

import { addStyles } from "../styles.js";
import { drawActivity, drawReasoning, drawUnknown } from "./activity.js";
import { drawAsked, isAsked } from "./asked.js";
import css from "./cards.css";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { DrawCard } from "./types.js" */

/**
 * The first row that matches wins. A card is kept, and updated, for as long as its row goes on matching.
 * @type {[matches: (call: ToolCall) => unknown, load: () => DrawCard | Promise<DrawCard>][]}
 */
const CARDS = [
  [({ type }) => type === "reasoning", () => drawReasoning],
  [
    ({ type, toolName }) => type === "form" && toolName === "ago_ticketing",
    async () => (await import("../../features/tickets/card.js")).drawCard,
  ],
  [isAsked, () => drawAsked],
  [({ type }) => ["status_message", "progress_indicator", "client_function"].includes(type), () => drawActivity],
];

/** @param {ToolCall} call */
export function cardFor(call) {
  addStyles(css);
  const row = CARDS.find(([matches]) => matches(call));
  return row ? row[1]() : drawUnknown;
}
