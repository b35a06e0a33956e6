/**
 * Emphasis, code spans and links. Each token is read once; one that more text could change waits, as a preview.
 * An opening marker is a text node, and its closing marker wraps all that follows it.
 */

import { decode } from "./characters.js";
import { UNFINISHED_REMARK, canPair, rolesOf } from "./emphasis.js";
import { TextWriter, add } from "./nodes.js";

// These bounds keep the cost linear for any input.
const MAX_TOKEN_LENGTH = 4096;
const MAX_OPENERS = 32;

const MARKER = /^(\*+|_+|~+|`+|!?\[|\]|([ \t]*|\\)\n|<\/?br ?\/?>)/i;
/** What may still become a line end, an escape, an image, an entity, a tag or an address. */
const UNFINISHED = /^([ \t]+|[\\!]|&#?\w{0,31}|<[^\s<>]*|<\/?br \/?|[a-z\d][\w.+-]{0,63}(@[\w.-]*|:\/{0,2})?)$/i;
/** What may still become a link's target. */
const UNFINISHED_TARGET = /^\](\(\s*(?!\s)(<[^>\n]*>?|\S*)(\s+(["'(][^]*)?)?)?$/;
/** An escape, an entity, a word, spaces, or any one character. */
const PLAIN = /^(\\[!-/:-@[-`{-~]|&#?\w{1,31};|[a-z\d]+|[ \t]+|[^])/i;

/**
 * @typedef {object} Opener A marker that waits for the one that closes it.
 * @property {Text} node
 * @property {string} marker
 * @property {number} left How many of its characters are unused.
 * @property {boolean} [closes] Whether it could have closed a span as well.
 */

export class Spans {
  #parent;
  #context;
  #text;
  #unread = "";
  /** The last few characters that were read. */
  #before = " ";
  #preview = "";
  #inCode = false;
  /** @type {Opener[]} */
  #openers = [];

  /**
   * @param {Element} parent
   * @param {import("./view.js").Context} context
   */
  constructor(parent, context) {
    this.#parent = parent;
    this.#context = context;
    this.#text = new TextWriter(parent);
  }

  /** Whether the nodes that more text would change are still as they were left. */
  get isIntact() {
    return this.#text.isIntact && this.#openers.every(({ node }) => node.parentNode === this.#parent);
  }

  /** @type {(text: string, isLast: boolean) => void} */
  write(text, isLast) {
    this.#unread += text;
    this.#preview = "";
    while (this.#unread) {
      const source = this.#unread.slice(0, MAX_TOKEN_LENGTH);
      const length = this.#read(source, !isLast && source.length < MAX_TOKEN_LENGTH);
      if (!length) break;
      this.#before = (this.#before + source.slice(0, length)).slice(-7);
      this.#unread = this.#unread.slice(length);
    }
    this.#text.show(this.#preview);
    if (isLast) this.#abandon(0);
  }

  /**
   * Draws one token and returns its length, or 0 to wait for more text. So do the methods that it calls.
   * @type {(source: string, growing: boolean) => number}
   */
  #read(source, growing) {
    if (growing && UNFINISHED.test(source)) return this.#wait(source.replace(/(?<!_)_+$|^\\|^<\/?br[ /]*$/i, ""));
    const [marker] = source.match(MARKER) ?? [];
    if (!marker) return this.#readText(source, growing);
    const rest = source.slice(marker.length);
    if (marker === "]") return this.#readTarget(source, growing);
    if (marker[0] === "`") return this.#readCode(marker, rest, growing);
    if (/[*_~]/.test(marker)) return this.#readEmphasis(marker, rest, growing);
    if (marker.endsWith("[")) this.#open({ marker, left: marker.length });
    // A `<br>` at the end of a line means one break, not two.
    else if (marker[0] === "<" || !/<\/?br ?\/?>$/i.test(this.#before)) this.#breakLine();
    return marker.length;
  }

  /** @param {string} preview */
  #wait(preview) {
    this.#preview = preview;
    return 0;
  }

  #breakLine() {
    this.#text.seal();
    add(this.#parent, "br");
    this.#text.add("\n");
  }

  /** @type {(source: string, growing: boolean) => number} */
  #readText(source, growing) {
    const address = this.#context.extensions.readAddress?.(source, this.#before);
    if (growing && address?.mayGrow) return this.#wait(source);
    if (address?.link) {
      this.#text.seal();
      this.#parent.append(address.link);
      return address.written.length;
    }
    const [plain = ""] = address ? [address.written] : (source.match(PLAIN) ?? []);
    this.#text.add(decode(plain, this.#context));
    return plain.length;
  }

  /** @type {(marker: string, rest: string, growing: boolean) => number} */
  #readCode(marker, rest, growing) {
    // The preview gets a text node of its own, which then moves into the span.
    if (!this.#inCode) this.#text.seal();
    const { written = "", mayGrow = false, code } = this.#context.extensions.readCodeSpan?.(marker, rest) ?? {};
    this.#inCode = growing && mayGrow;
    if (this.#inCode) return this.#wait(written);
    this.#text.add(code ?? marker);
    if (!code) return marker.length;
    const node = this.#text.seal();
    add(this.#parent, "code").append(node ?? "");
    return written.length + 2 * marker.length;
  }

  /** @type {(marker: string, rest: string, growing: boolean) => number} */
  #readEmphasis(marker, rest, growing) {
    const [after = ""] = rest;
    // The next character decides what the marker does, and half of a surrogate pair does not tell.
    if (growing && /^[\ud800-\udbff]?$/.test(after)) return 0;
    if (growing && marker === "*" && this.#openers.length && UNFINISHED_REMARK.test(rest)) {
      return this.#wait(marker + rest);
    }
    const { opens, closes } = rolesOf(marker, [...this.#before].at(-1) ?? " ", rest);
    const [kind] = marker;
    let left = marker.length;
    while (closes && left) {
      const index = this.#openers.findLastIndex((opener) => canPair(opener, marker, opens));
      if (index < 0) break;
      const opener = this.#openers[index];
      const used = Math.min(2, left, opener.left);
      this.#wrap(index, document.createElement(kind === "~" ? "del" : used === 2 ? "strong" : "em"));
      left -= used;
      opener.left -= used;
      opener.node.data = kind.repeat(opener.left);
      if (!opener.left) this.#openers.pop();
    }
    if (opens && left) this.#open({ marker, left, closes });
    else this.#text.add(kind.repeat(left));
    return marker.length;
  }

  /** @type {(source: string, growing: boolean) => number} */
  #readTarget(source, growing) {
    const index = this.#openers.findLastIndex(({ marker }) => marker.endsWith("["));
    const target = index >= 0 && this.#context.extensions.readTarget?.(source, this.#context);
    if (!target) {
      if (index >= 0 && growing && UNFINISHED_TARGET.test(source)) return this.#wait("]");
      if (index >= 0) this.#openers.splice(index, 1);
      this.#text.add("]");
      return 1;
    }
    const { node, marker } = this.#openers[index];
    this.#wrap(index, target.element);
    this.#openers.pop();
    node.remove();
    // Links do not nest.
    if (marker === "[") this.#openers = this.#openers.filter((opener) => opener.marker !== "[");
    target.complete(marker === "![");
    return target.written.length;
  }

  /** @param {Omit<Opener, "node">} opener */
  #open(opener) {
    this.#text.seal();
    // A double marker before a word nearly always closes, so it is kept out of sight.
    const hidden = opener.left > 1 && opener.closes === false;
    const node = this.#parent.appendChild(new Text(hidden ? "" : opener.marker.slice(-opener.left)));
    this.#openers.push({ ...opener, node });
    if (this.#openers.length > MAX_OPENERS) this.#abandon(0, 1);
  }

  /**
   * Openers that can no longer close are text.
   * @param {number} start
   */
  #abandon(start, count = MAX_OPENERS) {
    for (const { node, marker, left } of this.#openers.splice(start, count)) node.data ||= marker.slice(-left);
  }

  /**
   * Moves all that follows an opener into `element`.
   * @type {(index: number, element: Element) => void}
   */
  #wrap(index, element) {
    this.#text.seal();
    this.#abandon(index + 1);
    const { node } = this.#openers[index];
    while (node.nextSibling) element.append(node.nextSibling);
    node.after(element);
  }
}
