/** Tells a page that draws its own chat of the changes that no answer's events cover. */

import { snapshot } from "../core/messages.js";

/** @import { Chat } from "../core/types.js" */

/**
 * The conversation on show. `earlier` holds what was said as a guest, on a site that carries it over sign-in.
 * @param {Chat} chat
 */
export const conversationOf = ({ conversationId, title, handoff, messages, earlier }) => ({
  id: conversationId,
  title,
  handoff,
  messages: messages.map(snapshot),
  earlier: earlier.map(snapshot),
});

/** @param {Chat} chat */
export function announceChanges(chat) {
  const { page } = chat;
  let handoff = "null";
  let known = chat.messages;
  chat.subscribe(({ type }) => {
    if (type === "text") return;
    const before = known;
    known = chat.messages;
    if (type === "reset") page.emit("conversation:changed", conversationOf(chat));
    else if (known.length > before.length) {
      const keys = new Set(before.map(({ key }) => key));
      const fromHistory = known.filter(({ key, id }) => id && !keys.has(key));
      for (const message of fromHistory) if (message.role === "staff") page.emit("message:staff", snapshot(message));
      const hasOthers = fromHistory.some(({ role }) => role === "user" || role === "assistant");
      if (hasOthers) page.emit("conversation:changed", conversationOf(chat));
    }
    if (handoff === JSON.stringify(chat.handoff)) return;
    handoff = JSON.stringify(chat.handoff);
    page.emit("handoff:changed", chat.handoff);
  });
}
