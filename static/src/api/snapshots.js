/** Messages and conversations as the page's own code gets them. */

import { callsOf, textOf } from "../core/model/messages.js";

/** @import { Conversation } from "../core/model/history.js" */
/** @import { Chat, Message } from "../core/types.js" */

/** A copy, with the fields of the vendor's `AgoMessage`. @param {Message} message */
export const snapshot = (message) => ({
  ...message,
  parts: message.parts.map((part) => ({ ...part })),
  content: textOf(message),
  toolCalls: callsOf(message),
});

/** The vendor's `Conversation`. @param {Conversation} conversation */
export const savedConversation = ({ id, title, lastMessageDate, messages }) => ({
  id,
  title,
  lastMessageDate,
  messages: messages.map(snapshot),
});

/**
 * The conversation on show. `earlier` holds what was said as a guest, on a site that carries it over sign-in.
 * @param {Chat} chat
 */
export const currentConversation = ({ conversationId, title, handoff, messages, earlier }) => ({
  id: conversationId,
  title,
  handoff,
  messages: messages.map(snapshot),
  earlier: earlier.map(snapshot),
});
