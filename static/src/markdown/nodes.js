/** The two ways in which the renderer writes to the page. */

// The browser copies a text node whenever it grows.
const MAX_NODE_LENGTH = 2000;

/** The names by which a site's CSS reaches them. @type {Record<string, string | undefined>} */
const PARTS = { table: "table", th: "header-cell", td: "cell", code: "code", pre: "code-block", blockquote: "quote" };

/**
 * Adds an element at the end of another.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 */
export function add(parent, tag) {
  const element = document.createElement(tag);
  const part = /^h\d/.test(tag) ? "heading" : PARTS[tag];
  if (part) element.part.value = part;
  return parent.appendChild(element);
}

/** Writes text at the end of an element. A preview is text that the next write may take back. */
export class TextWriter {
  #parent;
  /** @type {Text | null} */
  #node = null;
  #shown = "";
  #preview = "";
  #unwritten = "";

  /** @param {Element} parent */
  constructor(parent) {
    this.#parent = parent;
  }

  /** False once someone else has replaced or reworded the text, as a browser does to translate the page. */
  get isIntact() {
    return !this.#node || (this.#node.parentNode === this.#parent && this.#node.data === this.#shown);
  }

  /** @param {string} text */
  add(text) {
    this.#unwritten += text;
  }

  /** Puts what was added on the page. */
  show(preview = "") {
    if (this.#unwritten && this.#shown.length > MAX_NODE_LENGTH) this.seal();
    this.#flush(preview);
  }

  /** Ends the current text node, and returns it. */
  seal() {
    this.#flush("");
    const node = this.#node;
    this.#node = null;
    this.#shown = "";
    return node;
  }

  /** @param {string} preview */
  #flush(preview) {
    const text = this.#unwritten + preview;
    // Characters that stay are not written again, so they stay selected.
    let same = 0;
    while (same < this.#preview.length && this.#preview[same] === text[same]) same++;
    const stale = this.#preview.length - same;
    if (!this.#node && text) this.#node = this.#parent.appendChild(new Text(text));
    else if (stale || same < text.length) this.#node?.replaceData(this.#node.length - stale, stale, text.slice(same));
    this.#shown = this.#node?.data ?? "";
    this.#preview = preview;
    this.#unwritten = "";
  }
}
