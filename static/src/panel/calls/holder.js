/** Fills a tool call's place in an answer, with the page's own view of the call, or a view from the registry. */

import { alertFor } from "../alert.js";
import { holdsFocus } from "../dom.js";
import { viewFor } from "./index.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { CallView, DrawView } from "./types.js" */

export class CallHolder {
  /** The newest state of the call, until the view is disposed of. @type {ToolCall | undefined} */
  #call;
  /** @type {{ view: CallView, drawView: DrawView } | undefined} */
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
    // Cards are offered to the page once they have been read.
    const own = call.type !== "card" && this.#context.chat.render(call);
    if (own) return this.#keepingFocus(() => this.#replace(own));
    try {
      const drawView = await viewFor(call);
      if (call === this.#call) this.#keepingFocus(() => this.#showView(drawView, call));
    } catch (error) {
      if (call === this.#call) this.#keepingFocus(() => this.#replace(alertFor(error, () => this.draw(call))));
    }
  }

  dispose() {
    this.#call = undefined;
    this.#shown?.view.dispose?.();
  }

  /** @type {(drawView: DrawView, call: ToolCall) => void} */
  #showView(drawView, call) {
    if (this.#shown?.drawView === drawView) return this.#shown.view.update(call);
    const view = drawView(call, this.#context);
    this.#replace(view.element);
    this.#shown = { view, drawView };
  }

  /** @param {Node} node */
  #replace(node) {
    this.#shown?.view.dispose?.();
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
