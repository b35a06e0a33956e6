/** Fills a tool call's place in an answer, with the page's own view of the call, or a card from the registry. */

import { alertFor } from "../alert.js";
import { holdsFocus } from "../dom.js";
import { cardFor } from "./index.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { Card, DrawCard } from "./types.js" */

export class CardHolder {
  /** The newest state of the call, until the view is disposed of. @type {ToolCall | undefined} */
  #call;
  /** @type {{ card: Card, drawCard: DrawCard } | undefined} */
  #shown;
  #context;

  /** @param {import("../types.js").Context} context @param {HTMLElement} element */
  constructor(context, element) {
    this.element = element;
    this.#context = context;
  }

  /** @param {ToolCall} call */
  async draw(call) {
    this.#call = call;
    const own = this.#context.chat.render(call);
    if (own) return this.#keepingFocus(() => this.#replace(own));
    try {
      const drawCard = await cardFor(call);
      if (call === this.#call) this.#keepingFocus(() => this.#showCard(drawCard, call));
    } catch (error) {
      if (call === this.#call) this.#keepingFocus(() => this.#replace(alertFor(error, () => this.draw(call))));
    }
  }

  dispose() {
    this.#call = undefined;
    this.#shown?.card.dispose?.();
  }

  /** @type {(drawCard: DrawCard, call: ToolCall) => void} */
  #showCard(drawCard, call) {
    if (this.#shown?.drawCard === drawCard) return this.#shown.card.update(call);
    const card = drawCard(call, this.#context);
    this.#replace(card.element);
    this.#shown = { card, drawCard };
  }

  /** @param {Node} node */
  #replace(node) {
    this.#shown?.card.dispose?.();
    this.#shown = undefined;
    if (node !== this.element.firstChild) this.element.replaceChildren(node);
  }

  /** A keyboard user whose button goes away stays at this place in the answer. @param {() => void} change */
  #keepingFocus(change) {
    const hadFocus = holdsFocus(this.element);
    change();
    if (hadFocus && !holdsFocus(this.element)) this.element.focus();
  }
}
