/**
 * Lays out text that has right-to-left letters. `dir="auto"` goes by the first letter, which is often a brand's name.
 */

import { RIGHT_TO_LEFT } from "./dom.js";

const BLOCKS = "p, h1, h2, h3, h4, h5, h6, ul, ol, blockquote, .table-scroll, th, td";
/** A block that still grows is counted in each frame, so only its beginning is. */
const ENOUGH_LETTERS = 1000;
const ADDRESS = /(https?:\/\/|www\.)\S+|[\w.+-]{1,64}@\S+/g;
/** Digits in groups or after a plus, as in a telephone or card number. A browser puts the groups in reverse. */
const GROUPED_DIGITS = /(?<![\w.,:/-])(\(\+?\d+\)|\+?\d+)([ \u00a0-]?\(\d+\)|[ \u00a0.-]\d+|(?<=\))\d+)*/g;

/** @param {Element} element @returns {Generator<Text>} */
function* proseOf(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement?.closest("code, bdi")) yield /** @type {Text} */ (walker.currentNode);
  }
}

/** Code and addresses have no say. Without letters, it is the direction of what is around it. @param {HTMLElement} block */
function directionOf(block) {
  let lead = 0;
  let counted = 0;
  for (const { data } of proseOf(block)) {
    for (const [letter] of data.replace(ADDRESS, "").matchAll(/\p{L}/gu)) {
      lead += RIGHT_TO_LEFT.test(letter) ? 1 : -1;
      counted++;
    }
    if (counted > ENOUGH_LETTERS) break;
  }
  if (!lead) return block.parentElement?.closest("[dir]")?.getAttribute("dir") ?? "auto";
  return lead > 0 ? "rtl" : "ltr";
}

/** @param {HTMLElement} block */
function setDirection(block) {
  const direction = directionOf(block);
  if (block.dir !== direction) block.dir = direction;
  // An item in another language stays beside its bullet, and a cell under its header.
  const group = block.matches("li > p, :is(th, td):not([align])") && block.closest("ul, ol, .table-scroll");
  if (group) block.style.textAlign = group.getAttribute("dir") === "rtl" ? "right" : "left";
}

/** @param {Text} text */
function isolateNumbers(text) {
  for (const { 0: number, index } of [...text.data.matchAll(GROUPED_DIGITS)].reverse()) {
    if (!/\D/.test(number)) continue;
    const range = new Range();
    range.setStart(text, index);
    range.setEnd(text, index + number.length);
    range.surroundContents(Object.assign(document.createElement("bdi"), { dir: "ltr" }));
  }
}

/**
 * Gives an element, and each block in it, the direction of most of its letters.
 * @param {HTMLElement} element
 * @param {boolean} complete If not, only its new blocks are looked at, and the text that still grows is not split.
 */
export function arrange(element, complete) {
  const blocks = /** @type {HTMLElement[]} */ ([...element.querySelectorAll(BLOCKS)]);
  const lastSeen = blocks.findLast(({ dir }) => dir);
  const changed = blocks.filter((block) => complete || !block.dir || block.contains(lastSeen ?? null));
  [element, ...changed].forEach(setDirection);
  for (const code of element.querySelectorAll("code:not([dir])")) code.setAttribute("dir", "ltr");
  const texts = complete
    ? [...proseOf(element)]
    : changed.flatMap((block) => (block.querySelector(BLOCKS) ? [] : [...proseOf(block)])).slice(0, -1);
  texts.forEach(isolateNumbers);
}
