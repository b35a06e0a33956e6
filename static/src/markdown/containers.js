/** Quotes and list items: the blocks that hold other blocks. */

import { List } from "./list.js";
import { isRule } from "./rule.js";

/** @import { Line } from "./line.js" */

/**
 * The document, a quote, or a list item.
 * @typedef {object} Container
 * @property {Element} element
 * @property {(line: Line) => boolean} [keeps] Passes the marker or indent that keeps a line in it, if the line has one.
 * @property {List} [list] Its last block, if that is a list.
 */

export const LIST_MARKER = /^(?:[-+*]|(\d{1,9})[.)])(?![^ \t])/;

/** Passes a quote's marker, if one is next. @param {Line} line */
function takeQuote(line) {
  if (line.indent >= 4 || line.content[0] !== ">") return false;
  line.take(1);
  line.skip(1);
  return true;
}

/** @type {(element: Element, indent: number) => Container} */
const listItem = (element, indent) => ({
  element,
  keeps(line) {
    if (line.content ? line.indent < indent : !element.firstChild) return false;
    line.skip(indent);
    return true;
  },
});

/**
 * The quote or list item that a line begins, if it begins one. Its marker is passed.
 * @param {Line} line
 * @param {Container} parent
 * @param {boolean} interrupts Whether the line would otherwise go on with a paragraph.
 * @param {(tag: "blockquote" | "ol" | "ul") => HTMLElement} addElement
 * @returns {Container | undefined}
 */
export function openContainer(line, parent, interrupts, addElement) {
  if (takeQuote(line)) return { element: addElement("blockquote"), keeps: takeQuote };
  const [marker, number] = line.content.match(LIST_MARKER) ?? [];
  if (!marker || isRule(line.content)) return undefined;
  const start = Number(number ?? 1);
  const empty = !/[^ \t]/.test(line.content.slice(marker.length));
  if (interrupts && (empty || start !== 1)) return undefined;

  const markerEnd = line.indent + marker.length;
  line.take(marker.length);
  const gap = empty || line.indent > 4 ? 1 : line.indent;
  line.skip(gap);
  const kind = marker.slice(-1);
  if (parent.list?.kind !== kind) parent.list = new List(addElement(number ? "ol" : "ul"), kind, start);
  return listItem(parent.list.addItem(), markerEnd + gap);
}
