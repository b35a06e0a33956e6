/** Asks the mount what became of decisions whose reply never came, because the network or the page went first. */

import { recall } from "../storage/recall.js";

/** @import { Needs } from "../parts.js" */
/** @import { CallStatus, ChatError } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "records" | "store">} Parts */

/** @typedef {{ taken?: CallStatus, isUnderWay?: boolean }} Outcome */

/** @type {Record<string, CallStatus>} By the mount's name for the action. */
const STATUSES = { confirm: "confirmed", reject: "rejected", submit: "done" };
/** A request from the previous page may still be on its way. Ask this many times, within a second, if it arrived. */
const LOOKS_FOR_ARRIVAL = 3;
/** If it did, ask up to this many times, which gives AGO about twelve seconds to reply. */
const MOST_LOOKS = 7;

/** @param {Parts} parts @param {string} author @param {string} id @param {CallStatus} status */
export function keepDecision({ records }, author, id, status) {
  records.decisions.set(author, id, status);
  records.deciding.set(author, id, null);
}

/**
 * Keeps the decision that AGO took, if it took one.
 * @param {Parts} parts @param {string} author @param {string} id
 * @returns {Promise<Outcome>}
 */
export async function lookUpDecision(parts, author, id) {
  const reply = await parts.api.json(`decisions/${encodeURIComponent(id)}`);
  const taken = STATUSES[reply.taken];
  if (taken) keepDecision(parts, author, id, taken);
  return { taken, isUnderWay: reply.under_way };
}

/** The site's `authorize` may not know this route. @param {ChatError} error */
const isRefusal = ({ statusCode }) => statusCode === 403 || statusCode === 404;

/**
 * Asks the mount until it is clear what became of a decision. If the mount cannot be reached, the decision stays in
 * storage and is asked about later.
 * @param {Parts} parts @param {string} author @param {string} id
 */
async function settle(parts, author, id) {
  const { answers, api, records, store } = parts;
  /** @type {Outcome | undefined} */
  let found;
  for (let look = 1; look <= MOST_LOOKS; look++) {
    found = await lookUpDecision(parts, author, id).catch((error) => (isRefusal(error) ? {} : undefined));
    // Stop if the visitor is answering again: that request handles its own outcome.
    if (found?.taken || answers.deciding.has(id) || author !== store.state.lastViewer) return found?.taken;
    if (!found?.isUnderWay && look >= LOOKS_FOR_ARRIVAL) break;
    await api.backOff(look - 1);
  }
  if (found) records.deciding.set(author, id, null);
}

/**
 * Settles the decisions that got no reply, and returns the calls whose answer AGO turns out to have. Any other question
 * is asked again, which is safe: the mount lets no second answer through.
 * @param {Parts} parts
 */
export async function settleDecisions(parts) {
  const { records, store } = parts;
  const author = store.state.lastViewer;
  const ids = Object.keys(records.deciding.all(author));
  const taken = await Promise.all(ids.map((id) => settle(parts, author, id)));
  recall(parts);
  return ids.filter((_, index) => taken[index]);
}
