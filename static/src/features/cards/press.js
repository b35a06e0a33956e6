/** One click on a card's button, through its questions, to its outcome. Its key lets it run at most once. */

import { mayHaveArrived, networkError } from "../../core/model/errors.js";
import { randomId } from "../../core/storage/records.js";
import { notePress } from "./activity.js";
import { save } from "./download.js";
import { lookUpPress } from "./look-up.js";

/** @import { WholeChat } from "../../core/chat.js" */
/** @import { Chat, ChatError } from "../../core/types.js" */
/** @import { Card, CardButton, PressOutcome } from "./types.js" */

/** @typedef {{ digest: string, formData?: object, declined?: true }} Answer */

/**
 * @typedef {object} Reply
 * @property {PressOutcome | "question"} outcome
 * @property {Card[] | null} [cards] The new drawing, if there is one.
 * @property {any} [question] As a tool call's frame.
 * @property {string | null} [message] The site's own words for a failure.
 * @property {Response} [file] A download.
 * @property {string} [fileName] The name that it was saved under.
 */

export class Press {
  #key = randomId();
  /** The answers that the server has taken, which live only here. @type {Answer[]} */
  #answers = [];
  #chat;
  #reference;
  #title;

  /** @param {Chat} chat @param {string} reference @param {CardButton} button @param {string} title The card's. */
  constructor(chat, reference, button, title) {
    this.#chat = /** @type {WholeChat} */ (chat);
    this.#reference = reference;
    this.button = button;
    this.#title = title;
  }

  /**
   * After a rejection it is safe to call again.
   * @param {Answer} [answer] To the question that the last reply asked.
   */
  async send(answer) {
    const close = notePress(this.#chat, { key: this.#key, title: this.#title, button: this.button });
    const reply = await this.#post(answer).catch(async (/** @type {ChatError} */ error) => {
      const outcome = await this.#outcomeAfter(error);
      if (outcome) return /** @type {Reply} */ ({ outcome });
      close(undefined);
      throw error;
    });
    close(reply.outcome === "question" ? undefined : reply.outcome);
    if (!reply.file) return reply;
    // The key is used up, and a file that breaks off can only be had by running the function again.
    this.#key = randomId();
    return { ...reply, fileName: await save(reply.file) };
  }

  /** @param {Answer} [answer] @returns {Promise<Reply>} */
  async #post(answer) {
    const answers = answer ? [...this.#answers, answer] : this.#answers;
    const body = { reference: this.#reference, button: this.button.id, answers };
    const response = await this.#chat.parts.api.request(`cards/press?once=${this.#key}`, { body });
    if (response.headers.has("content-disposition")) return { outcome: "done", file: response };
    const reply = await response.json().catch(() => Promise.reject(networkError()));
    this.#answers = answers;
    return reply;
  }

  /** @param {ChatError} error */
  #outcomeAfter(error) {
    if (error.code === "already_running") return error.code;
    return mayHaveArrived(error) && lookUpPress(this.#chat.parts.api, this.#key);
  }
}
