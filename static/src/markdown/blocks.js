/** The block structure, line by line. A line is drawn once its beginning shows what it is, and never read again. */

import { Line } from "./line.js";
import { List } from "./list.js";
import { add } from "./nodes.js";
import { Paragraph } from "./paragraph.js";

/** @import { Code } from "./code.js" */
/** @import { Table } from "./table.js" */
/** @import { Context } from "./view.js" */

/**
 * The document, a quote, or a list item (which has an indent). `list` is its last block, if that is a list.
 * @typedef {{ element: Element, indent?: number, list?: List }} Container
 */

// These bounds keep the cost linear for any input.
const MAX_DEPTH = 32;
const MAX_PREFIX_LENGTH = 200;

/** Markers alone so far, or a line that is drawn whole: a heading, a fence, a table's header. */
const UNDECIDED =
  /^([ \t>]|([-+*]|\d{1,9}[.)])[ \t])*([-+*_=: \t]*|\d{1,9}[.)]?|\[[ xX]?\]?[ \t]*|``?|~~?|#+|(#+[ \t]|```|~~~|[-: \t]*\|).*)$/s;
const RULE = /^(?:-[- \t]*|\*[* \t]*|_[_ \t]*)$/;
const UNDERLINE = /^(=+|-+)[ \t]*$/;
const LIST_MARKER = /^(?:[-+*]|(\d{1,9})[.)])(?![^ \t])/;
const HEADING = /^(#{1,6})(?![^ \t])(.*)/s;
const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/;
const TASK_BOX = /^\[([ xX])\][ \t]+(?=[^ \t])/;

/** @param {string} text */
const isRule = (text) => RULE.test(text) && text.split(text[0], 4).length > 3;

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
    while (depth < this.#containers.length && line.continues(this.#containers[depth])) depth++;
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
    if (UNDERLINE.test(text)) {
      if (depth < this.#containers.length) return false;
      above.moveTo(this.#addHeading(depth, text[0] === "=" ? 1 : 2));
      return true;
    }
    const { Table, readAlignments } = this.#context.extensions;
    const alignments = !LIST_MARKER.test(text) && readAlignments?.(above.lastLine, text);
    if (!Table || !alignments) return false;
    above.dropLastLine();
    this.#leaf = new Table(this.#add(depth, "div"), above.lastLine, alignments, this.#context);
    return true;
  }

  /**
   * Opens a quote or a list item, if the line starts one.
   * @param {Line} line
   * @param {number} depth
   */
  #openContainer(line, depth) {
    if (line.takeQuote()) return this.#containers.push({ element: this.#add(depth, "blockquote") });
    const [marker, number] = line.content.match(LIST_MARKER) ?? [];
    if (!marker || isRule(line.content)) return false;
    const start = Number(number ?? 1);
    const empty = !/[^ \t]/.test(line.content.slice(marker.length));
    const interrupts = this.#leaf instanceof Paragraph && depth === this.#containers.length;
    if (interrupts && (empty || start !== 1)) return false;

    const markerEnd = line.indent + marker.length;
    line.take(marker.length);
    const gap = empty || line.indent > 4 ? 1 : line.indent;
    line.skip(gap);
    const parent = this.#containers[depth - 1];
    const kind = marker.slice(-1);
    if (parent.list?.kind !== kind) parent.list = new List(this.#add(depth, number ? "ol" : "ul"), kind, start);
    this.#close(depth);
    return this.#containers.push({ element: parent.list.addItem(), indent: markerEnd + gap });
  }

  /**
   * @param {Line} line
   * @param {number} depth
   */
  #readLeaf(line, depth) {
    const { content, indent } = line;
    if (!content) return this.#close(depth);
    const { Code } = this.#context.extensions;
    const opening = indent < 4 ? content : "";
    const [, hashes, title] = opening.match(HEADING) ?? [];
    const [, fence, language] = opening.match(FENCE) ?? [];
    if (hashes) {
      const text = title.trimEnd().replace(/[ \t]#+$/, "");
      if (text) this.#addParagraph(this.#addHeading(depth, hashes.length), text.trim());
      this.#close(depth);
    } else if (Code && fence) this.#addCode(depth, (pre) => new Code(pre, fence, indent, language));
    else if (isRule(opening)) this.#add(depth, "hr");
    // A paragraph goes on even where a line leaves out the markers of its containers.
    else if (this.#leaf instanceof Paragraph) this.#leaf.addLine(content);
    else if (Code && indent >= 4) this.#addCode(depth, (pre) => new Code(pre, "", 4)).addLine(line);
    else if (this.#table && depth === this.#containers.length) this.#table.addLine(content);
    else {
      const parent = this.#containers[depth - 1];
      const startsItem = parent.indent && !parent.element.firstChild;
      const [box, mark] = (startsItem && content.match(TASK_BOX)) || [];
      const paragraph = this.#add(depth, "p");
      const label = box ? this.#context.extensions.addTaskBox?.(paragraph, mark !== " ") : undefined;
      this.#addParagraph(paragraph, label ? content.replace(TASK_BOX, "") : content, label);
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
    // Agents start at any level and skip some. A screen reader gets an outline without gaps.
    this.#outline = [...this.#outline.filter((outer) => outer < level), level];
    const spoken = this.#outline.length + Number(this.#outline[0] > 1);
    if (spoken < level) heading.setAttribute("aria-level", String(spoken));
    return heading;
  }

  /** @type {(depth: number, create: (pre: HTMLElement) => Code) => Code} */
  #addCode(depth, create) {
    const pre = this.#add(depth, "pre");
    this.#leaf = create(pre);
    this.#context.decorateCode?.(pre);
    return this.#leaf;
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
