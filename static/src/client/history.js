/** AGO's history: the list of conversations, and one brought back. */

import { AgoError, API, backOff, load, pathTo } from "./http.js";
import { attachmentFrom, callsOf, isEmpty, isFinal, itemsOf, lastStatus, newMessage } from "./messages.js";
import { snapshot, textOf, toolCallFrom } from "./messages.js";
import { Turn } from "./turn.js";

/** @import { ChatState } from "./chat.js" */
/** @import { Api } from "./http.js" */
/** @import { Message, Stored } from "./types.js" */

/** @typedef {{ open_turns: { message_id: string, conversation_id: string }[] }} Session */

const ROLES = ["user", "assistant", "staff", "system"];
/** How often to look for an answer that AGO had not named yet. */
export const SEARCHES = 3;
const JUST_SENT_MS = 60_000;

/** @param {any} wire */
const summaryFrom = (wire) => ({
  id: wire.id,
  title: wire.title ?? "",
  lastMessageDate: new Date(wire.last_message_at ?? wire.last_message_date ?? wire.created_at),
});

/** @param {string} content */
function systemEvent(content) {
  try {
    return JSON.parse(content).event;
  } catch {
    return undefined;
  }
}

/**
 * History does not say where in the text a tool was called, so the calls come first.
 * @param {any} wire
 * @param {string} conversationId
 */
function messageFrom(wire, conversationId) {
  const role = String(wire.role).toLowerCase();
  const message = newMessage(/** @type {Message["role"]} */ (ROLES.includes(role) ? role : "assistant"), {
    id: wire.id,
    conversationId,
    status: wire.status ?? "DONE",
    parts: itemsOf(wire.tool_call_data).map((call) => ({ type: "tool", call: toolCallFrom(call) })),
    sources: itemsOf(wire.sources),
    followUpReplies: itemsOf(wire.follow_up_replies).map(String),
    attachments: itemsOf(wire.attachments).map(attachmentFrom),
    createdAt: new Date(wire.created_at),
    hidden: wire.hidden === true,
  });
  if (role === "system") message.event = systemEvent(wire.content);
  else if (wire.content) message.parts.push({ type: "text", text: String(wire.content) });
  if (!isFinal(message) && message.status !== "WAITING_CLIENT") message.status = "IN_PROGRESS";
  if (message.status === "ERROR")
    message.error = new AgoError("The assistant could not finish its answer.", "answer_failed");
  return message;
}

/** @param {Message} message */
export const isShown = (message) => !message.hidden && (message.role !== "system" || Boolean(message.event));

/** @param {Api} api @param {number} [page] @param {number} [pageSize] */
export async function list(api, page, pageSize) {
  const query = new URLSearchParams();
  if (page) query.set("page", String(page));
  if (pageSize) query.set("page_size", String(pageSize));
  const reply = await api.json(`${API}/conversations?${query}`);
  // Older tenants send `items`, unpaged.
  const data = itemsOf(reply.data ?? reply.items).map(summaryFrom);
  return { data, hasMore: Boolean(reply.has_more), total: reply.total ?? data.length };
}

/** @param {Api} api @param {string} id @param {AbortSignal} [signal] */
export async function read(api, id, signal) {
  const reply = await api.json(pathTo("conversations", id), { signal });
  const messages = itemsOf(reply.messages).map((wire) => messageFrom(wire, id));
  const answered = messages
    .flatMap(callsOf)
    .filter((call) => call.type === "client_function" && call.status === "done");
  if (answered.length) {
    const { statusOf } = await load("calls");
    for (const call of answered) call.status = statusOf(call.data ?? {});
  }
  return { ...summaryFrom(reply), id, messages, handoff: reply.handoff };
}

/**
 * The vendor's `Conversation`.
 * @param {Awaited<ReturnType<typeof read>>} conversation
 */
export const forPage = ({ id, title, lastMessageDate, messages }) => ({
  id,
  title,
  lastMessageDate,
  messages: messages.map(snapshot),
});

/**
 * Goes to a conversation. Sends wait for it, and fail with it, so that none lands in the one that was on show.
 * @param {ChatState} chat @param {string} id
 * @param {boolean} [own] Whether to run the functions that it waits for.
 */
export async function pick(chat, id, own = false) {
  if (id === chat.conversationId) return chat.busy ? undefined : open(chat, id, { own });
  chat.show({ phase: "loading" });
  const { signal, viewer } = chat;
  const opening = open(chat, id, { own });
  viewer.starting = opening.catch((error) => {
    if (signal.aborted) return;
    // The next start brings back the earlier conversation, which storage still names.
    viewer.starting = undefined;
    chat.set({ phase: "unavailable", error });
  });
  await opening;
}

/**
 * Shows a conversation, and follows its last answer if that is still running.
 * @param {ChatState} chat
 * @param {string} id
 * @param {{ own: boolean, runningId?: string }} how
 */
