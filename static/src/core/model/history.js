/** Turns AGO's history into messages, and merges it with what is on show. Everything here is pure. */

import { withCall, withText } from "./assembly.js";
import { answerFailed, emptyReply } from "./errors.js";
import { attachmentFrom, callsOf, handoffFrom, isBlank, isFinal, isOpen, itemsOf } from "./messages.js";
import { lastStatus, newMessage, textOf, toolCallFrom, withStatuses } from "./messages.js";

/** @import { ConversationSummary, Message } from "../types.js" */

/** @typedef {ReturnType<typeof conversationFrom>} Conversation */

const ROLES = ["user", "assistant", "staff", "system"];
const EVENTS = ["handoff_requested", "handoff_accepted", "handoff_transferred", "handoff_ended"];

/** @param {any} wire @returns {ConversationSummary} */
export const summaryFrom = (wire) => ({
  id: wire.id,
  title: wire.title ?? "",
  lastMessageDate: new Date(wire.last_message_at ?? wire.last_message_date ?? wire.created_at),
});

/** What a system message reports, if it is one that the visitor is shown. @param {string} content */
function noticeFrom(content) {
  try {
    const { event, available, agent_name: author } = JSON.parse(content);
    if (!EVENTS.includes(event)) return {};
    return {
      event: event === "handoff_requested" && available === false ? "handoff_offline" : event,
      author: author ?? undefined,
    };
  } catch {
    return {};
  }
}

/** Once a browser function's call has a result, history keeps it as a status line under a prefixed name. @param {any} wire */
function savedCallFrom(wire) {
  const call = toolCallFrom(wire);
  const [, name] = /^client__(.+)/.exec(wire.tool_name) ?? [];
  if (!name || isOpen(call)) return call;
  const data = wire.data ?? { result: wire.result, error: wire.error };
  const asStreamed = { ...wire, type: "client_function", tool_name: name, function_name: name, data };
  return { ...toolCallFrom(asStreamed), raw: wire };
}

/**
 * History does not say where in the text a tool was called, so the calls come first.
 * @param {any} wire @param {string} conversationId @param {number} index
 * @returns {Message}
 */
function messageFrom(wire, conversationId, index) {
  const word = String(wire.role).toLowerCase();
  const role = /** @type {Message["role"]} */ (ROLES.includes(word) ? word : "assistant");
  const message = newMessage(`saved:${wire.id ?? index}`, role, {
    id: wire.id ?? "",
    conversationId,
    status: wire.status ?? "DONE",
    sources: itemsOf(wire.sources),
    followUpReplies: itemsOf(wire.follow_up_replies).map(String),
    attachments: itemsOf(wire.attachments).map(attachmentFrom),
    createdAt: new Date(wire.created_at),
    hidden: wire.hidden === true,
  });
  if (!isFinal(message) && message.status !== "WAITING_CLIENT") message.status = "IN_PROGRESS";
  if (message.status === "ERROR") message.error = answerFailed();
  if (role === "system") return { ...message, ...noticeFrom(wire.content) };
  const withCalls = itemsOf(wire.tool_call_data).map(savedCallFrom).reduce(withCall, message);
  return withText(withCalls, String(wire.content ?? ""));
}

/**
 * A staff message is by whoever last took the conversation, or else by whoever has it now.
 * @param {Message[]} messages
 * @param {string} [current]
 */
function withAuthors(messages, current) {
  let author = current;
  return messages.map((message) => {
    author = message.author ?? author;
    return message.role === "staff" ? { ...message, author } : message;
  });
}

/** @param {any} wire The reply of `GET /conversations/{id}`. @param {string} id */
export function conversationFrom(wire, id) {
  const messages = itemsOf(wire.messages).map((message, index) => messageFrom(message, id, index));
  const handoff = handoffFrom(wire.handoff);
  const isOffline =
    handoff?.state === "waiting" && messages.findLast(({ event }) => event)?.event === "handoff_offline";
  return {
    ...summaryFrom(wire),
    id,
    messages: withAuthors(messages, handoff?.agentName),
    /** Undefined if the history says nothing about it. */
    handoff: wire.handoff === undefined ? undefined : isOffline ? { ...handoff, offline: true } : handoff,
    /** The answer that AGO is working on in the background, if any. @type {string | undefined} */
    blockingId: wire.interaction?.blocking_message_id ?? undefined,
  };
}

