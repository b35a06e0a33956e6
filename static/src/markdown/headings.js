/** Headings: a line that begins with `#`, or text with a line of `=` or `-` under it. */

const HEADING = /^(#{1,6})(?![^ \t])(.*)/s;
const UNDERLINE = /^(=+|-+)[ \t]*$/;

/** The level and the text of a line that is a heading. @param {string} line */
export function readHeading(line) {
  const [, hashes, title] = line.match(HEADING) ?? [];
  if (!hashes) return undefined;
  const text = title.trimEnd().replace(/[ \t]#+$/, "");
  return { level: hashes.length, text: text.trim() };
}

/** The level that a line gives to the text above it, or 0. @param {string} line */
export function readUnderline(line) {
  if (!UNDERLINE.test(line)) return 0;
  return line[0] === "=" ? 1 : 2;
}

/**
 * Agents start at any level and skip some. This gives a screen reader an outline without gaps.
 * @param {Element} heading
 * @param {number} level
 * @param {number[]} outline The levels of the headings that the last text stood under. It is brought up to date.
 */
export function addToOutline(heading, level, outline) {
  while (outline[outline.length - 1] >= level) outline.pop();
  outline.push(level);
  const spoken = outline.length + Number(outline[0] > 1);
  if (spoken < level) heading.setAttribute("aria-level", String(spoken));
}
