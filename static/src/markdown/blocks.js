/** The block structure, line by line. A line is drawn once its beginning shows what it is, and never read again. */

import { Line } from "./line.js";
import { add } from "./nodes.js";
import { Paragraph } from "./paragraph.js";

/** @import { Code } from "./code.js" */
/** @import { Container } from "./containers.js" */
/** @import { Table } from "./table.js" */
/** @import { Context } from "./view.js" */

// These bounds keep the cost linear for any input.
const MAX_DEPTH = 32;
const MAX_PREFIX_LENGTH = 200;

/** Markers alone so far, or a line that is drawn whole: a heading, a fence, a table's header. */
const UNDECIDED =
  /^([ \t>]|([-+*]|\d{1,9}[.)])[ \t])*([-+*_=: \t]*|\d{1,9}[.)]?|\[[ xX]?\]?[ \t]*|``?|~~?|#+|(#+[ \t]|```|~~~|[-: \t]*\|).*)$/s;

/** In its methods, `depth` is the number of open containers that the current line belongs to. */
export class Blocks {
  #context;
  /** @type {Container[]} */
  #containers;
  /** @type {Paragraph | Code | Table | null} The block that takes the next text. */
  #leaf = null;
  /** The beginning of a line whose kind is not known yet. */
  #pending = "";
  /** Whether the current line's kind is known, so that its text goes straight to the leaf. */
  #flowing = false;
  /** @type {number[]} The levels of the headings that the next text stands under. */
  #outline = [];

  /**
   * @param {Element} element
   * @param {Context} context
   */
  constructor(element, context) {
    this.#containers = [{ element }];
    this.#context = context;
  }

  /**
   * @param {string} text Part of one line.
   * @param {boolean} endsLine
   */
  write(text, endsLine) {
    if (this.#flowing) /** @type {Paragraph | Code} */ (this.#leaf).write(text);
    else {
      const waits = this.#table || this.#pending.length >= MAX_PREFIX_LENGTH;
      this.#pending += text;
      if (!endsLine && (waits || UNDECIDED.test(this.#pending.slice(0, MAX_PREFIX_LENGTH)))) return;
      this.#read(new Line(this.#pending));
      this.#pending = "";
    }
    this.#flowing = !endsLine;
  }

  finish() {
    if (this.#pending) this.write("", true);
    this.#close(1);
  }

  /** The leaf, if it is a table. */
  get #table() {
    const { Table } = this.#context.extensions;
    return Table && this.#leaf instanceof Table ? this.#leaf : null;
  }

  /** @param {Line} line */
  #read(line) {
    let depth = 1;
    while (depth < this.#containers.length && this.#containers[depth].keeps?.(line)) depth++;
    const leaf = depth === this.#containers.length ? this.#leaf : null;
    const { Code } = this.#context.extensions;
    if (Code && leaf instanceof Code && leaf.takes(line)) {
      return leaf.isClosedBy(line) ? this.#close(depth) : leaf.addLine(line);
    }
    if (line.indent < 4 && this.#underline(line.content, depth)) return;
    while (depth <= MAX_DEPTH && line.indent < 4 && this.#openContainer(line, depth)) depth++;
    this.#readLeaf(line, depth);
  }

  /**
   * Dashes can make a heading or a table of the text above. Returns whether these did.
   * @param {string} text
   * @param {number} depth
   */
  #underline(text, depth) {
    const above = this.#leaf;
    if (!(above instanceof Paragraph)) return false;
    const { Table, readUnderline } = this.#context.extensions;
    const level = readUnderline?.(text);
    if (level) {
      if (depth < this.#containers.length) return false;
      above.moveTo(this.#addHeading(depth, level));
      return true;
    }
    const table = Table?.under(above, text, () => this.#add(depth, "div"), this.#context);
    if (!table) return false;
    this.#leaf = table;
    return true;
  }

  /**
   * Opens a quote or a list item, if the line starts one.
   * @param {Line} line
   * @param {number} depth
   */
  #openContainer(line, depth) {
    const { openContainer } = this.#context.extensions;
    const interrupts = this.#leaf instanceof Paragraph && depth === this.#containers.length;
    const container = openContainer?.(line, this.#containers[depth - 1], interrupts, (tag) => this.#add(depth, tag));
    if (!container) return false;
    this.#close(depth);
    return this.#containers.push(container);
  }

  /**
   * @param {Line} line
   * @param {number} depth
   */
  #readLeaf(line, depth) {
    const { content, indent } = line;
    if (!content) return this.#close(depth);
    const { Code, addTaskBox, isRule, readHeading } = this.#context.extensions;
    const code = Code?.open(line, this.#leaf instanceof Paragraph, () => this.#add(depth, "pre"), this.#context);
    const opening = indent < 4 ? content : "";
    const heading = readHeading?.(opening);
    if (code) this.#leaf = code;
    else if (heading) {
      if (heading.text) this.#addParagraph(this.#addHeading(depth, heading.level), heading.text);
      this.#close(depth);
    } else if (isRule?.(opening)) this.#add(depth, "hr");
    // A paragraph goes on even where a line leaves out the markers of its containers.
    else if (this.#leaf instanceof Paragraph) this.#leaf.addLine(content);
    else if (this.#table && depth === this.#containers.length) this.#table.addLine(content);
    else {
      const paragraph = this.#add(depth, "p");
      const task = addTaskBox?.(paragraph, content);
      this.#addParagraph(paragraph, task?.text ?? content, task?.label);
    }
  }

  /** @type {(element: Element, text: string, textElement?: Element) => void} */
  #addParagraph(element, text, textElement) {
    this.#leaf = new Paragraph(element, this.#context, textElement);
    this.#leaf.addLine(text);
  }

  /** @type {(depth: number, level: number) => Element} */
  #addHeading(depth, level) {
    const heading = this.#add(depth, /** @type {"h1"} */ (`h${level}`));
    this.#context.extensions.addToOutline?.(heading, level, this.#outline);
    return heading;
  }

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {number} depth
   * @param {Tag} tag
   */
  #add(depth, tag) {
    this.#close(depth);
    const parent = this.#containers[depth - 1];
    parent.list = undefined;
    return add(parent.element, tag);
  }

  /**
   * Ends the leaf, and the containers that the line has left.
   * @param {number} depth
   */
  #close(depth) {
    if (this.#leaf instanceof Paragraph) this.#leaf.close();
    this.#leaf = null;
    this.#containers.length = depth;
  }
}
