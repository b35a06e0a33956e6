/** Which runs of `*`, `_` and `~` open or close a span: CommonMark's flanking rules, with two exceptions. */

import { UNSPACED } from "./characters.js";

const MAX_MARKER_LENGTH = 12;
const [SPACE, PUNCTUATION, LETTER] = [0, 1, 2];

const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
/** A marker with its two neighbours, as in `2*3`, `10cm*20cm`, `(a+b)*(c+d)` or `2**8`. */
const ARITHMETIC = /^([\d)]\*[\w(]|\w\*[\d(]|\d\*\*\d)$/;
/** Words in brackets, with no operator among them, as in `*Price 5*(net)`. */
const REMARK = /^\(\p{L}{2}[^()*+/=\n-]{0,40}\)/u;
export const UNFINISHED_REMARK = /^\([^()*+/=\n-]{0,42}$/u;

/** @param {string} character */
function rank(character) {
  if (/\s/.test(character)) return SPACE;
  return /[\p{P}\p{S}]/u.test(character) ? PUNCTUATION : LETTER;
}

/**
 * What a marker can do between a character and the rest of the text.
 * @type {(marker: string, before: string, rest: string) => { opens: boolean, closes: boolean }}
 */
export function rolesOf(marker, before, rest) {
  const [kind] = marker;
  const [after = " "] = rest;
  const [left, right] = [rank(before), rank(after)];
  const fits = kind === "~" ? marker.length === 2 : marker.length <= MAX_MARKER_LENGTH;
  const inWord = kind === "_" && left === LETTER && right === LETTER;
  const arithmetic = ARITHMETIC.test(before + marker + after);
  const mayOpen = fits && !inWord && !arithmetic;
  // Where a span is open, `**2**3` and `*5*(net)` are more likely its end than a power or a product.
  const mayClose = mayOpen || (arithmetic && (marker === "**" || REMARK.test(rest)));
  // CommonMark expects a space on the far side of punctuation, which some scripts never write.
  const eitherWay = left !== SPACE && right !== SPACE && (left === right || HAS_UNSPACED.test(before + after));
  return { opens: mayOpen && (eitherWay || right > left), closes: mayClose && (eitherWay || left > right) };
}

/**
 * Whether `marker` closes `opener`. The sums are CommonMark's rule of three, which keeps `*a**b*` one span.
 * @type {(opener: import("./spans.js").Opener, marker: string, markerOpens: boolean) => boolean}
 */
export function canPair(opener, marker, markerOpens) {
  const addsUpToThree = marker.length % 3 > 0 && (opener.marker.length + marker.length) % 3 === 0;
  return opener.marker[0] === marker[0] && !(addsUpToThree && (markerOpens || opener.closes));
}
