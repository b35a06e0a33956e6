/** What is left of a line as its markers are read: an indent in columns, then the content. */
export class Line {
  indent = 0;
  #space = "";
  #column = 0;

  /** @param {string} text */
  constructor(text) {
    this.content = text;
    this.take(0);
  }

  /**
   * Passes a marker.
   * @param {number} length
   */
  take(length) {
    const rest = this.content.slice(length);
    this.content = rest.replace(/^[ \t]+/, "");
    this.#space = rest.slice(0, rest.length - this.content.length);
    this.#column += this.indent + length;
    this.indent = 0;
    for (const space of this.#space) this.indent += space === "\t" ? 4 - ((this.#column + this.indent) % 4) : 1;
  }

  /**
   * Passes some of the indent, and returns the rest of the line.
   * @param {number} columns
   */
  skip(columns) {
    for (; columns && this.indent; columns--, this.indent--) {
      this.#column++;
      // A tab is used up only at the next tab stop.
      if (this.#column % 4 === 0 || this.#space[0] === " ") this.#space = this.#space.slice(1);
    }
    return this.#space + this.content;
  }
}
