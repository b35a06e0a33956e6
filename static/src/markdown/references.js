/**
 * Reference links: `[policy][1]`, with `[1]: /returns` further down.
 * Both are drawn as text at first. When the answer ends, each use is rewritten as an ordinary link.
 */

/** @import { Inline } from "./inline.js" */

// Each use repeats its address, so a short text could otherwise grow without bound.
const MAX_USES = 1000;
const MAX_TARGET_LENGTH = 2000;

/** A line of its own, or two. The address must look like one, or "[Note]: important" would count. */
const DEFINITION =
  /^\[([^^[\]\n]{1,999})\]:[ \t]*\n?((?=\S*[/:#])(?:<[^<>\n]*>|\S+)(?: +["'(].*["')])?)[ \t]*(?:\n|$)/gm;
/** What holds no reference (a definition, an escape, code, an address), then `[1]`, then `[text]` or `[text][label]`. */
const USE =
  /^\[[^[\]\n]*\]:[ \t]*\n?\S*[/:#]|\\.|(`{1,9})[^]{0,4096}?\1|:\/\/[^\s)]+|\[(\d+)\](?!\(|\[\D)|\[((?:\\.|[^\\[\]]){1,999})\](?:\[([^[\]]*)\])?(?!\()/gm;

/** @param {string} label */
const keyOf = (label) => label.trim().replace(/\s+/g, " ").toLowerCase();

export class References {
  #texts;
  /** @type {Map<string, string>} The address and title for each label. */
  #targets = new Map();
  /** @type {Set<string>} */
  #used = new Set();
  #uses = 0;

  /** @param {Set<Inline>} texts Those of the answer that have brackets. It may gain more. */
  constructor(texts) {
    this.#texts = texts;
  }

  resolve() {
    const paragraphs = [...this.#texts].filter(({ element }) => element.matches(":not(li) > p"));
    for (const { source } of paragraphs) {
      for (const [, label, target] of source.matchAll(DEFINITION)) {
        if (target.length <= MAX_TARGET_LENGTH && !this.#targets.has(keyOf(label)))
          this.#targets.set(keyOf(label), target);
      }
    }
    if (!this.#targets.size) return;
    for (const text of this.#texts) rewrite(text, this.#withLinks(text.source));
    // A definition that nothing uses may be the answer's list of sources, so it stays.
    for (const text of paragraphs) {
      const rest = text.source.replace(DEFINITION, (line, label) => (this.#used.has(keyOf(label)) ? "" : line));
      if (rest) rewrite(text, rest.replace(/\n$/, ""));
      else text.element.remove();
    }
  }

  /** @param {string} source */
  #withLinks(source) {
    return source.replace(USE, (written, _backticks, citation, text, label) => {
      const key = keyOf(citation || label || text || "");
      const target = this.#targets.get(key);
      if (!key || !target || ++this.#uses > MAX_USES) return written;
      this.#used.add(key);
      // A bare number would run into the word before it, so a citation keeps its brackets.
      return `[${text ?? `\\[${citation}\\]`}](${target})`;
    });
  }
}

/** @type {(text: Inline, source: string) => void} */
function rewrite(text, source) {
  if (source !== text.source) text.redraw(source);
}
