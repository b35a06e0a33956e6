/**
 * Tables. A row is drawn when its line is complete.
 * A browser lays out a whole table again for each new row. So a long table is cut into groups of rows, which the
 * style sheet lays out one by one, and which are all given the same column widths.
 */

import { LIST_MARKER } from "./containers.js";
import { Inline } from "./inline.js";
import { add } from "./nodes.js";

/** @import { Context } from "./view.js" */

const MAX_COLUMNS = 64;
const MAX_PHRASE_LENGTH = 24;
const ROWS_PER_GROUP = 100;
/** In a long table, the characters after which a cell wraps. */
const MAX_LINE_LENGTH = 28;
/** In `em`. The unit `ch` would be wider in the bold header than in the rows. */
const DIGIT_WIDTH = 0.55;

export class Table {
  #table;
  #alignments;
  #context;
  /** @type {HTMLTableSectionElement | undefined} */
  #group;
  #rowCount = 0;
  /** @type {string[] | undefined} Set once the table is long. */
  #widths;

  /**
   * The table that `rule` makes of a paragraph's last line, if it makes one.
   * @param {import("./paragraph.js").Paragraph} above
   * @param {string} rule
   * @param {() => Element} addElement
   * @param {Context} context
   */
  static under(above, rule, addElement, context) {
    const alignments = !LIST_MARKER.test(rule) && readAlignments(above.lastLine, rule);
    if (!alignments) return undefined;
    above.dropLastLine();
    return new Table(addElement(), above.lastLine, alignments, context);
  }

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
    const startsGroup = this.#rowCount++ % ROWS_PER_GROUP === 0;
    if (startsGroup || !this.#group) this.#group = add(this.#table, "tbody");
    this.#addRow(this.#group, text, "td");
    if (startsGroup && this.#rowCount > 1) this.#alignGroups();
  }

  #alignGroups() {
    const unaligned = this.#widths ? [this.#group] : [...this.#table.children];
    this.#widths ??= this.#alignments.map((_, column) => {
      const lengths = [...this.#table.rows].map((row) => lengthOf(row.cells[column].textContent));
      // Some slack, for bold headers and for the longer values of later rows.
      return `${(Math.max(...lengths) + 2) * DIGIT_WIDTH}em`;
    });
    this.#table.className = "long-table";
    for (const group of unaligned) {
      const { cells } = /** @type {HTMLTableSectionElement} */ (group).rows[0];
      this.#widths.forEach((width, column) => Object.assign(cells[column].style, { width, minWidth: width }));
    }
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
  if (text.length > MAX_PHRASE_LENGTH) return "sentence";
  return /\d/.test(text) ? "figure" : "";
}

/**
 * How many digits wide a cell's longest line is, roughly. Ideographs count double, and a word is never broken.
 * @param {string} text
 */
function lengthOf(text) {
  const narrow = text.replace(/[\u2e80-\uffff]/g, "  ");
  const longestWord = narrow.split(" ").reduce((most, word) => Math.max(most, word.length), 0);
  return Math.max(Math.min(narrow.length, MAX_LINE_LENGTH), longestWord);
}

/**
 * Each column's alignment, if `rule` makes a table of `header`.
 * @type {(header: string, rule: string) => string[] | null}
 */
function readAlignments(header, rule) {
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
