/** What follows a press on a thumb. A rating counts at once; a thumb down then asks why. */

import { announce } from "../announcer.js";
import css from "../calls/calls.css";
import { requester } from "../calls/parts.js";
import { button, h } from "../dom.js";
import { addStyles } from "../styles.js";
import { t } from "./strings.js";

/** @import { Chat, Rating } from "../../core/types.js" */

const REASONS = /** @type {const} */ (["inaccurate", "incomplete", "information_not_found", "technical_issue"]);
/** The most that AGO takes. */
const COMMENT_LENGTH = 5000;

/** One answer's feedback. Its form is made once, so that no press on a thumb loses what was typed. */
export class Feedback {
  #boxes = REASONS.map((value) => h("input", "", { type: "checkbox", value }));
  #comment = h("textarea", "control", { rows: 2, dir: "auto", maxLength: COMMENT_LENGTH });
  /** @type {Promise<unknown>} */
  #lastRequest = Promise.resolve();
  #chat;
  #messageId;
  #outcome;
  #thumbs;
  #form;

  /**
   * @param {Chat} chat
   * @param {string} messageId
   * @param {Record<Rating, HTMLElement>} thumbs
   * @param {HTMLElement} outcome Where the form or the thanks go.
   */
  constructor(chat, messageId, thumbs, outcome) {
    addStyles(css);
    this.#chat = chat;
    this.#messageId = messageId;
    this.#thumbs = thumbs;
    this.#outcome = outcome;
    this.#form = this.#drawForm();
  }

  /** @param {Rating} rating */
  async rate(rating) {
    const chat = this.#chat;
    await this.#inTurn(() => chat.ratings[this.#messageId] === rating || chat.feedback(this.#messageId, rating));
    if (rating === "positive") return this.#thank(rating);
    this.#outcome.replaceChildren(this.#form);
    this.#boxes[0].focus();
    this.#form.scrollIntoView({ block: "nearest" });
  }

  /** Two requests at once could arrive in either order, and the last press must count. @param {() => unknown} request */
  #inTurn(request) {
    return (this.#lastRequest = this.#lastRequest.then(request, request));
  }

  /** @param {Rating} rating */
  #thank(rating) {
    this.#thumbs[rating].focus();
    this.#outcome.replaceChildren(h("p", "hint", {}, t("thanks")));
    announce(t("thanks"));
  }

  #drawForm() {
    const choices = REASONS.map((reason, index) => h("label", "choice", {}, this.#boxes[index], t(reason)));
    const skip = button("button", t("skip"), () => this.#thank("negative"));
    const form = h(
      "form",
      "card",
      {},
      h("fieldset", "", {}, h("legend", "card-title", {}, t("feedbackTitle")), ...choices),
      h("label", "field", {}, t("comment"), this.#comment),
      h("div", "buttons", {}, h("button", "button primary", {}, t("sendFeedback")), skip),
    );
    const request = requester(form);
    form.onsubmit = (event) => {
      event.preventDefault();
      request(() => this.#sendDetails());
    };
    return form;
  }

  async #sendDetails() {
    const reasons = this.#boxes.filter(({ checked }) => checked).map(({ value }) => value);
    const comment = this.#comment.value.trim();
    await this.#inTurn(() => this.#chat.feedback(this.#messageId, "negative", { reasons, comment }));
    this.#thank("negative");
  }
}
