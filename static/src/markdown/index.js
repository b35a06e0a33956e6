// Markdown drawn as it arrives. However the text is cut into pieces, the finished result is the same.
// This file has the block structure; `inline.js` has what is inside a paragraph.

import { Inline, TextWriter, add } from "./inline.js";

export { safeUrl } from "./inline.js";

// These bounds keep the cost linear for any input.
const MAX_DEPTH = 32;
const MAX_COLUMNS = 64;
const MAX_PREFIX_LENGTH = 200;
// Markers alone so far, or a line that is drawn whole: a heading, a fence, a table's header.
const UNDECIDED =
  /^([ \t>]|([-+*]|\d{1,9}[.)])[ \t])*([-+*_=: \t]*|\d{1,9}[.)]?|\[[ xX]?\]?[ \t]*|``?|~~?|#+|(#+[ \t]|```|~~~|[-: \t]*\|).*)$/s;
const RULE = /^(?:-[- \t]*|\*[* \t]*|_[_ \t]*)$/;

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

/**
 * The document, a quote, or a list item (which has an indent). `list` is its last block, if that is a list.
 * @typedef {{ element: Element, indent?: number, list?: { element: Element, kind: string } }} Container
 */

/** Line by line. A line is drawn once its beginning shows what it is, and never read again. */
class Blocks {
  #options;
  /** @type {Container[]} */
  #containers;
  /** @type {Paragraph | Code | Table | null} */
  #leaf = null;
  #pending = "";
  #flowing = false;
  /** @type {number[]} */
  #outline = [];

  /** @param {Element} element @param {Options} options */
  constructor(element, options) {
    this.#containers = [{ element }];
    this.#options = options;
  }

