/** One run of Markdown text, and the element that shows it. */

import { Blocks } from "./blocks.js";

/** @typedef {Partial<typeof import("./extensions.js")>} Extensions */

/**
 * @typedef {object} Options
 * @property {Extensions} [extensions] It may be empty until text comes that `needsExtensions`.
 * @property {string[]} [imageHosts] Where images may load from.
 * @property {(pre: HTMLPreElement) => void} [decorateCode] Called once for each code block.
 * @property {MarkdownView} [earlier] A view of the same answer's earlier text. The two share link definitions.
 */

/**
 * What the views of one answer share.
 * @typedef {{ bracketed: Set<import("./inline.js").Inline>, references?: import("./references.js").References }} Answer
 */

/** @typedef {Options & { extensions: Extensions, answer: Answer }} Context What every block of a view needs. */

export class MarkdownView {
  #container;
  /** @type {Context} */
  #context;
  /** @type {Blocks | null} */
  #blocks = null;
  #source = "";
  #afterReturn = false;
  #selectionKept = false;

  /**
   * @param {HTMLElement} container
   * @param {Options} options
   */
  constructor(container, options = {}) {
    this.#container = container;
    const answer = options.earlier ? options.earlier.#context.answer : { bracketed: new Set() };
    this.#context = { extensions: {}, ...options, answer };
  }

  /** @param {string} text */
  append(text) {
    if (!text) return;
    if (!this.#blocks) return this.#start(this.#source + text);
    this.#keepSelection();
    this.#source += text;
    // A cut may fall between the two characters of a Windows line end.
    const lines = (this.#afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    this.#afterReturn = text.endsWith("\r");
    for (const [index, line] of lines.entries()) this.#blocks.write(line, index < lines.length - 1);
  }

  /** Draws what was waiting for more text. If more does come, the view starts again from the top. */
  finish() {
    this.#keepSelection();
    this.#blocks?.finish();
    this.#blocks = null;
    const { answer, extensions } = this.#context;
    if (extensions.References) (answer.references ??= new extensions.References(answer.bracketed)).resolve();
  }

  /** Draws all the text again, as when the extensions have come late. */
  redraw() {
    const wasFinished = !this.#blocks;
    this.#start(this.#source);
    if (wasFinished) this.finish();
  }

  /** @param {string} text */
  #start(text) {
    this.#container.replaceChildren();
    this.#blocks = new Blocks(this.#container, this.#context);
    this.#source = "";
    this.#afterReturn = false;
    this.append(text);
  }

  /** Reading a selection forces layout, so it is done once per task. */
  #keepSelection() {
    if (this.#selectionKept || !this.#source) return;
    this.#selectionKept = true;
    const restore = this.#context.extensions.keepSelection?.(this.#container);
    queueMicrotask(() => {
      this.#selectionKept = false;
      restore?.();
    });
  }
}
