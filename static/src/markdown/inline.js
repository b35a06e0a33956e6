/** The text of one paragraph, heading or cell. It keeps its source, so that it can be drawn again. */

import { entitiesLoading } from "./characters.js";
import { Spans } from "./spans.js";

/** @import { Context } from "./view.js" */

const MAX_ENTITY_LENGTH = 33;

export class Inline {
  source = "";
  #context;
  #spans;
  #closed = false;
  /** Enough of the latest text to hold an entity that was cut in two. */
  #recent = "";
  #awaitsEntities = false;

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
    this.#fetchEntitiesFor(text);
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

  /** @param {string} text */
  #fetchEntitiesFor(text) {
    this.#recent = this.#recent.slice(-MAX_ENTITY_LENGTH) + text;
    const loading = !this.#awaitsEntities && entitiesLoading(this.#recent);
    if (!loading) return;
    this.#awaitsEntities = true;
    loading.then(() => this.redraw());
  }
}
