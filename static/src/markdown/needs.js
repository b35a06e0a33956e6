/** Tells whether text needs `extensions.js`, without loading it. */

const SIGNS = [
  // A link, an image or an address.
  /\][(:]|!\[|:\/\/|www\.|@|<\w/i,
  // A heading, a quote, a rule or a list item.
  /^ *([#=>_-]|\*\*[\s*]|([+*]|\d+[.)])(\s|$))/m,
  // A table, code or an entity.
  /\||:-|-:|`|~~~|\t| {4}|&#?\w+;/,
];
const LONGEST_SIGN = 33;

/**
 * Looks only at the piece from `start` to `end`, and at a sign that the cut before it has split.
 * @type {(text: string, start: number, end: number) => boolean}
 */
export const needsExtensions = (text, start, end) =>
  SIGNS.some((sign) => sign.test(text.slice(Math.max(start - LONGEST_SIGN + 1, 0), end)));
