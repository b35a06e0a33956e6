// The blocks that hold text. `addLine` starts a line, and `write` continues it.

import { Inline } from "./inline.js";
import { TextWriter } from "./text.js";

// Short rows are padded, so a table's cost is its rows times this.
const MAX_COLUMNS = 64;

/** @template {keyof HTMLElementTagNameMap} Tag @param {Element} parent @param {Tag} tag */
export const add = (parent, tag) => parent.appendChild(document.createElement(tag));

export class Paragraph {
  lastLine = "";
  #earlier = "";
  #held = false;
  #imageHosts;
  #body;
  #inline;

  /** @param {HTMLElement} element @param {string[] | undefined} imageHosts @param {string} [task] */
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
    this.#inline.write(text);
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

export class Code {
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

export class Table {
  #table;
  #alignments;
  #imageHosts;

  /** @param {HTMLElement} scroller @param {string} header @param {string[]} alignments @param {string[]} [imageHosts] */
  constructor(scroller, header, alignments, imageHosts) {
    Object.assign(scroller, { className: "table-scroll", tabIndex: 0 });
    this.#table = add(scroller, "table");
    this.#alignments = alignments;
    this.#imageHosts = imageHosts;
    this.#addRow(this.#table.createTHead(), header, "th");
  }

  /** @param {string} text */
  addLine(text) {
    this.#addRow(this.#table.tBodies[0] ?? this.#table.createTBody(), text, "td");
  }

  /** @param {Element} section @param {string} text @param {"th" | "td"} tag */
  #addRow(section, text, tag) {
    const row = document.createElement("tr");
    const cells = splitRow(text);
    for (const [index, alignment] of this.#alignments.entries()) {
      // An empty header would name nothing to a screen reader.
      const cell = add(row, cells[index] ? tag : "td");
      if (alignment) cell.setAttribute("align", alignment);
      new Inline(cell, this.#imageHosts).write(cells[index] ?? "", true);
    }
    section.append(row);
  }
}

/** Each column's alignment, if `rule` makes a table of `header`. @param {string} header @param {string} rule */
export function readAlignments(header, rule) {
  const cells = /^[-:| \t]+$/.test(rule) ? splitRow(rule) : [];
  if (!cells.length || cells.length > MAX_COLUMNS || !cells.every((cell) => /^:?-+:?$/.test(cell))) return null;
  if (splitRow(header).length !== cells.length) return null;
  return cells.map((cell) => (cell.endsWith(":") ? (cell[0] === ":" ? "center" : "right") : cell[0] === ":" ? "left" : ""));
}

/** @param {string} text */
function splitRow(text) {
  const cells = text.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/);
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}