/**
 * An answer that nothing follows any more, as the visitor should see it.
 * @param {Message} answer
 * @param {boolean} mayBeBlank
 */
function closed(answer, mayBeBlank) {
  // A newer message has replaced it, or the tab that it waited for has gone, so it will never end.
  let ending = isFinal(answer) ? answer : { ...answer, status: "CANCELED" };
  if (ending.status === "DONE" && isBlank(ending) && !mayBeBlank)
    ending = { ...ending, status: "ERROR", error: emptyReply() };
  return withStatuses(ending, (call) => lastStatus(call, ending));
}

/**
 * The messages that the visitor is shown.
 * @param {Conversation} conversation
 * @param {string} [runningId] The answer that is still being followed, which is left as it is.
 */
export function transcriptOf({ messages, handoff }, runningId) {
  // Where a person answers, the agent may say nothing.
  const hasStaff = Boolean(handoff) || messages.some(({ event }) => event);
  return messages.flatMap((message) => {
    if (message.hidden || (message.role === "system" && !message.event)) return [];
    if (message.role !== "assistant" || message.id === runningId) return message;
    const answer = closed(message, hasStaff);
    return answer.status === "DONE" && isBlank(answer) && !answer.parts.length ? [] : answer;
  });
}

/**
 * An answer with whatever history has that it lacks. History may lag, so nothing is taken away.
 * @param {Message} answer @param {Message} saved
 */
export function caughtUp(answer, saved) {
  const known = new Map(callsOf(answer).map((call) => [call.id, call]));
  const news = callsOf(saved).filter((call) => {
    const shown = known.get(call.id);
    return call.id && (!shown || (isOpen(shown) && !isOpen(call)));
  });
  const next = news.reduce(withCall, answer);
  return textOf(next).startsWith(textOf(saved)) ? next : withText(next, textOf(saved));
}

/**
 * Maps the id of each message in history to its index among those on show. A message sent from this page has no id, so
 * it is found through its answer: it is the visitor's last message before that answer.
 * @param {Message[]} shown @param {Message[]} saved
 */
function placesOf(shown, saved) {
  const places = new Map(shown.map(({ id }, index) => [id, index]));
  places.delete("");
  let question = "";
  for (const { id, role } of saved) {
    if (role === "user") question = id;
    const place = (places.get(id) ?? 0) - 1;
    if (role === "assistant" && question && !places.has(question) && isQuestionAt(shown, place)) {
      places.set(question, place);
    }
  }
  return places;
}

/** Whether this is a message from this page, directly above its answer. @param {Message[]} shown @param {number} place */
const isQuestionAt = (shown, place) => !shown[place]?.id && shown[place]?.key === `${shown[place + 1]?.key}:asked`;

/**
 * What is on show, with the messages that history has besides, in history's order.
 * @param {Message[]} shown @param {Message[]} saved
 */
export function merged(shown, saved) {
  const places = placesOf(shown, saved);
  /** @type {Message[]} */
  const messages = [];
  let next = 0;
  /**
   * A message to staff gets no answer, so `placesOf` cannot find it.
   * @type {(message: Message, index: number) => boolean}
   */
  const isUnanswered = ({ id, role }, index) =>
    index >= next && role === "user" && !id && !(isQuestionAt(shown, index) && shown[index + 1].id);
  for (const message of saved) {
    const known = places.get(message.id);
    // The next new user message in history replaces it, even if that one was written in another tab.
    const place = known ?? (message.role === "user" ? shown.findIndex(isUnanswered) : -1);
    if (place < 0) {
      // An answer that AGO never named stays under its question.
      while (shown[next]?.role === "assistant" && !shown[next].id) messages.push(shown[next++]);
      messages.push(message);
    } else if (place >= next) {
      const own = known === undefined ? { ...message, key: shown[place].key } : shown[place];
      const isAnswer = own.role === "assistant" && own.status === "DONE" && message.status === "DONE";
      messages.push(
        ...shown.slice(next, place),
        isAnswer ? caughtUp(own, message) : own.id ? own : { ...own, id: message.id },
      );
      next = place + 1;
    }
  }
  return [...messages, ...shown.slice(next)];
}
