/** The text of one paragraph, heading or cell. It keeps its source, so that it can be drawn again. */

import { Spans } from "./spans.js";

/** @import { Context } from "./view.js" */

export class Inline {
  source = "";
  #context;
  #spans;
  #closed = false;

  /**
   * @param {Element} element
   * @param {Context} context
   */
  constructor(element, context) {
    this.element = element;
    this.#context = context;
    this.#spans = new Spans(element, context);
  }

  /** @param {string} text */
  write(text) {
    this.source += text;
    if (text.includes("]")) this.#context.answer.bracketed.add(this);
    this.#context.extensions.fetchEntitiesFor?.(this, text);
    // A translator has taken the nodes. Drawing afresh also gives it whole sentences to work on.
    if (!this.#spans.isIntact) this.redraw();
    else this.#spans.write(text, this.#closed);
  }

  /** @param {string} text The last of it. */
  close(text) {
    this.#closed = true;
    this.write(text);
  }

  redraw(source = this.source) {
    this.source = source;
    this.element.replaceChildren();
    this.#spans = new Spans(this.element, this.#context);
    this.#spans.write(source, this.#closed);
  }
}
