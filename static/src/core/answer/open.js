/** Puts a conversation from history on show, and follows the answer that is still running in it. */

import { merged, transcriptOf } from "../model/history.js";
import { callsOf, isFinal, isOpen, newMessage } from "../model/messages.js";
import { withQuestions } from "../model/questions.js";
import { read } from "../net/conversations.js";

/** @import { Needs } from "../parts.js" */
/** @import { Message, State, TurnState } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "page" | "records" | "store">} Parts */

/** @param {Parts} parts @param {string} id @param {AbortSignal} signal */
async function readWithQuestions(parts, id, signal) {
  const conversation = await read(parts, id, signal);
  const { decisions, lastViewer } = parts.store.state;
  const notes = parts.records.notes.all(lastViewer);
  const messages = conversation.messages.map((message) => {
    const asked = notes[`asked:${message.id}`];
    return asked ? withQuestions(message, asked, decisions) : message;
  });
  return { ...conversation, messages };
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
 * @param {Parts} parts @param {Message[]} messages @param {Message | undefined} running @param {boolean} own
 * @param {(fields: Partial<State>) => void} show
 */
function showAndFollow({ answers, store }, messages, running, own, show) {
  if (!running) return show({ messages });
  const answer = fromTheStart(running);
  /** @type {TurnState} */
  const turn = { key: answer.key, phase: "streaming", own, source: "stream" };
  // A call that history shows as answered stays answered, even if a replay shows it as open.
  const answered = callsOf(answer).map(({ id, status }) => [id, status]);
  const decisions = { ...Object.fromEntries(answered), ...store.state.decisions };
  show({ messages: messages.map((message) => (message.key === answer.key ? answer : message)), turn, decisions });
  if (store.state.turn === turn) Object.assign(answers.begin(answer, own), { saved: running }).follow();
}

/**
 * Shows a conversation, and follows its last answer if that is still running. Resolves with true, or with nothing if
 * the visitor has gone on meanwhile.
 * @param {Parts} parts
 * @param {string} id
 * @param {object} how
 * @param {boolean | string} how.own Whether to run the functions that it waits for, or of which answer.
 * @param {string} [how.runningId] The answer that the server says is running.
 * @param {string} [how.upTo] Leaves out the messages after this one, and follows nothing.
 */
export async function open(parts, id, { own, runningId, upTo }) {
  const { answers, page, store } = parts;
  const { signal } = store;
  const before = answers.turn;
  const conversation = await readWithQuestions(parts, id, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  if (!conversation || signal.aborted || answers.turn !== before) return;

  const end = conversation.messages.findIndex((message) => message.id === upTo) + 1;
  const messages = conversation.messages.slice(0, end || undefined);
  // AGO may not list an answer until it is finished.
  if (runningId && !messages.some((message) => message.id === runningId)) {
    messages.push(
      newMessage(`saved:${runningId}`, "assistant", { id: runningId, conversationId: id, status: "IN_PROGRESS" }),
    );
  }
  const last = messages.findLast(({ role }) => role === "user" || role === "assistant");
  own = own === true || own === last?.id;
  // This page asked for the answer and it has not paused yet, so this page may still run its functions.
  own ||= last?.status === "IN_PROGRESS" && last.id === answers.ownAnswerId;
  const isAbandoned = upTo !== undefined || (!own && !runningId && last?.status === "WAITING_CLIENT");
  const running = last?.role === "assistant" && !isFinal(last) && !isAbandoned ? last : undefined;

  const { title, handoff = null } = conversation;
  showAndFollow(parts, transcriptOf({ ...conversation, messages }, running?.id), running, own, (fields) =>
    store.show({ ...fields, conversationId: id, title, handoff }),
  );
  page.announcer?.loaded(conversation);
  return true;
}

/**
 * Adds what history has gained to the conversation on show. It first waits for a running answer to end.
 * @param {Parts} parts
 * @returns {Promise<void>}
 */
export async function refresh(parts) {
  const { answers, store } = parts;
  const { signal } = store;
  while (store.state.turn && answers.turn && !answers.turn.over) await answers.turn.ended;
  const before = answers.turn;
  if (signal.aborted) return;
  const conversation = await readWithQuestions(parts, store.state.conversationId, signal);
  if (signal.aborted) return;
  if (answers.turn !== before) return refresh(parts);

  const last = conversation.messages.at(-1);
  const isNew = !store.state.messages.some(({ id }) => id === last?.id);
  const running = isNew && last?.role === "assistant" && !isFinal(last) ? last : undefined;
  const messages = merged(store.state.messages, transcriptOf(conversation, running?.id));
  const { handoff = store.state.handoff } = conversation;
  showAndFollow(parts, messages, running, false, (fields) => store.dispatch("refreshed", { ...fields, handoff }));
}
