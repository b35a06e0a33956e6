// Markdown drawn as it arrives. However the text is cut into pieces, the finished result is the same.

import { Blocks } from "./blocks.js";

export { safeUrl } from "./inline.js";

/** @typedef {{ imageHosts?: string[], decorateCode?: (pre: HTMLPreElement) => void }} Options */

export class MarkdownView {
  #container;
  #options;
  /** @type {Blocks | null} */
  #blocks = null;
  #source = "";
  #afterReturn = false;
  #selectionKept = false;

  /** @param {HTMLElement} container @param {Options} options */
  constructor(container, options = {}) {
    this.#container = container;
    this.#options = options;
  }

  /** @param {string} text */
  append(text) {
    if (!text) return;
    if (!this.#blocks) return this.#redraw(this.#source + text);
    this.#keepSelection();
    this.#source += text;
    const lines = (this.#afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    this.#afterReturn = text.endsWith("\r");
    for (const [index, line] of lines.entries()) this.#blocks.write(line, index < lines.length - 1);
  }

  /** @param {string} text */
  replace(text) {
    if (text.startsWith(this.#source)) this.append(text.slice(this.#source.length));
    else this.#redraw(text);
  }

  finish() {
    this.#keepSelection();
    this.#blocks?.finish();
    this.#blocks = null;
  }

  /** @param {string} text */
  #redraw(text) {
    this.#container.replaceChildren();
    this.#blocks = new Blocks(this.#container, this.#options);
    this.#source = "";
    this.#afterReturn = false;
    this.#selectionKept = false;
    this.append(text);
  }

  // Closing a span moves its text, which drops a selection there. Reading one forces layout, so once per task.
  #keepSelection() {
    if (this.#selectionKept) return;
    this.#selectionKept = true;
    const root = /** @type {Document} */ (this.#container.getRootNode());
    // Only Chromium hides a shadow root's selection from the window, and gives the root a method for it.
    const selection = this.#source ? (root.getSelection?.() ?? getSelection()) : null;
    const before = selection && endsOf(selection);
    const ours = before?.some((end) => end instanceof Text && this.#container.contains(end));
    queueMicrotask(() => {
      this.#selectionKept = false;
      if (!ours || !before || endsOf(selection).every((end, index) => end === before[index])) return;
      const [anchor, from, focus, to] = before;
      if (exists(anchor, from) && exists(focus, to)) selection.setBaseAndExtent(anchor, from, focus, to);
    });
  }
}

/** @param {Selection} selection */
const endsOf = ({ anchorNode, anchorOffset, focusNode, focusOffset }) =>
  /** @type {const} */ ([anchorNode, anchorOffset, focusNode, focusOffset]);

/** @param {Node | null} node @param {number} offset @returns {node is Node} */
const exists = (node, offset) =>
  !!node?.isConnected && offset <= (node instanceof Text ? node : node.childNodes).length;
