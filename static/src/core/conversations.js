/** Lists, reads and opens the visitor's conversations. */

import { AgoError } from "./errors.js";
import { conversationFrom, merged, summaryFrom, transcriptOf } from "./history.js";
import { API, pathTo } from "./http.js";
import { dropArrived } from "./in-doubt.js";
import { callsOf, isFinal, isOpen, itemsOf, newMessage, textOf } from "./messages.js";
import { isAnswering } from "./state.js";
import { Turn } from "./turn.js";

/** @import { Core } from "./internals.js" */
/** @import { ChatError, ConversationPage, Message, State, TurnState } from "./types.js" */

/** How often to look for an answer that AGO had not named yet. */
export const SEARCHES = 3;
const JUST_SENT_MS = 60_000;

/** @param {ChatError} error */
export const isGone = (error) => [403, 404].includes(error.statusCode ?? 0) && error.code !== "refused";

/** @param {Core} core @param {number} [page] @param {number} [pageSize] @returns {Promise<ConversationPage>} */
export async function list({ api }, page, pageSize) {
  const query = new URLSearchParams();
  if (page) query.set("page", String(page));
  if (pageSize) query.set("page_size", String(pageSize));
  const reply = await api.json(`${API}/conversations?${query}`);
  // Older tenants send `items`, unpaged.
  const data = itemsOf(reply.data ?? reply.items).map(summaryFrom);
  return { data, hasMore: Boolean(reply.has_more), total: reply.total ?? data.length };
}

/** @param {Core} core @param {string} id @param {AbortSignal} [signal] */
export async function read({ api }, id, signal) {
  return conversationFrom(await api.json(pathTo("conversations", id), { signal }), id);
}

/** The id of a conversation that began a moment ago, if there is one. @param {Core} core */
export async function justStarted(core) {
  const [newest] = (await list(core, 1, 1)).data;
  return newest && Date.now() - newest.lastMessageDate.getTime() < JUST_SENT_MS ? newest.id : undefined;
}

/**
 * A running answer starts from nothing, so that its text arrives once, by replay or from history.
 * Replay leaves out the browser functions that have their result, so those stay.
 * @param {Message} saved
 */
function fromTheStart(saved) {
  const parts = saved.parts.filter(
    (part) => part.type === "tool" && part.call.type === "client_function" && !isOpen(part.call),
  );
  return { ...saved, status: "IN_PROGRESS", parts };
}

/**
 * Puts messages on show, and follows the one that is still running.
 * @param {Core} core @param {Message[]} messages @param {Message | undefined} running @param {boolean} own
 * @param {(fields: Partial<State>) => void} show
 */
function showAndFollow(core, messages, running, own, show) {
  if (!running) return show({ messages });
  const answer = fromTheStart(running);
  /** @type {TurnState} */
  const turn = { key: answer.key, phase: "streaming", own, source: "stream" };
  // What history knows to be answered stays so, whatever a replay says.
  const answered = callsOf(answer).map(({ id, status }) => [id, status]);
  const decisions = { ...Object.fromEntries(answered), ...core.state.decisions };
  show({ messages: messages.map((message) => (message.key === answer.key ? answer : message)), turn, decisions });
  if (core.state.turn === turn) Object.assign(new Turn(core, answer, own), { saved: running }).follow();
}

/**
 * Shows a conversation, and follows its last answer if that is still running.
 * @param {Core} core
 * @param {string} id
 * @param {object} how
 * @param {boolean} how.own Whether to run the functions that it waits for.
 * @param {string} [how.runningId] The answer that the server says is running.
 * @param {Message[]} [how.earlier]
 */
export async function open(core, id, { own, runningId, earlier = [] }) {
  const { signal, turn: before } = core;
  const conversation = await read(core, id, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!conversation || signal.aborted || core.turn !== before) return;

  const messages = [...conversation.messages];
  // AGO may not list an answer until it is finished.
  if (runningId && !messages.some((message) => message.id === runningId)) {
    messages.push(
      newMessage(`saved:${runningId}`, "assistant", { id: runningId, conversationId: id, status: "IN_PROGRESS" }),
    );
  }
  const last = messages.findLast(({ role }) => role === "user" || role === "assistant");
  // The visitor is back before the answer that this page asked for has paused, so nothing in it is stale.
  own ||= last?.status === "IN_PROGRESS" && last.id === core.ownAnswerId;
  const isAbandoned = !own && !runningId && last?.status === "WAITING_CLIENT";
  const running = last?.role === "assistant" && !isFinal(last) && !isAbandoned ? last : undefined;

  const { title, handoff = null } = conversation;
  showAndFollow(core, transcriptOf({ ...conversation, messages }, running?.id), running, own, (fields) =>
    core.show({ ...fields, conversationId: id, title, handoff, earlier }),
  );
  dropArrived(core, conversation);
  core.announcer?.loaded(conversation);
}

/**
 * Goes to a conversation. If it cannot be read now, the next start or send tries it again.
 * @param {Core} core @param {string} id
 * @param {boolean} [own] Whether to run the functions that it waits for.
 */
export async function pick(core, id, own = false) {
  const { records, state } = core;
  if (id === state.conversationId && state.phase === "ready") {
    return isAnswering(state) ? undefined : open(core, id, { own, earlier: state.earlier });
  }
  const { conversationId, earlier } = records.chat();
  core.show({ phase: "loading", earlier: [] });
  const { signal } = core;
  records.updateTab({ conversationId: id, agent: core.page.agent, turn: false, sent: "", earlier: "" });
  const opening = open(core, id, { own }).catch((error) => {
    if (isGone(error) && !signal.aborted) records.updateTab({ conversationId, earlier });
    throw error;
  });
  await core.viewer.load(opening);
  await opening;
}

/**
 * Adds what history has gained to the conversation on show. It first waits for a running answer to end.
 * @param {Core} core
 * @returns {Promise<void>}
 */
export async function refresh(core) {
  const { signal } = core;
  while (core.state.turn && core.turn && !core.turn.over) await core.turn.ended;
  const { turn: before, state } = core;
  if (signal.aborted) return;
  const conversation = await read(core, state.conversationId, signal);
  if (signal.aborted) return;
  if (core.turn !== before) return refresh(core);

  const last = conversation.messages.at(-1);
  const isNew = !core.state.messages.some(({ id }) => id === last?.id);
  const running = isNew && last?.role === "assistant" && !isFinal(last) ? last : undefined;
  const messages = merged(core.state.messages, transcriptOf(conversation, running?.id));
  const { handoff = core.state.handoff } = conversation;
  showAndFollow(core, messages, running, false, (fields) => core.dispatch("refreshed", { ...fields, handoff }));
  dropArrived(core, conversation);
}

/**
 * Sends again a question that was read from history. Its files are not in the browser any more.
 * @param {Core} core @param {string} key Its answer's.
 */
export function askAgain(core, key) {
  const { messages } = core.state;
  const place = messages.findIndex((message) => message.key === key);
  const asked = messages.findLast(({ role }, index) => role === "user" && index < place);
  if (!asked || isAnswering(core.state)) return false;
  if (!asked.attachments.length) return core.outbox.send(textOf(asked));
  if (!core.state.draft.includes(textOf(asked))) core.box.giveBack(textOf(asked));
  core.dispatch("noticed", new AgoError("Attach your files again, then send.", "files_needed"));
  return false;
}
