/** Sends what the visitor decides: a form's values, a confirmation, a rating. A question is answered once. */

import { AgoError, mayHaveArrived } from "../model/errors.js";
import { callsOf, needsTurn, textOf } from "../model/messages.js";
import { pathTo } from "../net/http.js";
import { byteSize, KEEPALIVE_BYTES } from "../page/results.js";
import { recall, remember } from "../storage/recall.js";
import { keepDecision, lookUpDecision, settleDecisions } from "./lost-decisions.js";
import { refresh } from "./open.js";

/** @import { Needs } from "../parts.js" */
/** @import { CallStatus, ChatError, FeedbackDetails, Rating, RequestOptions } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "page" | "records" | "store">} Parts */

const MAX_COMMENT_CHARACTERS = 5000;
/** After a decision, history is read after each of these waits, in seconds, until it has AGO's reply. */
const FOLLOW_UP_WAITS = [1, 2, 4, 8, 15, 30];

const alreadyDecided = () => new AgoError("This has already been answered.", "already_decided");

/** AGO's reply to a form or a confirmation comes on no stream. @param {Parts} parts */
async function awaitFollowUp(parts) {
  const { answers, browser, store } = parts;
  const { signal } = store;
  await answers.turn?.ended;
  const lastKey = store.state.messages.at(-1)?.key;
  // What the visitor sends meanwhile, and the answer to that, is not the reply.
  const latest = () =>
    store.state.messages
      .filter(({ key }) => key === lastKey || key.startsWith("saved:"))
      .map((message) => message.key + textOf(message))
      .join();
  const before = latest();
  for (const seconds of FOLLOW_UP_WAITS) {
    await new Promise((wake) => browser.setTimeout(wake, seconds * 1000));
    if (signal.aborted || latest() !== before) return;
    // The decision has been taken, so a failed look is nothing to show.
    await refresh(parts).catch(() => {});
  }
}

/** Whether AGO, and not a running turn, replies to the answer to a call. @param {Parts} parts @param {string} id */
const hasFollowUp = ({ store }, id) =>
  store.state.messages.flatMap(callsOf).some((call) => call.id === id && !needsTurn(call));

/**
 * Updates the conversation on show with the decisions that arrived although their reply was lost.
 * @param {Parts} parts
 */
export async function catchUp(parts) {
  const taken = await settleDecisions(parts);
  if (taken.some((id) => hasFollowUp(parts, id))) awaitFollowUp(parts);
}

/**
 * The mount passes on one answer for each call, so one whose reply was lost can safely be given again.
 * @param {Parts} parts @param {string} id @param {CallStatus} status @param {string} path @param {RequestOptions} request
 */
async function deliver(parts, id, status, path, request) {
  const { answers, api, records, store } = parts;
  const author = store.state.lastViewer;
  const hadNoReply = records.deciding.all(author)[id];
  records.deciding.set(author, id, true);
  try {
    const response = await api.request(`${path}?once=${encodeURIComponent(id)}`, { method: "POST", ...request });
    keepDecision(parts, author, id, status);
    return await response.json().catch(() => ({}));
  } catch (caught) {
    const error = /** @type {ChatError} */ (caught);
    const mayBeTaken = hadNoReply || mayHaveArrived(error) || ["already_sent", "maybe_sent"].includes(error.code);
    if (!mayBeTaken) records.deciding.set(author, id, null);
    if (error.code !== "already_sent") throw error;
    const { taken } = await lookUpDecision(parts, author, id);
    if (taken !== status) throw alreadyDecided();
    // AGO took an earlier submission, whose values may differ from these, so the caller must be told.
    if (request.body) throw error;
    return {};
  } finally {
    answers.deciding.delete(id);
    recall(parts);
    if (!store.state.decisions[id]) catchUp(parts);
    else if (hasFollowUp(parts, id)) awaitFollowUp(parts);
  }
}

/**
 * The same answer again, as from a double click or another tab, sends nothing more.
 * @param {Parts} parts @param {string} id @param {CallStatus} status @param {string} path @param {RequestOptions} request
 */
async function answerOnce(parts, id, status, path, request) {
  const { answers, records, store } = parts;
  const pending = answers.deciding.get(id);
  const earlier = pending?.status ?? records.decisions.all(store.state.lastViewer)[id] ?? store.state.decisions[id];
  if (earlier) {
    recall(parts);
    if (earlier !== status) throw alreadyDecided();
    return pending?.reply ?? {};
  }
  const sending = { status, reply: deliver(parts, id, status, path, request) };
  answers.deciding.set(id, sending);
  return sending.reply;
}

/** @param {Parts} parts @param {string} id @param {object} formData */
export function submitForm(parts, id, formData) {
  const request = { body: { formData }, keepalive: byteSize(formData) < KEEPALIVE_BYTES };
  return answerOnce(parts, id, "done", pathTo("tool-calls", id, "/submit"), request);
}

/** @param {Parts} parts @param {string} id @param {boolean} approved */
export async function decide(parts, id, approved) {
  const settle = parts.page.approvals.get(id);
  if (settle) return settle(approved);
  // These two routes are outside the SDK's prefix, and end with a slash.
  const path = `api/tool-calls/${encodeURIComponent(id)}/${approved ? "confirm" : "reject"}/`;
  await answerOnce(parts, id, approved ? "confirmed" : "rejected", path, { keepalive: true });
}

/**
 * @param {Parts} parts @param {string} messageId @param {Rating} rating @param {FeedbackDetails} [details]
 * @param {string} [conversationId]
 */
export async function rate(parts, messageId, rating, { reasons, comment } = {}, conversationId) {
  const body = { rating, reasons: reasons?.length ? reasons : undefined, comment: comment?.trim() || undefined };
  if ([...(body.comment ?? "")].length > MAX_COMMENT_CHARACTERS) {
    throw new AgoError("A comment holds at most 5,000 characters.", "too_large");
  }
  await parts.api.json(pathTo("messages", messageId, "/feedback"), { body, conversationId });
  // AGO's history does not say how an answer was rated.
  remember(parts, "ratings", messageId, rating);
}
