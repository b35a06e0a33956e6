/** Gets the rest of an answer whose stream has ended too soon: by replay, or from history when replay has no more. */

import { AgoError } from "../model/errors.js";
import { caughtUp } from "../model/history.js";
import { isFinal, textOf } from "../model/messages.js";
import { read } from "../net/conversations.js";
import { LOOKS_FOR_NAME, lookUpMessage } from "../net/once.js";
import { refresh } from "./open.js";

/** @import { Conversation } from "../model/history.js" */
/** @import { Turn } from "./turn.js" */

/** The longest wait between two looks for an answer that has not begun. */
const LONGEST_WAIT_SECONDS = 2;

/** One try: it reads a replay to its end, or the history once. @param {Turn} turn */
export async function reattach(turn) {
  const { parts, signal } = turn;
  if (!turn.answer.id) await nameAnswer(turn);
  if (turn.over) return;
  const replayed =
    turn.source !== "stream" ? "gone" : await (turn.own ? replay(turn, signal) : replayWhileVisible(turn));
  if (replayed === "more" || turn.over) return;
  const conversation = await read(parts, turn.answer.conversationId, signal);
  if (turn.over) return;
  if (replayed === "ended" && !goesOn(turn, conversation)) {
    throw new AgoError("The answer ended before it was finished.", "answer_unfinished");
  }
  turn.source = "history";
  turn.lastEventId = "";
  catchUp(turn, conversation);
}

/**
 * A browser gives a site six HTTP/1.1 connections. So a tab that only follows holds none while it is hidden.
 * @param {Turn} turn
 */
async function replayWhileVisible(turn) {
  const { signal } = turn;
  const { document } = turn.parts.browser;
  const request = new AbortController();
  const end = () => request.abort();
  const wasHidden = document.hidden;
  signal.addEventListener("abort", end, { signal: request.signal });
  document.addEventListener("visibilitychange", end, { signal: request.signal });
  try {
    if (wasHidden) await new Promise((resolve) => request.signal.addEventListener("abort", resolve));
    else {
      const replayed = await replay(turn, request.signal);
      if (!request.signal.aborted) return replayed;
    }
  } catch (error) {
    if (!request.signal.aborted) throw error;
  } finally {
    end();
  }
  turn.attempts = 0;
  return "more";
}

/**
 * Says `gone` if the server cannot give the whole answer, and `ended` if AGO closed its stream with no final status.
 * A proxy can make a break look like an end, so it takes a replay with nothing new to be sure of that.
 * @param {Turn} turn @param {AbortSignal} signal
 * @returns {Promise<"more" | "ended" | "gone">}
 */
async function replay(turn, signal) {
  const { lastEventId } = turn;
  // A replay from the start would repeat the text that came another way.
  if (!lastEventId && textOf(turn.answer)) return "gone";
  const headers = lastEventId ? { "last-event-id": lastEventId } : undefined;
  const response = await turn.parts.api
    .request(`turns/${encodeURIComponent(turn.answer.id)}`, { headers, signal })
    .catch((error) => {
      if (error.statusCode !== 404) throw error;
    });
  if (!response) return "gone";
  await turn.read(response);
  const { answer, saved } = turn;
  if (isFinal(answer)) return "more";
  // If another worker has continued the turn, this worker's replay ends at the pause and only history has the rest.
  if (turn.paused) return saved && !textOf(answer).startsWith(textOf(saved)) ? "gone" : "more";
  return turn.lastEventId === lastEventId && turn.source === "stream" ? "ended" : "more";
}

/**
 * Whether AGO went on with an answer in the background after closing its stream.
 * @param {Turn} turn
 * @param {Conversation} conversation
 */
function goesOn({ answer }, { messages, blockingId }) {
  const saved = messages.find(({ id }) => id === answer.id);
  return blockingId === answer.id || Boolean(saved && (!isFinal(saved) || caughtUp(answer, saved) !== answer));
}

/** Waits for AGO to name an answer whose first frame this page has not seen. @param {Turn} turn */
async function nameAnswer(turn) {
  const { parts, key, signal } = turn;
  for (let look = 0, looksSinceDone = 0; !turn.over; look++) {
    const { state, ids } = await lookUpMessage(parts, key, signal);
    const isDone = state === "done";
    const handoff = isDone && !ids.message_id && (await read(parts, ids.conversation_id ?? "", signal)).handoff;
    if (turn.over) return;
    if (isDone) turn.apply({ message_id: ids.message_id, thread: { id: ids.conversation_id } });
    else if (state !== "under_way") throw new AgoError("The connection broke before the answer began.", "stream_error");
    if (ids.message_id) return;
    if (handoff || (isDone && ++looksSinceDone === LOOKS_FOR_NAME)) {
      turn.handOver();
      return void refresh(parts).catch(() => {});
    }
    turn.setConnected(true);
    await parts.api.backOff(look, undefined, LONGEST_WAIT_SECONDS);
  }
}

/** Updates an answer from history. @param {Turn} turn @param {Conversation} conversation */
function catchUp(turn, { messages, title, blockingId }) {
  const before = turn.answer;
  const { page, store } = turn.parts;
  turn.setConnected(true);
  const saved = messages.find(({ id }) => id === before.id);
  if (!saved) return;

  let answer = caughtUp(before, saved);
  if (answer !== before || blockingId === before.id) turn.attempts = 0;
  if (isFinal(saved)) {
    const { sources, followUpReplies, attachments } = saved;
    answer = { ...answer, sources: sources.length ? sources : answer.sources, followUpReplies, attachments };
    store.dispatch("refreshed", { title });
  }
  store.dispatch("revised", answer);
  page.announcer?.changed(before, turn.answer, {});
  if (saved.error) turn.end(saved.error);
  else if (!turn.over) turn.apply({ status: saved.status });
}
