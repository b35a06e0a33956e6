/** Knows which answer this page is following. */

import { Turn } from "./turn.js";

/** @import { Needs } from "../parts.js" */
/** @import { Message } from "../types.js" */

/**
 * @typedef {object} Answers
 * @property {(answer: Message, own: boolean) => Turn} begin Makes the turn of an answer in the conversation on show.
 * @property {Turn | undefined} turn What follows that conversation's latest answer, or did.
 * @property {string} [ownAnswerId] The last answer that this page asked for or continued.
 * @property {Map<string, { status: string, reply: Promise<any> }>} deciding Decisions on their way, by call.
 */

/** @param {Needs<"api" | "browser" | "page" | "records" | "store">} parts */
export function createAnswers(parts) {
  /** The turn of each conversation, by the conversation's abort signal. @type {WeakMap<AbortSignal, Turn>} */
  const turns = new WeakMap();
  /** @type {Answers} */
  const answers = {
    deciding: new Map(),
    get turn() {
      return turns.get(parts.store.signal);
    },
    begin(answer, own) {
      const turn = new Turn({ ...parts, answers }, answer, own);
      turns.set(parts.store.signal, turn);
      return turn;
    },
  };
  return answers;
}
