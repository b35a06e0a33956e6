/** Turns what happens in the core into the page API's events. A page with only the panel never downloads this. */

import { callsOf, textOf } from "../core/model/messages.js";
import { currentConversation, savedConversation, snapshot } from "./snapshots.js";

/** @import { Needs } from "../core/parts.js" */
/** @import { Announcer, Chat, Message } from "../core/types.js" */

/** @param {Message} answer */
const idsOf = ({ conversationId, id }) => ({ conversationId, messageId: id });

/**
 * The text by which an answer has grown. A rewrite is no growth.
 * @param {Message} before
 * @param {Message} answer
 * @param {any} frame
 */
function addedText(before, answer, frame) {
  if (typeof frame.content === "string" && typeof frame.full_content !== "string") return frame.content;
  const [earlier, text] = [textOf(before), textOf(answer)];
  return text.startsWith(earlier) ? text.slice(earlier.length) : "";
}

/** @param {Needs<"browser" | "page">} parts @returns {Announcer} */
export const announcerFor = ({ browser, page }) => ({
  changed(before, answer, frame) {
    const ids = idsOf(answer);
    if (answer.id !== before.id) page.emit("message:start", ids);
    const known = new Set(callsOf(before).map(({ raw }) => raw));
    for (const call of callsOf(answer).filter(({ raw }) => !known.has(raw))) {
      page.emit("toolCall:received", call);
      if (call.type === "form") page.emit("toolCall:form", call);
    }
    const content = addedText(before, answer, frame);
    if (content) page.emit("message:chunk", { content, ...ids });
    if (frame.title && !frame.tool_call_data) {
      page.emit("conversation:title", { conversationId: ids.conversationId, title: frame.title });
    }
    if (answer.status === before.status) return;
    if (answer.status === "WAITING_CLIENT") {
      page.emit("message:waiting-client", { ...ids, waitingToolCallIds: frame.waiting_tool_call_ids ?? [] });
    }
    if (answer.status === "DONE") page.emit("message:answer-complete", snapshot(answer));
  },

  ended(answer) {
    const { error, status } = answer;
    const ids = idsOf(answer);
    if (!error || isEndedByAgo(error)) page.emit("message:complete", snapshot(answer));
    if (error) page.emit("message:error", { error: error.message, code: error.code, ...ids });
    if (status === "CANCELED") page.emit("message:stopped", ids);
    // As in the vendor's client, a page may subscribe to this one after `sendMessage` has resolved.
    if (error?.code === "empty_reply") browser.setTimeout(() => page.emit("message:empty", ids));
  },

  loaded: (conversation) => page.emit("conversation:loaded", savedConversation(conversation)),
});

/** As in the vendor's client, an answer that AGO itself ended badly still completes. @param {{ code: string }} error */
export const isEndedByAgo = ({ code }) => ["answer_failed", "empty_reply"].includes(code);

/** Announces the changes that belong to no answer. @param {Chat} chat */
export function announceChanges(chat) {
  const { page } = chat;
  let handoff = "null";
  let known = chat.messages;
  chat.subscribe(({ type }) => {
    if (type === "text") return;
    const before = known;
    known = chat.messages;
    if (type === "reset") page.emit("conversation:changed", currentConversation(chat));
    else if (known.length > before.length) {
      const keys = new Set(before.map(({ key }) => key));
      const fromHistory = known.filter(({ key, id }) => id && !keys.has(key));
      for (const message of fromHistory) if (message.role === "staff") page.emit("message:staff", snapshot(message));
      const hasOthers = fromHistory.some(({ role }) => role === "user" || role === "assistant");
      if (hasOthers) page.emit("conversation:changed", currentConversation(chat));
    }
    if (handoff === JSON.stringify(chat.handoff)) return;
    handoff = JSON.stringify(chat.handoff);
    page.emit("handoff:changed", chat.handoff);
  });
}
