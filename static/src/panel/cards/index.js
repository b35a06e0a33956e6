/** The registry of cards: which one draws a tool call. `types.js` says what a card is. */

import { addStyles } from "../styles.js";
import { drawActivity, drawReasoning, drawUnknown } from "./activity.js";
import css from "./cards.css";
import { drawApproval, drawConfirmation, isUnapproved } from "./question.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { DrawCard } from "./types.js" */

/**
 * The first row that matches wins. A card is kept, and updated, for as long as its row goes on matching.
 * @type {[matches: (call: ToolCall) => unknown, load: () => DrawCard | Promise<DrawCard>][]}
 */
const CARDS = [
  [({ type }) => type === "reasoning", () => drawReasoning],
  [({ type }) => type === "confirmation_input", () => drawConfirmation],
  [isUnapproved, () => drawApproval],
  [({ type }) => ["status_message", "progress_indicator", "client_function"].includes(type), () => drawActivity],
  [
    ({ type, toolName }) => type === "form" && toolName === "ago_ticketing",
    async () => (await import("../../features/tickets/card.js")).drawCard,
  ],
  [
    ({ type, formSchema }) => type === "form" && (formSchema?.properties || formSchema?.$ref),
    async () => (await import("../../features/forms/card.js")).drawCard,
  ],
];

/** @param {ToolCall} call */
export function cardFor(call) {
  addStyles(css);
  const row = CARDS.find(([matches]) => matches(call));
  return row ? row[1]() : drawUnknown;
}
