/** Tables. A row is drawn when its line is complete. */

import { Inline } from "./inline.js";
import { add } from "./nodes.js";

/** @import { Context } from "./view.js" */

const MAX_COLUMNS = 64;
const MAX_FIGURE_LENGTH = 24;
const MAX_PHRASE_LENGTH = 40;

export class Table {
  #table;
  #alignments;
  #context;

  /**
   * @param {Element} scroller
   * @param {string} header
   * @param {string[]} alignments
   * @param {Context} context
   */
  constructor(scroller, header, alignments, context) {
    Object.assign(scroller, { className: "table-scroll", tabIndex: 0 });
    this.#table = add(scroller, "table");
    this.#alignments = alignments;
    this.#context = context;
    this.#addRow(add(this.#table, "thead"), header, "th");
  }

  /** @param {string} text */
  addLine(text) {
    this.#addRow(this.#table.tBodies[0] ?? add(this.#table, "tbody"), text, "td");
  }

  /** @type {(section: Element, text: string, tag: "th" | "td") => void} */
  #addRow(section, text, tag) {
    const row = add(section, "tr");
    const texts = splitRow(text);
    for (const [index, alignment] of this.#alignments.entries()) {
      // An empty header would name nothing to a screen reader.
      const cell = add(row, texts[index] ? tag : "td");
      if (alignment) cell.setAttribute("align", alignment);
      new Inline(cell, this.#context).close(texts[index] ?? "");
      const kind = kindOf(cell.textContent);
      if (kind) cell.className = kind;
    }
  }
}

/**
 * A narrow table stacks a cell word by word, and CSS cannot tell "1 234,50 €" or a sentence from two short words.
 * @param {string} text
 */
function kindOf(text) {
  if (/\d/.test(text)) return text.length > MAX_FIGURE_LENGTH ? "sentence" : "figure";
  return text.length > MAX_PHRASE_LENGTH ? "sentence" : "";
}

/**
 * Each column's alignment, if `rule` makes a table of `header`.
 * @type {(header: string, rule: string) => string[] | null}
 */
export function readAlignments(header, rule) {
  const cells = /^[-:| \t]+$/.test(rule) ? splitRow(rule) : [];
  if (!cells.length || cells.length > MAX_COLUMNS || !cells.every((cell) => /^:?-+:?$/.test(cell))) return null;
  if (splitRow(header).length !== cells.length) return null;
  return cells.map((cell) => {
    if (cell.startsWith(":")) return cell.endsWith(":") ? "center" : "left";
    return cell.endsWith(":") ? "right" : "";
  });
}

/** @param {string} text */
function splitRow(text) {
  const inner = text.trim().replace(/^\||(?<!\\)\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
}
