/** Gets the rest of an answer whose stream is lost: by replay, or from history when the server has no replay. */

import { AgoError, backOff, load } from "./http.js";
import { callsOf, isFinal, textOf } from "./messages.js";

/** @import { Turn } from "./turn.js" */

/**
 * One try: it reads a replay to its end, or the history once.
 * @param {Turn} turn
 */
export async function reattach(turn) {
  const { chat, message, lastEventId, signal } = turn;
  if (!message.id) await nameTurn(turn);
  if (!turn.gone) {
    const headers = lastEventId ? { "last-event-id": lastEventId } : undefined;
    const replay = await chat.api
      .request(`turns/${encodeURIComponent(message.id)}`, { headers, signal })
      .catch((error) => {
        if (error.statusCode !== 404) throw error;
      });
    if (replay) return lastEventId || !message.parts.length ? turn.read(replay) : startOver(turn, replay);
    turn.gone = true;
  }
  await catchUp(turn);
}

/**
 * Finds the answer whose stream broke before its first frame.
 * @param {Turn} turn
 */
async function nameTurn({ chat, answer, message, signal }) {
  const history = await load("history");
  /** @param {string} id */
  const isNew = (id) => !chat.messages.some((shown) => shown.id === id);
  for (let attempt = 0; attempt < history.SEARCHES; attempt++) {
    /** @type {import("./history.js").Session} */
    const session = await chat.api.json("session", { signal });
    const running = session.open_turns.findLast((turn) => {
      return isNew(turn.message_id) && [turn.conversation_id, ""].includes(message.conversationId);
    });
    if (running) return answer.apply({ message_id: running.message_id, thread: { id: running.conversation_id } });
    await backOff(attempt);
  }
  const id = message.conversationId || (await history.justStarted(chat.api));
  const [asked, last] = id ? (await history.read(chat.api, id, signal)).messages.slice(-2) : [];
  const question = chat.messages.findLast((shown) => shown.role === "user");
  if (!last || !question || !isNew(last.id) || textOf(asked) !== textOf(question)) {
    throw new AgoError("The connection broke before the answer began.", "stream_error");
  }
  answer.apply({ message_id: last.id, thread: { id } });
}

/**
 * A replay from the start takes the place of what history had.
 * @param {Turn} turn
 * @param {Response} replay
 */
async function startOver(turn, replay) {
  const { answer, message } = turn;
  const known = textOf(message);
  // Replay leaves out the calls that have their result.
  const answered = ["done", "failed", "rejected"];
  const parts = [...answer.tools.values()];
  answer.replaceParts(parts.filter(({ call }) => call.functionName && answered.includes(call.status)));
  answer.beforePause = "";
  answer.setStatus("IN_PROGRESS");
  await turn.read(replay);
  // The server may hold only what followed the last pause.
  if (!turn.over && !textOf(message).startsWith(known)) await catchUp(turn);
}

/**
 * Brings an answer up to what history has of it.
 * @param {Turn} turn
 */
async function catchUp(turn) {
  const { chat, answer, message, signal } = turn;
  const history = await load("history");
  const conversation = await history.read(chat.api, message.conversationId, signal);
  if (turn.over) return;
  chat.setConnected(true);
  const saved = conversation.messages.find(({ id }) => id === message.id);
  if (!saved) return;

  for (const call of callsOf(saved)) {
    // This page knows better how its own calls stand.
    if (!turn.calls?.taken.has(call.id) && answer.tools.get(call.id)?.call.status !== call.status) answer.putCall(call);
  }
  // History may lag behind what the stream already gave.
  if (!textOf(message).startsWith(textOf(saved))) {
    answer.setText(textOf(saved));
    turn.attempts = 0;
  }
  if (isFinal(saved)) {
    const { sources, followUpReplies, attachments } = saved;
    answer.update({ sources: sources.length ? sources : message.sources, followUpReplies, attachments });
    chat.set({ title: conversation.title });
  }
  if (saved.error) turn.end(/** @type {AgoError} */ (saved.error));
  else answer.setStatus(saved.status);
}
