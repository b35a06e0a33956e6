/** What the tab keeps for a ticket's view, through a page load or the end of a session. */

import { callsOf } from "../../core/model/messages.js";

/** @import { Chat, ToolCall } from "../../core/types.js" */
/** @import { Created } from "./create.js" */
/** @import { Values } from "./definition.js" */

/**
 * @typedef {object} Draft
 * @property {Values} [values]
 * @property {string[]} [fileNames]
 * @property {object} [sent] The ticket that may have reached AGO, until the agent has been told of it.
 * @property {Created} [created]
 */

/** @type {(chat: Chat, callId: string) => Draft} */
export const draftOf = (chat, callId) => chat.recall(callId) ?? {};

/** @type {(chat: Chat, callId: string, changes: Draft) => void} */
export const saveDraft = (chat, callId, changes) => chat.remember(callId, { ...draftOf(chat, callId), ...changes });

/** @param {ToolCall} call */
export const isOffer = ({ type, toolName, raw }) =>
  type === "form" && toolName === "ago_ticketing" && raw.display_mode !== "collapsible";

/** @param {Chat} chat */
export const offersIn = (chat) => chat.messages.flatMap(callsOf).filter(isOffer);

/**
 * The last offer that the visitor wrote in, unless a ticket has been created since.
 * @param {Chat} chat
 */
export function unfinishedOffer(chat) {
  /** @param {ToolCall} offer */
  const isCreated = ({ id, data }) => data?.success || chat.decisions[id] || draftOf(chat, id).created;
  const last = offersIn(chat).findLast((offer) => isCreated(offer) || draftOf(chat, offer.id).values);
  return last && !isCreated(last) ? last : undefined;
}
