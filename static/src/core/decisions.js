/** Sends what the visitor decides: a form's values, a confirmation, a rating. A question is answered once. */

import { refresh } from "./conversations.js";
import { AgoError, mayHaveArrived } from "./errors.js";
import { pathTo } from "./http.js";
import { callsOf, needsTurn, textOf } from "./messages.js";
import { byteSize, KEEPALIVE_BYTES } from "./results.js";
import { keepDecision, lookUpDecision, settleDecisions } from "./unheard-decisions.js";

/** @import { Core } from "./internals.js" */
/** @import { CallStatus, ChatError, FeedbackDetails, Rating, RequestOptions } from "./types.js" */

const MAX_COMMENT_CHARACTERS = 5000;
/** After a decision, history is read after each of these waits, in seconds, until it has AGO's reply. */
const FOLLOW_UP_WAITS = [1, 2, 4, 8, 15, 30];

const alreadyDecided = () => new AgoError("This has already been answered.", "already_decided");

/** AGO's reply to a form or a confirmation comes on no stream. @param {Core} core */
async function awaitFollowUp(core) {
  const { browser, signal } = core;
  await core.turn?.ended;
  const lastKey = core.state.messages.at(-1)?.key;
  // What the visitor sends meanwhile, and the answer to that, is not the reply.
  const latest = () =>
    core.state.messages
      .filter(({ key }) => key === lastKey || key.startsWith("saved:"))
      .map((message) => message.key + textOf(message))
      .join();
  const before = latest();
  for (const seconds of FOLLOW_UP_WAITS) {
    await new Promise((wake) => browser.setTimeout(wake, seconds * 1000));
    if (signal.aborted || latest() !== before) return;
    // The decision has been taken, so a failed look is nothing to show.
    await refresh(core).catch(() => {});
  }
}

/** Whether AGO, and not a running turn, replies to the answer to a call. @param {Core} core @param {string} id */
const hasFollowUp = ({ state }, id) =>
  state.messages.flatMap(callsOf).some((call) => call.id === id && !needsTurn(call));

/** Brings the conversation on show up to the decisions whose reply was lost. @param {Core} core */
export async function catchUp(core) {
  const taken = await settleDecisions(core);
  if (taken.some((id) => hasFollowUp(core, id))) awaitFollowUp(core);
}

/**
 * The mount passes on one answer for each call, so one whose reply was lost can safely be given again.
 * @param {Core} core @param {string} id @param {CallStatus} status @param {string} path @param {RequestOptions} request
 */
async function deliver(core, id, status, path, request) {
  const { api, records, viewer } = core;
  const author = viewer.last;
  const wasUnheard = records.deciding.all(author)[id];
  records.deciding.set(author, id, true);
  try {
    const response = await api.request(`${path}?once=${encodeURIComponent(id)}`, { method: "POST", ...request });
    keepDecision(core, author, id, status);
    return await response.json().catch(() => ({}));
  } catch (caught) {
    const error = /** @type {ChatError} */ (caught);
    const mayBeTaken = wasUnheard || mayHaveArrived(error) || ["already_sent", "maybe_sent"].includes(error.code);
    if (!mayBeTaken) records.deciding.set(author, id, null);
    if (error.code !== "already_sent") throw error;
    const { taken } = await lookUpDecision(core, author, id);
    if (taken !== status) throw alreadyDecided();
    // A form's values may have changed since they were taken.
    if (request.body) throw error;
    return {};
  } finally {
    core.deciding.delete(id);
    viewer.recall();
    if (!core.state.decisions[id]) catchUp(core);
    else if (hasFollowUp(core, id)) awaitFollowUp(core);
  }
}

/**
 * The same answer again, as from a double click or another tab, sends nothing more.
 * @param {Core} core @param {string} id @param {CallStatus} status @param {string} path @param {RequestOptions} request
 */
async function answerOnce(core, id, status, path, request) {
  const pending = core.deciding.get(id);
  const earlier = pending?.status ?? core.records.decisions.all(core.viewer.last)[id] ?? core.state.decisions[id];
  if (earlier) {
    core.viewer.recall();
    if (earlier !== status) throw alreadyDecided();
    return pending?.reply ?? {};
  }
  const sending = { status, reply: deliver(core, id, status, path, request) };
  core.deciding.set(id, sending);
  return sending.reply;
}

/** @param {Core} core @param {string} id @param {object} formData */
export function submitForm(core, id, formData) {
  const request = { body: { formData }, keepalive: byteSize(formData) < KEEPALIVE_BYTES };
  return answerOnce(core, id, "done", pathTo("tool-calls", id, "/submit"), request);
}

/** @param {Core} core @param {string} id @param {boolean} approved */
export async function decide(core, id, approved) {
  const settle = core.approvals.get(id);
  if (settle) return settle(approved);
  // These two routes are outside the SDK's prefix, and end with a slash.
  const path = `api/tool-calls/${encodeURIComponent(id)}/${approved ? "confirm" : "reject"}/`;
  await answerOnce(core, id, approved ? "confirmed" : "rejected", path, { keepalive: true });
}

/** @param {Core} core @param {string} messageId @param {Rating} rating @param {FeedbackDetails} [details] */
export async function rate({ api, records, viewer }, messageId, rating, { reasons, comment } = {}) {
  const body = { rating, reasons: reasons?.length ? reasons : undefined, comment: comment?.trim() || undefined };
  if ([...(body.comment ?? "")].length > MAX_COMMENT_CHARACTERS) {
    throw new AgoError("A comment holds at most 5,000 characters.", "too_large");
  }
  await api.json(pathTo("messages", messageId, "/feedback"), { body });
  // AGO's history does not say how an answer was rated.
  records.ratings.set(viewer.last, messageId, rating);
  viewer.recall();
}
