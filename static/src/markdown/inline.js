// Emphasis, code spans and links. Each token is read once; one that more text could change waits, as a preview.
// An opening marker is a text node, and its closing marker wraps all that follows it.

// These bounds keep the cost linear for any input.
const MAX_TOKEN_LENGTH = 4096;
const MAX_OPENERS = 32;
const MAX_MARKER_LENGTH = 12;

const TARGET =
  /^\]\(\s*(?!\s)(?:<((?:\\.|[^\\<>\n])*)>|(?!<)((?:\\.|[^\\\s()]|\((?:[^\s()]|\([^\s()]*\))*\))*))(?:\s+("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|\([^()]*\)))?\s*\)/;
const UNFINISHED_TARGET = /^\](\(\s*(?!\s)(<[^>\n]*>?|\S*)(\s+(["'(][^]*)?)?)?$/;
const UNFINISHED = /^([ \t]+|[\\!]|&#?\w{0,8}|<[^\s<>]*|[a-z\d][\w.+-]{0,63}(@[\w.-]*|:\/{0,2})?)$/i;
const BARE_URL = /^(https?:\/\/|www\.\b)[^\s<>"\u3000-\u303f\uff00-\uff65]+/i;
const EMAIL = /^[a-z\d][\w.+-]{0,63}@[\w-]+(\.[\w-]*[a-z\d])+/i;
const AUTOLINK = /^<([a-z][a-z\d+.-]+:[^\s<>]*|([\w.+-]+@[\w.-]+))>/i;
const PLAIN = /^(\\[!-/:-@[-`{-~]|&#?\w{1,8};|[a-z\d]+|[ \t]+|[^])/i;

/** @typedef {{ node: Text, marker: string, left: number, closes?: boolean }} Opener */

export class Inline {
  #parent;
  #imageHosts;
  #text;
  #unread = "";
  #before = " ";
  #preview = "";
  #inCode = false;
  /** @type {Opener[]} */
  #openers = [];

  /** @param {Element} parent @param {string[]} imageHosts */
  constructor(parent, imageHosts = []) {
    this.#parent = parent;
    this.#imageHosts = imageHosts;
    this.#text = new TextWriter(parent);
  }

  /** @param {string} text */
  write(text, last = false) {
    this.#unread += text;
    this.#preview = "";
    while (this.#unread) {
      const source = this.#unread.slice(0, MAX_TOKEN_LENGTH);
      const length = this.#read(source, !last && source.length < MAX_TOKEN_LENGTH);
      if (!length) break;
      this.#before = (this.#before + source.slice(0, length)).slice(-2);
      this.#unread = this.#unread.slice(length);
    }
    this.#text.show(this.#preview);
    if (last) this.#abandon(0);
  }

  /**
   * Draws one token and returns its length, or 0 to wait for more text.
   * @param {string} source @param {boolean} growing
   * @returns {number}
   */
  #read(source, growing) {
    if (growing && UNFINISHED.test(source)) return this.#wait(source.replace(/(?<!_)_+$|^\\/, ""));
    const [marker] = source.match(/^(\*+|_+|~+|`+|!?\[|\]|([ \t]*|\\)\n)/) ?? [];
    if (!marker) return this.#readText(source, growing);
    if (marker === "]") return this.#readTarget(source, growing);
    if (marker[0] === "`") return this.#readCode(marker, source.slice(marker.length), growing);
    if (marker.endsWith("[")) this.#open({ marker, left: marker.length });
    else if (marker.endsWith("\n")) {
      this.#text.seal();
      add(this.#parent, "br");
      this.#text.add("\n");
    } else {
      const [after = ""] = source.slice(marker.length, marker.length + 2);
      if (growing && /^[\ud800-\udbff]?$/.test(after)) return 0;
      this.#readEmphasis(marker, [...this.#before].at(-1) ?? " ", after || " ");
    }
    return marker.length;
  }

  /** @param {string} preview */
  #wait(preview) {
    this.#preview = preview;
    return 0;
  }

  /** @param {string} source @param {boolean} growing */
  #readText(source, growing) {
    // An address in an attribute of raw HTML is text like the rest of it.
    const [bare] = (!/=["']/.test(this.#before) && source.match(BARE_URL)) || [];
    if (growing && bare === source) return this.#wait(source);
    const url = bare && trimUrl(bare);
    const [email] = source.match(EMAIL) ?? [];
    const [bracketed, address, mailbox] = source.match(AUTOLINK) ?? [];
    const label = url ?? email ?? address;
    const scheme = email || mailbox ? "mailto:" : /^www/i.test(source) ? "https://" : "";
    const href = label && safeUrl(scheme + label);
    if (href) {
      this.#text.seal();
      this.#parent.appendChild(createLink(href)).append(label);
      return (bracketed ?? label).length;
    }
    const [plain = ""] = label ? [bracketed ?? label] : (source.match(PLAIN) ?? []);
    this.#text.add(decode(plain));
    return plain.length;
  }

  /** @param {string} marker @param {string} rest @param {boolean} growing */
  #readCode(marker, rest, growing) {
    // The preview gets a text node of its own, which then moves into the span.
    if (!this.#inCode) this.#text.seal();
    const end = rest.search(new RegExp(`(?<!\`)${marker}(?!\`)`));
    this.#inCode = growing && (end < 0 || end + marker.length === rest.length);
    if (this.#inCode) return this.#wait(end < 0 ? rest : rest.slice(0, end));
    if (end < 0) {
      this.#text.add(marker);
      return marker.length;
    }
    const code = rest.slice(0, end).replaceAll("\n", " ");
    this.#text.add(code.trim() ? code.replace(/^ ([^]*) $/, "$1") : code);
    const node = this.#text.seal();
    add(this.#parent, "code").append(node ?? "");
    return end + 2 * marker.length;
  }

  /** @param {string} marker @param {string} before @param {string} after */
  #readEmphasis(marker, before, after) {
    const [kind] = marker;
    const [rankBefore, rankAfter] = [rank(before), rank(after)];
    // CommonMark's flanking rules. Between two letters, an underscore is part of a word.
    const touching = rankBefore === rankAfter && (rankBefore === 1 || (rankBefore === 2 && kind !== "_"));
    const usable = kind === "~" ? marker.length === 2 : marker.length <= MAX_MARKER_LENGTH;
    const opens = usable && (touching || rankAfter > rankBefore);
    const closes = usable && (touching || rankBefore > rankAfter);
    /** @param {Opener} opener */
    const pairs = ({ marker: other, closes: either }) =>
      other[0] === kind && !((opens || either) && marker.length % 3 && (other.length + marker.length) % 3 === 0);
    let left = marker.length;
    for (let index; closes && left && (index = this.#openers.findLastIndex(pairs)) >= 0;) {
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
  }

  /** @param {string} source @param {boolean} growing */
  #readTarget(source, growing) {
    const index = this.#openers.findLastIndex(({ marker }) => marker.endsWith("["));
    const target = index >= 0 && source.match(TARGET);
    if (!target) {
      if (index >= 0 && growing && UNFINISHED_TARGET.test(source)) return this.#wait("]");
      if (index >= 0) this.#openers.splice(index, 1);
      this.#text.add("]");
      return 1;
    }
    const { node, marker } = this.#openers[index];
    const href = safeUrl(decode(target[1] ?? target[2]));
    const link = href ? createLink(href) : document.createElement("span");
    const title = href && target[3] ? { title: decode(target[3].slice(1, -1)) } : {};
    this.#wrap(index, link);
    this.#openers.pop();
    node.remove();
    for (const inner of link.querySelectorAll("a")) inner.replaceWith(...inner.childNodes);
    if (href && marker === "![" && this.#imageHosts.some((host) => isOnHost(href, host))) {
      const image = { alt: link.textContent, ...title, referrerPolicy: "no-referrer", src: href };
      link.replaceWith(Object.assign(new Image(), image));
    } else {
      Object.assign(link, title);
      if (href && !link.textContent?.trim() && !link.querySelector("img:not([alt=''])")) link.append(href);
    }
    if (marker === "[") this.#openers = this.#openers.filter((opener) => opener.marker !== "[");
    return target[0].length;
  }

  /** @param {Omit<Opener, "node">} opener */
  #open(opener) {
    this.#text.seal();
    // A double marker before a word nearly always closes, so it is kept out of sight.
    const hidden = opener.left > 1 && opener.closes === false;
    const node = this.#parent.appendChild(new Text(hidden ? "" : opener.marker.slice(-opener.left)));
    if (this.#openers.push({ ...opener, node }) > MAX_OPENERS) this.#abandon(0, 1);
  }

  /** Openers that can no longer close are text. @param {number} start */
  #abandon(start, count = MAX_OPENERS) {
    for (const { node, marker, left } of this.#openers.splice(start, count)) node.data ||= marker.slice(-left);
  }

  /** @param {number} index @param {Element} element */
  #wrap(index, element) {
    this.#text.seal();
    this.#abandon(index + 1);
    const { node } = this.#openers[index];
    while (node.nextSibling) element.append(node.nextSibling);
    node.after(element);
  }
}

/** Space, punctuation or letter. @param {string} character */
const rank = (character) => (/\s/.test(character) ? 0 : /[\p{P}\p{S}]/u.test(character) ? 1 : 2);

/** Leaves out the punctuation of the sentence around an address. @param {string} url */
function trimUrl(url) {
  let depth = 0;
  let end = 0;
  for (let index = 0; index < url.length && depth >= 0; index++) {
    depth += Number("([".includes(url[index])) - Number(")]".includes(url[index]));
    if (depth >= 0 && !"?!.,:;*_~'".includes(url[index])) end = index + 1;
  }
  return url.slice(0, end);
}

/** The absolute form of an address that is safe to link to, or null. @param {unknown} address */
export function safeUrl(address) {
  if (typeof address !== "string" || !address.trim()) return null;
  const link = createLink(address.trim());
  // A user name lets `https://bank.example@evil.example` pass for the bank.
  return /^(https?|mailto|tel):$/.test(link.protocol) && !link.username && !link.password ? link.href : null;
}

/** @param {string} href @param {string} host */
function isOnHost(href, host) {
  const link = createLink(href);
  const allowed = createLink(host.includes("//") ? host : `${link.protocol}//${host.trim()}`);
  if (!/:\d/.test(host)) allowed.port = link.port;
  return /^http/.test(href) && allowed.host && href.startsWith(allowed.href.replace(/\/?$/, "/"));
}

/** @param {string} href */
function createLink(href) {
  const link = Object.assign(document.createElement("a"), { href });
  if (link.host && link.host !== location.host) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  return link;
}

/** @type {Record<string, string>} */
const ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" };

/** @param {string} text */
function decode(text) {
  return text.replace(/\\([!-/:-@[-`{-~])|&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi, (all, escaped, number, name) => {
    if (!number) return escaped ?? (Object.hasOwn(ENTITIES, name) ? ENTITIES[name] : all);
    const code = Number(`0${number}`);
    return code && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? String.fromCodePoint(code) : "\ufffd";
  });
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Element} parent @param {Tag} tag */
export const add = (parent, tag) => parent.appendChild(document.createElement(tag));

// The browser copies a text node whenever it grows.
const MAX_NODE_LENGTH = 2000;

/** Writes at the end of an element. A preview is text that the next write may take back. */
export class TextWriter {
  #parent;
  /** @type {Text | null} */
  #node = null;
  #preview = "";
  #unwritten = "";

  /** @param {Element} parent */
  constructor(parent) {
    this.#parent = parent;
  }

  /** @param {string} text */
  add(text) {
    this.#unwritten += text;
  }

  flush(preview = "") {
    const text = this.#unwritten + preview;
    // Characters that stay are not written again, so they stay selected.
    let same = 0;
    while (same < this.#preview.length && this.#preview[same] === text[same]) same++;
    const stale = this.#preview.length - same;
    if (!this.#node && text) this.#node = this.#parent.appendChild(new Text(text));
    else if (stale || same < text.length) this.#node?.replaceData(this.#node.length - stale, stale, text.slice(same));
    this.#preview = preview;
    this.#unwritten = "";
  }

  show(preview = "") {
    if (this.#unwritten && (this.#node?.length ?? 0) > MAX_NODE_LENGTH) this.seal();
    this.flush(preview);
  }

  /** Ends the current text node, and returns it. */
  seal() {
    this.flush();
    const node = this.#node;
    this.#node = null;
    return node;
  }
}
