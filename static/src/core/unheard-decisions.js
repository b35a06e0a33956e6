/** Asks the mount what became of decisions whose reply never came, because the network or the page went first. */

/** @import { Core } from "./internals.js" */
/** @import { CallStatus } from "./types.js" */

/** @type {Record<string, CallStatus>} By the mount's name for the action. */
const STATUSES = { confirm: "confirmed", reject: "rejected", submit: "done" };
/** A request that outlived its page gets this many looks to reach the mount, in under a second. */
const LOOKS_FOR_ARRIVAL = 3;
/** Once it has, AGO gets about twelve seconds to reply. */
const MOST_LOOKS = 7;

/** @param {Core} core @param {string} author @param {string} id @param {CallStatus} status */
export function keepDecision({ records }, author, id, status) {
  records.decisions.set(author, id, status);
  records.deciding.set(author, id, null);
}

/**
 * Keeps the decision that AGO took, if it took one.
 * @param {Core} core @param {string} author @param {string} id
 * @returns {Promise<{ taken?: CallStatus, isUnderWay?: boolean }>}
 */
export async function lookUpDecision(core, author, id) {
  const reply = await core.api.json(`decisions/${encodeURIComponent(id)}`);
  const taken = STATUSES[reply.taken];
  if (taken) keepDecision(core, author, id, taken);
  return { taken, isUnderWay: reply.under_way };
}

/**
 * Settles the decisions that an earlier page left unheard. A question whose answer is not known to have arrived is
 * asked again, which is safe: the mount lets no second answer through.
 * @param {Core} core @param {string} author
 */
export async function settleDecisions(core, author) {
  const { api, records, signal } = core;
  /** @param {string} id */
  async function settle(id) {
    for (let look = 1; look <= MOST_LOOKS; look++) {
      const found = await lookUpDecision(core, author, id).catch(() => undefined);
      if (found?.taken || signal.aborted) return;
      if (!found?.isUnderWay && look >= LOOKS_FOR_ARRIVAL) break;
      await api.backOff(look - 1);
    }
    records.deciding.set(author, id, null);
  }
  await Promise.all(Object.keys(records.deciding.all(author)).map(settle));
  core.viewer.recall();
}
