/** A bubble of Markdown that grows. */

import { MarkdownView } from "../markdown/index.js";
import { copyButton } from "./copy.js";
import { h } from "./dom.js";
import { t } from "./strings.js";

/** A bubble that hugs its text is measured twice in each layout. Past this length it takes the full width. */
const LONG = 400;

export class TextView {
  element = h("div", "text", { dir: "auto" });
  #drawn = 0;
  #finished = false;
  /** @type {MarkdownView} */
  #markdown;

  /**
   * @param {import("./types.js").Context} context
   * @param {TextView} [earlier] The same answer's bubble before this one, whose link definitions it shares.
   */
  constructor({ options }, earlier) {
    this.#markdown = new MarkdownView(this.element, {
      imageHosts: options.imageHosts ?? [],
      decorateCode: (block) => block.append(copyButton(t("copyCode"), () => block.textContent)),
      earlier: earlier && earlier.#markdown,
    });
  }

  /**
   * Returns whether it has caught up with the text.
   * @param {{ text: string }} part
   * @param {number} limit How many characters it may gain.
   * @param {boolean} complete Whether no more text will come.
   */
  draw({ text }, limit, complete) {
    if (this.#drawn < text.length) {
      const end = Math.min(text.length, this.#drawn + limit);
      this.#markdown.append(text.slice(this.#drawn, end));
      this.#drawn = end;
      this.#finished = false;
      this.element.classList.toggle("long", end > LONG);
      if (end < text.length) return false;
    }
    if (complete && !this.#finished) {
      this.#markdown.finish();
      this.#finished = true;
    }
    return true;
  }
}
