/** The two buttons that rate an answer. */

import { alertFor } from "./alert.js";
import { h, iconButton, set } from "./dom.js";
import { t } from "./strings.js";

/** @import { Chat, Rating } from "../core/types.js" */

export class Thumbs {
  buttons = {
    positive: iconButton("thumb", "positive", t("helpful"), () => this.#press("positive")),
    negative: iconButton("thumb", "negative", t("notHelpful"), () => this.#press("negative")),
  };
  /** Where the thanks, the form or a failure go. */
  outcome = h("div", "feedback");
  /** @type {import("./feedback/index.js").Feedback | undefined} */
  #feedback;
  #chat;
  #messageId;

  /** @param {Chat} chat @param {string} messageId */
  constructor(chat, messageId) {
    this.#chat = chat;
    this.#messageId = messageId;
    this.update();
  }

  update() {
    const given = this.#chat.ratings[this.#messageId];
    for (const [rating, button] of Object.entries(this.buttons)) {
      set(button, { ariaPressed: String(rating === given) }).part.toggle("pressed", rating === given);
    }
  }

  /** @param {Rating} rating */
  async #press(rating) {
    try {
      const { Feedback } = await import("./feedback/index.js");
      this.#feedback ??= new Feedback(this.#chat, this.#messageId, this.buttons, this.outcome);
      await this.#feedback.rate(rating);
    } catch (error) {
      this.outcome.replaceChildren(alertFor(error));
    }
  }
}
