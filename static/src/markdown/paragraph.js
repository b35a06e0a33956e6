import { Inline } from "./inline.js";

/** Lines of text. The line after them may still make them a heading, or make the last one a table's header. */
export class Paragraph {
  lastLine = "";
  #earlierLines = "";
  /** Whether the last line is kept off the page, because it looks like a table's header. */
  #held = false;
  #element;
  #inline;

  /**
   * @param {Element} element
   * @param {import("./view.js").Context} context
   * @param {Element} [textElement] Where in the element its text goes, as in a task's label.
   */
  constructor(element, context, textElement = element) {
    this.#element = element;
    this.#inline = new Inline(textElement, context);
  }

  /** @param {string} text */
  addLine(text) {
    if (this.#held) this.#inline.write(this.lastLine);
    this.#earlierLines += this.lastLine;
    this.lastLine = this.#earlierLines ? `\n${text}` : text;
    this.#held = text[0] === "|";
    if (!this.#held) this.#inline.write(this.lastLine);
  }

  /** @param {string} text More of the last line. */
  write(text) {
    this.lastLine += text;
    if (!this.#held) this.#inline.write(text);
  }

  dropLastLine() {
    if (!this.#held) this.#inline.redraw(this.#earlierLines);
    this.#held = false;
    if (!this.#earlierLines) this.#element.remove();
  }

  /**
   * Hands the text over to a heading. The nodes move, so that a selection in them can be kept.
   * @param {Element} heading
   */
  moveTo(heading) {
    while (this.#element.firstChild) heading.append(this.#element.firstChild);
    this.#element.remove();
    this.#inline.element = heading;
  }

  close() {
    this.#inline.close(this.#held ? this.lastLine : "");
  }
}