async function open(chat, id, { own, runningId }) {
  const { signal, turn: before } = chat;
  const conversation = await read(chat.api, id, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!conversation || signal.aborted || chat.turn !== before) return;

  const messages = conversation.messages.filter(isShown);
  // AGO may not list an answer until it is finished.
  if (runningId && !conversation.messages.some((message) => message.id === runningId)) {
    messages.push(newMessage("assistant", { id: runningId, conversationId: id, status: "IN_PROGRESS" }));
  }
  const last = messages.at(-1);
  // The visitor is back before the answer that this page asked for has paused, so nothing in it is stale.
  own ||= last?.status === "IN_PROGRESS" && last.id === chat.page.offeredTo?.id;
  const isAbandoned = !own && !runningId && last?.status === "WAITING_CLIENT";
  const running = last?.role === "assistant" && !isFinal(last) && !isAbandoned ? last : undefined;
  for (const message of messages) {
    if (message === running) continue;
    // A newer message has replaced it, or the tab that it waited for has gone, so it will never end.
    if (!isFinal(message)) message.status = "CANCELED";
    for (const call of callsOf(message)) call.status = lastStatus(call, message);
  }
  const isHeld = ["waiting", "human"].includes(conversation.handoff?.state);
  if (last?.role === "assistant" && last.status === "DONE" && isEmpty(last) && !isHeld) {
    Object.assign(last, { status: "ERROR", error: new AgoError("The assistant sent no answer.", "empty_reply") });
  }

  chat.show({ phase: "ready", messages, conversationId: id, title: conversation.title, busy: Boolean(running) });
  if (running) {
    const turn = Object.assign(new Turn(chat, running), { own });
    if (turn.paused) turn.answer.beforePause = textOf(running);
    chat.set({ turn });
    turn.follow();
  }
  if (conversation.handoff) chat.setHandoff(conversation.handoff);
  chat.page.emit("conversation:loaded", forPage(conversation));
}

/**
 * Brings back what this browser was showing. Without a record, as where storage is blocked, that is a running answer.
 * @param {ChatState} chat @param {Stored | undefined} record @param {Session} session
 */
export async function restore(chat, record, session) {
  const { api, signal } = chat;
  let id = record?.conversationId;
  /** @param {Session} session */
  const runningIn = (session) => session.open_turns.findLast((turn) => !id || turn.conversation_id === id);
  let running = runningIn(session);
  // A tab that was opened from another gets a copy of its record. Only a page that has gone hands its turn on.
  let own = !record || Boolean(record.turn && (record.left || Reflect.get(document, "wasDiscarded")));
  let unsent = "";
  /** A conversation that is gone is no reason to refuse a new one. @param {AgoError} error */
  const unlessGone = (error) => {
    if (![403, 404].includes(error.statusCode ?? 0)) throw error;
    return false;
  };
  if (!record) id = running?.conversation_id;
  else if (record.turn === true) {
    // The page was left before AGO had named the answer, and it may not have yet.
    for (let attempt = 0; !running && attempt < SEARCHES; attempt++) {
      await backOff(attempt);
      running = runningIn(await api.json("session", { signal }));
    }
    const likely = id || (running?.conversation_id ?? (await justStarted(api)));
    if (likely && (await endsWith(chat, likely, record.sent).catch(unlessGone))) id = likely;
    else {
      if (own) unsent = String(record.sent ?? "");
      [own, running] = [false, undefined];
    }
  }
  const runningId = running?.message_id;
  const opened = id && (await open(chat, id, { own, runningId }).then(() => true, unlessGone));
  if (!opened && !signal.aborted) chat.newChat();
  if (unsent && api.viewer === record?.viewer) {
    giveBack(chat, unsent, new AgoError("The page was left before your message was sent.", "not_sent"));
  }
}

/**
 * Whether a conversation's last question is this text. A hidden message's text is not kept.
 * @param {ChatState} chat @param {string} id
 */
async function endsWith({ api, signal }, id, text = "") {
  const asked = (await read(api, id, signal)).messages.findLast((message) => message.role === "user");
  return !asked || (asked.hidden ? "" : textOf(asked).trim()) === String(text).trim();
}

/** @param {ChatState} chat @param {string} text @param {AgoError} error */
function giveBack(chat, text, error) {
  chat.set({ error, draft: chat.draft.includes(text) ? chat.draft : [text, chat.draft].filter(Boolean).join("\n") });
}

/**
 * Sends again a question that was read from history. Its files are not in the browser any more.
 * @param {ChatState} chat
 */
export function askAgain(chat) {
  const asked = chat.messages.findLast((message) => message.role === "user");
  if (!asked || chat.busy) return false;
  if (!asked.attachments.length) return chat.send(textOf(asked));
  giveBack(chat, textOf(asked), new AgoError("Attach your files again, then send.", "files_needed"));
  return false;
}

/** @param {Api} api */
export async function justStarted(api) {
  const [newest] = (await list(api, 1, 1)).data;
  return newest && Date.now() - newest.lastMessageDate.getTime() < JUST_SENT_MS ? newest.id : undefined;
}