  /** @param {string} text Part of one line. @param {boolean} endsLine */
  write(text, endsLine) {
    if (this.#flowing) /** @type {Paragraph | Code} */ (this.#leaf).write(text);
    else {
      const waits = this.#leaf instanceof Table || this.#pending.length >= MAX_PREFIX_LENGTH;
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

  /** @param {Line} line */
  #read(line) {
    let depth = 1;
    while (depth < this.#containers.length && line.continues(this.#containers[depth])) depth++;
    const leaf = depth === this.#containers.length ? this.#leaf : null;
    if (leaf instanceof Code && (leaf.fence || line.indent >= 4 || !line.content)) {
      const closes = line.indent < 4 && line.content.startsWith(leaf.fence) && /^(`+|~+)[ \t]*$/.test(line.content);
      return closes ? this.#close(depth) : leaf.addLine(line.skip(leaf.indent));
    }
    if (line.indent < 4 && this.#underline(line.content, depth)) return;
    while (depth <= MAX_DEPTH && line.indent < 4 && this.#openContainer(line, depth)) depth++;
    this.#readLeaf(line, depth);
  }

  /** Dashes can make a heading or a table of the text above. @param {string} text @param {number} depth */
  #underline(text, depth) {
    const above = this.#leaf;
    if (!(above instanceof Paragraph)) return false;
    if (/^(=+|-+)[ \t]*$/.test(text)) {
      if (depth < this.#containers.length) return false;
      const heading = this.#addHeading(depth, text[0] === "=" ? 1 : 2);
      while (above.element.firstChild) heading.append(above.element.firstChild);
      above.element.remove();
      return true;
    }
    const alignments = !/^-[ \t]/.test(text) && readAlignments(above.lastLine, text);
    if (!alignments) return false;
    above.dropLastLine();
    this.#leaf = new Table(this.#add(depth, "div"), above.lastLine, alignments, this.#options.imageHosts);
    return true;
  }

  /** @param {Line} line @param {number} depth */
  #openContainer(line, depth) {
    if (line.takeQuote()) return this.#containers.push({ element: this.#add(depth, "blockquote") });
    const [marker, number] = line.content.match(/^(?:[-+*]|(\d{1,9})[.)])(?![^ \t])/) ?? [];
    if (!marker || isRule(line.content)) return false;
    const start = Number(number ?? 1);
    const empty = !/[^ \t]/.test(line.content.slice(marker.length));
    if (this.#leaf instanceof Paragraph && depth === this.#containers.length && (empty || start !== 1)) return false;

    const markerEnd = line.indent + marker.length;
    line.take(marker.length);
    const gap = empty || line.indent > 4 ? 1 : line.indent;
    line.skip(gap);
    const parent = this.#containers[depth - 1];
    const kind = marker.slice(-1);
    if (parent.list?.kind !== kind) {
      const element = this.#add(depth, number ? "ol" : "ul");
      if (start !== 1) element.setAttribute("start", String(start));
      parent.list = { element, kind };
    }
    this.#close(depth);
    return this.#containers.push({ element: add(parent.list.element, "li"), indent: markerEnd + gap });
  }

  /** @param {Line} line @param {number} depth */
  #readLeaf(line, depth) {
    const { content, indent } = line;
    if (!content) return this.#close(depth);
    const opening = indent < 4 ? content : "";
    const [, hashes, title] = opening.match(/^(#{1,6})(?![^ \t])(.*)/s) ?? [];
    const [, fence, info = ""] = opening.match(/^(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/) ?? [];
    if (hashes) {
      const text = title
        .trimEnd()
        .replace(/[ \t]#+$/, "")
        .trim();
      if (text) this.#addParagraph(this.#addHeading(depth, hashes.length), text);
      this.#close(depth);
    } else if (fence) this.#addCode(depth, fence, indent, info);
    else if (isRule(opening)) this.#add(depth, "hr");
    // A paragraph goes on even where a line leaves out the markers of its containers.
    else if (this.#leaf instanceof Paragraph) this.#leaf.addLine(content);
    else if (indent >= 4) this.#addCode(depth, "", 4).addLine(line.skip(4));
    else if (this.#leaf instanceof Table && depth === this.#containers.length) this.#leaf.addLine(content);
    else {
      const parent = this.#containers[depth - 1];
      const [box = "", task] =
        (parent.indent && !parent.element.firstChild && content.match(/^\[([ xX])\][ \t]+(?=[^ \t])/)) || [];
      this.#addParagraph(this.#add(depth, "p"), content.slice(box.length), task);
    }
  }

  /** @param {Element} element @param {string} text @param {string} [task] */
  #addParagraph(element, text, task) {
    this.#leaf = new Paragraph(element, this.#options.imageHosts, task);
    this.#leaf.addLine(text);
  }

  /** @param {number} depth @param {number} level */
  #addHeading(depth, level) {
    const heading = this.#add(depth, /** @type {"h1"} */ (`h${level}`));
    // Agents start at any level and skip some. A screen reader gets an outline without gaps.
    this.#outline = [...this.#outline.filter((outer) => outer < level), level];
    const spoken = this.#outline.length + Number(this.#outline[0] > 1);
    if (spoken < level) heading.setAttribute("aria-level", String(spoken));
    return heading;
  }

  /** @param {number} depth @param {string} fence @param {number} indent @param {string} [language] */
  #addCode(depth, fence, indent, language) {
    const pre = this.#add(depth, "pre");
    this.#leaf = new Code(pre, fence, indent, language);
    this.#options.decorateCode?.(pre);
    return this.#leaf;
  }

  /** @template {keyof HTMLElementTagNameMap} Tag @param {number} depth @param {Tag} tag */
  #add(depth, tag) {
    this.#close(depth);
    const parent = this.#containers[depth - 1];
    parent.list = undefined;
    return add(parent.element, tag);
  }

  /** @param {number} depth */
  #close(depth) {
    if (this.#leaf instanceof Paragraph) this.#leaf.close();
    this.#leaf = null;
    this.#containers.length = depth;
  }
}

/** @param {string} text */
const isRule = (text) => RULE.test(text) && text.split(text[0], 4).length > 3;

/** What is left of a line: its indent in columns, then its content. */
class Line {
  indent = 0;
  #space = "";
  #column = 0;

  /** @param {string} text */
  constructor(text) {
    this.content = text;
    this.take(0);
  }

  /** Passes a marker. @param {number} length */
  take(length) {
    const rest = this.content.slice(length);
    this.content = rest.replace(/^[ \t]+/, "");
    this.#space = rest.slice(0, rest.length - this.content.length);
    this.#column += this.indent + length;
    this.indent = 0;
    for (const space of this.#space) this.indent += space === "\t" ? 4 - ((this.#column + this.indent) % 4) : 1;
  }

  /** Passes some of the indent, and returns the rest of the line. @param {number} columns */
  skip(columns) {
    for (; columns && this.indent; columns--, this.indent--) {
      if (++this.#column % 4 === 0 || this.#space[0] === " ") this.#space = this.#space.slice(1);
    }
    return this.#space + this.content;
  }

  takeQuote() {
    if (this.indent >= 4 || this.content[0] !== ">") return false;
    this.take(1);
    this.skip(1);
    return true;
  }

  /** @param {Container} container */
  continues({ element, indent }) {
    if (!indent) return this.takeQuote();
    if (this.content ? this.indent < indent : !element.firstChild) return false;
    this.skip(indent);
    return true;
  }
}

class Paragraph {
  lastLine = "";
  #earlier = "";
  #held = false;
  #imageHosts;
  #body;
  #inline;

  /** @param {Element} element @param {string[]} [imageHosts] @param {string} [task] */
  constructor(element, imageHosts, task) {
    this.element = element;
    this.#imageHosts = imageHosts;
    this.#body = element;
    if (task) {
      const label = add(element, "label");
      Object.assign(add(label, "input"), { type: "checkbox", disabled: true, defaultChecked: task !== " " });
      label.append(" ");
      this.#body = add(label, "span");
    }
    this.#inline = new Inline(this.#body, imageHosts);
  }

  /** @param {string} text */
  addLine(text) {
    if (this.#held) this.#inline.write(this.lastLine);
    this.#earlier += this.lastLine;
    this.lastLine = this.#earlier ? `\n${text}` : text;
    // This is probably a table's header: the next line will tell.
    this.#held = text[0] === "|";
    if (!this.#held) this.#inline.write(this.lastLine);
  }

  /** @param {string} text */
  write(text) {
    this.lastLine += text;
    if (!this.#held) this.#inline.write(text);
  }

  dropLastLine() {
    if (!this.#held) {
      this.#body.replaceChildren();
      this.#inline = new Inline(this.#body, this.#imageHosts);
      this.#inline.write(this.#earlier);
    }
    this.#held = false;
    if (!this.#earlier) this.element.remove();
  }

  close() {
    this.#inline.write(this.#held ? this.lastLine : "", true);
  }
}

class Code {
  #text;
  #gap = "";

  /** @param {HTMLElement} pre @param {string} fence Empty for an indented block. @param {number} indent */
  constructor(pre, fence, indent, language = "") {
    this.fence = fence;
    this.indent = indent;
    pre.tabIndex = 0;
    const code = add(pre, "code");
    if (language) code.className = `language-${language}`;
    this.#text = new TextWriter(code);
  }

  /** @param {string} text */
  addLine(text) {
    // Blank lines belong to an indented block only if more code follows.
    if (!this.fence && !/[^ \t]/.test(text)) this.#gap += `${text}\n`;
    else {
      this.write(this.#gap + text);
      this.#gap = "\n";
    }
  }

  /** @param {string} text */
  write(text) {
    this.#text.add(text);
    this.#text.show();
  }
}

class Table {
  #table;
  #alignments;
  #imageHosts;

  /** @param {Element} scroller @param {string} header @param {string[]} alignments @param {string[]} [imageHosts] */
  constructor(scroller, header, alignments, imageHosts) {
    Object.assign(scroller, { className: "table-scroll", tabIndex: 0 });
    this.#table = add(scroller, "table");
    this.#alignments = alignments;
    this.#imageHosts = imageHosts;
    this.#addRow(add(this.#table, "thead"), header, "th");
  }

  /** @param {string} text */
  addLine(text) {
    this.#addRow(this.#table.tBodies[0] ?? add(this.#table, "tbody"), text, "td");
  }

  /** @param {Element} section @param {string} text @param {"th" | "td"} tag */
  #addRow(section, text, tag) {
    const row = add(section, "tr");
    const cells = splitRow(text);
    for (const [index, alignment] of this.#alignments.entries()) {
      // An empty header would name nothing to a screen reader.
      const cell = add(row, cells[index] ? tag : "td");
      // A narrow table would stack a sentence word by word, and CSS cannot tell one from a number.
      if (cells[index]?.length > 40) cell.className = "sentence";
      if (alignment) cell.setAttribute("align", alignment);
      new Inline(cell, this.#imageHosts).write(cells[index] ?? "", true);
    }
  }
}

/** Each column's alignment, if `rule` makes a table of `header`. @param {string} header @param {string} rule */
function readAlignments(header, rule) {
  const cells = /^[-:| \t]+$/.test(rule) ? splitRow(rule) : [];
  if (!cells.length || cells.length > MAX_COLUMNS || !cells.every((cell) => /^:?-+:?$/.test(cell))) return null;
  if (splitRow(header).length !== cells.length) return null;
  return cells.map((cell) => ["", "left", "right", "center"][Number(cell[0] === ":") + 2 * Number(cell.endsWith(":"))]);
}

/** @param {string} text */
function splitRow(text) {
  const cells = text
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/);
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}
