/** Tells whether text needs `extensions.js`, without loading it. */

/** Part of a link, an address, a table's rule, a task's box, an entity, or what may begin an image or a block of code. */
const SIGN = /\][(:]|:\/\/|www\.|@|<\w|\||:-|-:|\[[ x]\]|!\[|```|~~~|\t| {4}|&#?\w+;/i;
const LONGEST_SIGN = 33;

/**
 * Looks only at the piece from `start` to `end`, and at a sign that the cut before it has split.
 * @type {(text: string, start: number, end: number) => boolean}
 */
export const needsExtensions = (text, start, end) => SIGN.test(text.slice(Math.max(start - LONGEST_SIGN + 1, 0), end));
