/** AGO's history: the list of conversations, and one brought back. */

import { AgoError, API, backOff, pathTo } from "./http.js";
import { attachmentFrom, isFinal, itemsOf, newMessage, snapshot, textOf, toolCallFrom } from "./messages.js";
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
 * Shows a conversation, and follows its last answer if that is still running.
 * @param {ChatState} chat
 * @param {string} id
 * @param {{ own: boolean, runningId?: string }} how
 */
export async function open(chat, id, { own, runningId }) {
  const { signal } = chat;
  const opening = (chat.opening = Symbol());
  const conversation = await read(chat.api, id, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!conversation || signal.aborted || chat.opening !== opening) return;

  const messages = conversation.messages.filter(isShown);
  // AGO may not list an answer until it is finished.
  if (runningId && !conversation.messages.some((message) => message.id === runningId)) {
    messages.push(newMessage("assistant", { id: runningId, conversationId: id, status: "IN_PROGRESS" }));
  }
  const last = messages.at(-1);
  const isAbandoned = !own && !runningId && last?.status === "WAITING_CLIENT";
  const running = last?.role === "assistant" && !isFinal(last) && !isAbandoned ? last : undefined;
  // A newer message has replaced these, or the tab that they waited for has gone, so they will never end.
  for (const message of messages) if (message !== running && !isFinal(message)) message.status = "CANCELED";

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
 * Brings back what this browser was showing.
 * @param {ChatState} chat @param {Stored} record @param {Session} session
 */
export async function restore(chat, record, session) {
  const { api, signal } = chat;
  let id = record.conversationId;
  /** @param {Session} session */
  const runningIn = (session) => session.open_turns.findLast((turn) => !id || turn.conversation_id === id);
  let running = runningIn(session);
  if (record.turn === true) {
    // The page was left before AGO had named the answer, and it may not have yet.
    for (let attempt = 0; !running && attempt < SEARCHES; attempt++) {
      await backOff(attempt);
      running = runningIn(await api.json("session", { signal }));
    }
    id ||= running?.conversation_id ?? (await justStarted(api));
  }
  try {
    if (id) return await open(chat, id, { own: Boolean(record.turn), runningId: running?.message_id });
  } catch (error) {
    // A conversation that is gone is no reason to refuse a new one.
    if (![403, 404].includes(/** @type {AgoError} */ (error).statusCode ?? 0)) throw error;
  }
  if (!signal.aborted) chat.newChat();
}

/** @param {Api} api */
export async function justStarted(api) {
  const [newest] = (await list(api, 1, 1)).data;
  return newest && Date.now() - newest.lastMessageDate.getTime() < JUST_SENT_MS ? newest.id : undefined;
}
