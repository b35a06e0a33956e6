/** A tool call's place in an answer. What fills it is fetched with the first call. */

import { alertFor } from "./alert.js";
import { h } from "./dom.js";

/** @import { ToolCall } from "../core/types.js" */
/** @import { CallHolder } from "./calls/holder.js" */

export class ToolView {
  element = h("div", "tool", { tabIndex: -1 });
  /** The newest state of the call, until the view is disposed of. @type {ToolCall | undefined} */
  #call;
  /** @type {CallHolder | undefined} */
  #holder;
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
    try {
      const { CallHolder } = await import("./calls/holder.js");
      if (this.#call) (this.#holder ??= new CallHolder(this.#context, this.element)).draw(this.#call);
    } catch (error) {
      this.element.replaceChildren(alertFor(error, () => this.redraw()));
    }
  }

  dispose() {
    this.#call = undefined;
    this.#holder?.dispose();
  }
}
