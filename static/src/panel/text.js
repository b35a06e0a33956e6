/** A bubble of Markdown that grows. */

import { MarkdownView } from "../markdown/index.js";
import { needsExtensions } from "../markdown/needs.js";
import { copyButton } from "./copy.js";
import { RIGHT_TO_LEFT, arrangeText, h } from "./dom.js";
import { extensions, fetchExtensions } from "./extensions/fetch.js";
import { t } from "./strings.js";

/** A bubble that hugs its text is measured twice in each layout. Past this length it takes the full width. */
const LONG = 400;
/** How long text waits for the code that draws it, before it shows as it was written. */
const PATIENCE_MS = 2000;

export class TextView {
  element = h("div", "text", { dir: "auto" });
  #drawn = 0;
  #finished = false;
  #hasRightToLeft = false;
  /** Until when it waits for the extensions, once it has needed them. */
  #deadline = 0;
  /** @type {MarkdownView} */
  #markdown;
  #chat;

  /**
   * @param {import("./types.js").Context} context
   * @param {TextView} [earlier] The same answer's bubble before this one, whose link definitions it shares.
   */
  constructor({ chat, options }, earlier) {
    this.#chat = chat;
    // They keep a selection while the text grows.
    this.element.onselectstart = () => void fetchExtensions().catch(() => {});
    this.#markdown = new MarkdownView(this.element, {
      extensions,
      imageHosts: options.imageHosts ?? [],
      decorateCode: (block) => block.append(copyButton(t("copyCode"), () => block.textContent)),
      earlier: earlier && earlier.#markdown,
    });
  }

  /**
   * Returns whether it has caught up with the text. If not, it must be called again.
   * @param {{ text: string }} part
   * @param {number} limit How many characters it may gain.
   * @param {boolean} complete Whether no more text will come.
   */
  draw({ text }, limit, complete) {
    if (this.#drawn < text.length) {
      const end = Math.min(text.length, this.#drawn + limit);
      if (this.#mustWait(text, end)) return false;
      const added = text.slice(this.#drawn, end);
      this.#markdown.append(added);
      this.#hasRightToLeft ||= RIGHT_TO_LEFT.test(added);
      this.#drawn = end;
      this.#finished = false;
      this.#arrange();
      this.element.classList.toggle("long", end > LONG);
      if (end < text.length) return false;
    }
    if (complete && !this.#finished) {
      this.#markdown.finish();
      this.#finished = true;
      this.#arrange();
    }
    return true;
  }

  #arrange() {
    if (this.#hasRightToLeft) arrangeText(this.element, this.#finished);
  }

  /**
   * Holds back new text that needs the extensions, so that a table does not flash as pipes.
   * @type {(text: string, end: number) => boolean}
   */
  #mustWait(text, end) {
    if (extensions.Table) return false;
    const isPatient = () => performance.now() < this.#deadline;
    if (!this.#deadline && needsExtensions(text, this.#drawn, end)) {
      this.#deadline = performance.now() + PATIENCE_MS;
      fetchExtensions().then(() => {
        if (isPatient()) return;
        this.#markdown.redraw();
        this.#arrange();
      }, this.#chat.report);
    }
    return isPatient();
  }
}
