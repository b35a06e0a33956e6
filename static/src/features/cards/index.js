/** The cards that one call of a server function shows: the widget's own, or the page's view of them. */

import { AgoError } from "../../core/model/errors.js";
import { alertFor } from "../../panel/alert.js";
import { announce } from "../../panel/announcer.js";
import { h, holdsFocus } from "../../panel/dom.js";
import { KeyedViews } from "../../panel/keyed.js";
import { t as panelWords } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import { restorePresses } from "./activity.js";
import { CardView } from "./card-view.js";
import css from "./cards.css";
import { Drawing, isGone } from "./drawing.js";
import { PressView } from "./press-view.js";
import { t } from "./strings.js";

/** @import { RendererActions, ToolCall } from "../../core/types.js" */
/** @import { Context, DrawView } from "../../panel/calls/types.js" */
/** @import { Card } from "./types.js" */

/** @type {DrawView} */
export function drawView(call, context) {
  addStyles(css);
  restorePresses(context.chat);
  return new CardsView(call, context);
}

/**
 * A quick press may be over before the second half of a double click, or while its key is still down.
 * @param {MouseEvent | KeyboardEvent} event
 */
function ignoreRepeat(event) {
  const target = /** @type {Element} */ (event.target);
  const isHeld = "repeat" in event && event.repeat && event.key === "Enter" && !target.matches("textarea");
  if (!isHeld && !(event.detail > 1 && target.closest(".card-button"))) return;
  event.preventDefault();
  event.stopPropagation();
}

class CardsView {
  #list = h("div", "card-list");
  #own = h("div", "card-own");
  /** What is said of a press whose card has gone. */
  #leftOver = h("div", "card-left-over");
  #problem = h(
    "div",
    "card-problem",
    {},
    h("div", "card-placeholder", { role: "img", ariaLabel: panelWords("loading") }),
  );
  element = h("div", "cards", { tabIndex: -1 }, this.#list, this.#own, this.#leftOver, this.#problem);
  /** @type {KeyedViews<{ key: number, card: Card }, CardView>} */
  #views = new KeyedViews(this.#list);
  /** @type {{ key: number, card: Card }[]} */
  #items = [];
  #lastKey = 0;
  /** The JSON of the cards that the page's renderer was last given. */
  #rendered = "";
  /** For presses in the page's own view. */
  #foot;
  #drawing;
  #call;
  #context;

  /** @param {ToolCall} call @param {Context} context */
  constructor(call, context) {
    const { chat } = context;
    const { reference, cards } = call.raw;
    this.#call = call;
    this.#context = context;
    this.#drawing = new Drawing(chat, reference, this.element, () => this.#draw());
    this.#foot = new PressView(context, this.#drawing);
    this.#own.after(this.#foot.element);
    this.element.addEventListener("click", ignoreRepeat, { capture: true });
    this.element.addEventListener("keydown", ignoreRepeat, { capture: true });
    if (!cards) return;
    this.#drawing.take(cards);
    // The drawing that came with an answer is read again once that has ended.
    const isLive = chat.busy && chat.messages.at(-1)?.parts.some((part) => "call" in part && part.call.id === call.id);
    if (isLive) announce(this.#items.map(({ card }) => card.title).join(", "));
    else this.#drawing.outdate();
  }

  /** The page's renderers may have changed. @param {ToolCall} call */
  update(call) {
    this.#call = call;
    this.#rendered = "";
    if (this.#drawing.cards) this.#draw();
  }

  dispose() {
    this.#drawing.dispose();
  }

  #draw() {
    const hadFocus = holdsFocus(this.element);
    const { cards = [] } = this.#drawing;
    const state = JSON.stringify(cards);
    if (state !== this.#rendered) {
      const own = cards.length && this.#context.chat.page.render?.({ ...this.#call, cards }, this.#press);
      if (own !== this.#own.firstChild) this.#own.replaceChildren(...(own ? [own] : []));
    }
    this.#rendered = state;
    this.#drawCards(this.#own.firstChild ? [] : cards);
    this.#drawProblem();
    if (hadFocus && !holdsFocus(this.element)) this.element.focus({ preventScroll: true });
  }

  /** @param {Card[]} cards */
  #drawCards(cards) {
    const before = [...this.#views.values()];
    this.#items = this.#withKeys(cards);
    const views = this.#views.match(this.#items, ({ card }) => new CardView(card, this.#context, this.#drawing));
    for (const [index, view] of views.entries()) view.update(cards[index]);
    const feet = before.filter((view) => !views.includes(view) && view.foot.isActive).map(({ foot }) => foot.element);
    if (feet.length) this.#leftOver.replaceChildren(...feet);
    this.element.classList.toggle("several", cards.length > 1);
  }

  /**
   * Cards have no ids, so one is known again by its title, and among namesakes by its buttons.
   * @param {Card[]} cards
   */
  #withKeys(cards) {
    const unused = new Set(this.#items);
    const idsOf = (/** @type {Card} */ { buttons }) => buttons.flatMap((button) => ("id" in button ? button.id : []));
    /** @type {((one: Card, other: Card) => boolean)[]} */
    const likenesses = [
      (one, other) => one.title === other.title && idsOf(one).some((id) => idsOf(other).includes(id)),
      (one, other) => one.title === other.title,
      () => cards.length === 1 && this.#items.length === 1,
    ];
    /** @type {number[]} */
    const keys = [];
    for (const isLike of likenesses) {
      for (const [index, card] of cards.entries()) {
        const old = !keys[index] && [...unused].find((item) => isLike(item.card, card));
        if (old && unused.delete(old)) keys[index] = old.key;
      }
    }
    return cards.map((card, index) => ({ card, key: keys[index] ?? ++this.#lastKey }));
  }

  #drawProblem() {
    const { error } = this.#drawing;
    if (!error) return this.#problem.replaceChildren();
    if (isGone(error)) return this.#problem.replaceChildren(h("p", "hint", {}, t("cardGone")));
    const cause = error.code === "card_failed" ? t("cardFailed") : error;
    this.#problem.replaceChildren(alertFor(cause, () => this.#drawing.outdate()));
  }

  /** @type {RendererActions["press"]} */
  #press = async (button) => {
    const card = this.#drawing.cards?.find(({ buttons }) =>
      buttons.some((one) => "id" in one && one.id === button?.id),
    );
    if (!card) throw new AgoError("press takes one of the buttons that the cards have now, and no link.", "not_found");
    return this.#foot.press(button, card.title);
  };
}
