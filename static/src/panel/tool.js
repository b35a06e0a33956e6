/** A tool call's place in an answer. It holds the page's own view of the call, or a card from the registry. */

import { alertFor } from "./alert.js";
import { h, holdsFocus } from "./dom.js";

/** @import { ToolCall } from "../core/types.js" */
/** @import { Card, DrawCard } from "./cards/types.js" */

export class ToolView {
  element = h("div", "tool", { tabIndex: -1 });
  /** The newest state of the call, until the view is disposed of. @type {ToolCall | undefined} */
  #call;
  /** @type {{ card: Card, drawCard: DrawCard } | undefined} */
  #shown;
  #context;

  /** @param {import("./types.js").Context} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {{ call: ToolCall }} part */
  draw({ call }) {
    if (call !== this.#call) {
      this.#call = call;
      this.redraw();
    }
    return true;
  }

  async redraw() {
    const call = this.#call;
    if (!call) return;
    const own = this.#context.chat.render(call);
    if (own) return this.#keepingFocus(() => this.#replace(own));
    try {
      const { cardFor } = await import("./cards/index.js");
      const drawCard = await cardFor(call);
      if (call === this.#call) this.#keepingFocus(() => this.#showCard(drawCard, call));
    } catch (error) {
      if (call === this.#call) this.#keepingFocus(() => this.#replace(alertFor(error, () => this.redraw())));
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
