import { TextWriter, add } from "./nodes.js";

/** @import { Line } from "./line.js" */

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;

/** A fenced or indented block of code. */
export class Code {
  #fence;
  #indent;
  #element;
  #text;
  /** The line ends that are drawn only if more code follows. */
  #gap = "";

  /**
   * The block that a line begins, if it begins one.
   * @param {Line} line
   * @param {boolean} isInParagraph Only a fence interrupts one.
   * @param {() => HTMLPreElement} addElement
   * @param {import("./view.js").Context} context
   */
  static open(line, isInParagraph, addElement, { decorateCode }) {
    const isIndented = line.indent >= 4;
    const [, fence = "", language] = (!isIndented && line.content.match(FENCE)) || [];
    if (!fence && (!isIndented || isInParagraph)) return undefined;
    const pre = addElement();
    const code = new Code(pre, fence, Math.min(line.indent, 4), language);
    decorateCode?.(pre);
    if (isIndented) code.addLine(line);
    return code;
  }

  /**
   * @param {HTMLElement} pre
   * @param {string} fence Empty for an indented block.
   * @param {number} indent
   */
  constructor(pre, fence, indent, language = "") {
    this.#fence = fence;
    this.#indent = indent;
    pre.tabIndex = 0;
    this.#element = add(pre, "code");
    if (language) this.#element.className = `language-${language}`;
    this.#text = new TextWriter(this.#element);
  }

  /** @param {Line} line */
  takes({ indent, content }) {
    return this.#fence || indent >= 4 || !content;
  }

  /** @param {Line} line */
  isClosedBy({ indent, content }) {
    return indent < 4 && content.startsWith(this.#fence) && /^(`+|~+)[ \t]*$/.test(content);
  }

  /** @param {Line} line */
  addLine(line) {
    const text = line.skip(this.#indent);
    if (this.#fence || line.content) {
      this.write(this.#gap + text);
      this.#gap = "\n";
    } else this.#gap += `${text}\n`;
  }

  /** @param {string} text */
  write(text) {
    if (!this.#text.isIntact) this.#text = new TextWriter(this.#element);
    this.#text.add(text);
    this.#text.show();
  }
}
