/** Asks the mount what became of a message, by the key that it was sent with. */

/** @import { Needs } from "../parts.js" */

/**
 * A message is `under_way` until AGO names its conversation. One that a person answers never has a `message_id`.
 * @typedef {object} Outcome
 * @property {"unknown" | "under_way" | "done" | "refused" | "in_doubt"} state
 * @property {{ conversation_id?: string, message_id?: string }} ids The message id is the answer's.
 */

/** An answer's id comes with its conversation's, or a moment later. Stop asking for it after this many tries. */
export const LOOKS_FOR_NAME = 8;

/** @param {Needs<"api">} parts @param {string} key @param {AbortSignal} [signal] @returns {Promise<Outcome>} */
export const lookUpMessage = ({ api }, key, signal) =>
  api.json(`once/message/${key}`, { signal }).catch((error) => {
    // The site's `authorize` may not know this route.
    if (![403, 404].includes(error.statusCode)) throw error;
    return { state: "unknown", ids: {} };
  });
