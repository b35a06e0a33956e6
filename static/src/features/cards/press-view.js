/** The foot of a card: the questions of a press, and how it ended. It runs one press at a time. */

import { toolCallFrom } from "../../core/model/messages.js";
import { alertFor } from "../../panel/alert.js";
import { announce } from "../../panel/announcer.js";
import { bringIntoView } from "../../panel/calls/parts.js";
import { questionView } from "../../panel/calls/question.js";
import { t as callWords } from "../../panel/calls/strings.js";
import { h, holdsFocus, icon } from "../../panel/dom.js";
import { isGone, outdateAll } from "./drawing.js";
import { Press } from "./press.js";
import { t } from "./strings.js";

/** @import { Context } from "../../panel/types.js" */
/** @import { Drawing } from "./drawing.js" */
/** @import { Answer, Reply } from "./press.js" */
/** @import { CardButton, PressOutcome } from "./types.js" */

/** When to look for the effect of a press that another tab is running. */
const LATER_LOOKS_MS = [1000, 4000, 15_000];

/** @type {(mark: Parameters<typeof icon>[0], words: string) => HTMLElement} */
export const statusLine = (mark, words) => h("p", "card-status", {}, icon(mark), h("span", "", { dir: "auto" }, words));

/** @param {Reply} reply */
function lineFor({ outcome, message, fileName }) {
  if (outcome === "failed") return alertFor(message || t("pressFailed"));
  if (outcome === "in_doubt") return alertFor({ code: "action_in_doubt" });
  if (outcome === "changed") return statusLine("clock", t("cardChanged"));
  if (outcome === "already_running") return statusLine("clock", t("pressUnderWay"));
  if (outcome === "rejected") return statusLine("close", callWords("notDone"));
  return statusLine("check", fileName ? t("downloaded", { name: fileName }) : callWords("done"));
}

export class PressView {
  element = h("div", "card-foot", { tabIndex: -1 });
  /** The button whose press is under way, questions included. @type {CardButton | undefined} */
  pressed;
  isAsking = false;
  /** A press that ended in an error keeps its key for the next click, in case it did arrive. @type {Press | undefined} */
  #unsettled;
  /** Whether the next drawing shows the effect of the last press, so that the outcome must stay. */
  #awaitsDrawing = false;
  #context;
  #drawing;
  #onChange;

  /** @param {Context} context @param {Drawing} drawing @param {() => void} onChange Called when `pressed` or `isAsking` changes. */
  constructor(context, drawing, onChange = () => {}) {
    this.#context = context;
    this.#drawing = drawing;
    this.#onChange = onChange;
  }

  /** Whether it has something to say even if its card is gone. */
  get isActive() {
    return Boolean(this.pressed) || this.#awaitsDrawing;
  }

  /** The card was drawn again. @param {boolean} hasChanged */
  noteDrawing(hasChanged) {
    if (hasChanged && !this.isActive) this.#show(statusLine("clock", t("cardUpdated")));
    this.#awaitsDrawing = false;
  }

  /**
   * Resolves with the outcome, or with nothing if the server gave none.
   * @param {CardButton} button
   * @param {string} title The card's.
   * @returns {Promise<PressOutcome | undefined>}
   */
  async press(button, title) {
    if (this.pressed) return undefined;
    const again = this.#unsettled?.button.id === button.id ? this.#unsettled : undefined;
    const press = (this.#unsettled = again ?? new Press(this.#context.chat, this.#drawing.reference, button, title));
    this.#setPressed(button);
    this.#show("");
    try {
      let reply = await press.send();
      while (reply.outcome === "question") reply = await this.#ask(press, reply);
      this.#unsettled = undefined;
      this.#end(reply);
      return reply.outcome;
    } catch (/** @type {any} */ error) {
      this.#awaitsDrawing = true;
      this.#drawing.outdate();
      this.#setPressed(undefined);
      this.#report(alertFor(error, isGone(error) ? undefined : () => this.press(button, title)));
      return undefined;
    }
  }

  /** Resolves with the reply to the answer. @type {(press: Press, asking: Reply) => Promise<Reply>} */
  async #ask(press, { question, cards }) {
    if (cards) this.#drawing.take(cards);
    const digest = question.id;
    /** @type {(reply: Reply) => void} */
    let settle;
    /** @type {Promise<Reply>} */
    const replied = new Promise((resolve) => (settle = resolve));
    const send = (/** @type {Answer} */ answer) => press.send(answer).then(settle);
    const view = await questionView(
      toolCallFrom(question),
      (formData) => send({ digest, formData }),
      // Nothing waits on the server, so a no holds even if it cannot be delivered.
      () => send({ digest, declined: true }).catch(() => settle({ outcome: "rejected" })),
      { language: this.#context.options.language },
    );
    const wasHere = holdsFocus(this.element.parentElement ?? this.element);
    this.#show(view);
    this.isAsking = true;
    this.#onChange();
    // Never a button: the key that pressed the card's would answer the question too.
    view.tabIndex = -1;
    if (wasHere)
      (view.querySelector(/** @type {"input"} */ (":is(input, select, textarea):not([hidden] *)")) ?? view).focus();
    else announce(view.getAttribute("aria-label") ?? "");
    bringIntoView(view);
    return replied;
  }

  /** @param {Reply} reply */
  #end(reply) {
    outdateAll({ reference: this.#drawing.reference, cards: reply.cards });
    this.#awaitsDrawing = !reply.cards;
    this.#setPressed(undefined);
    this.#report(lineFor(reply));
    if (reply.outcome !== "already_running") return;
    for (const delay of LATER_LOOKS_MS) setTimeout(() => this.#drawing.outdate(), delay);
  }

  /** @param {HTMLElement} line */
  #report(line) {
    this.#show(line);
    if (!line.isConnected) return;
    // An alert is read out by itself.
    if (line.matches(".card-status")) announce(line.textContent);
    if (holdsFocus(this.element.parentElement ?? this.element)) bringIntoView(line);
  }

  /** @param {Node | string} content */
  #show(content) {
    const hadFocus = holdsFocus(this.element);
    this.element.replaceChildren(content);
    if (hadFocus) this.element.focus({ preventScroll: true });
  }

  /** @param {CardButton | undefined} button */
  #setPressed(button) {
    this.pressed = button;
    this.isAsking = false;
    this.#onChange();
  }
}
