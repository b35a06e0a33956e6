// Characters: reading escapes and entities, and writing text that grows.

/** @type {Record<string, string>} */
const NAMED = {
  amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0", copy: "©", reg: "®", trade: "™", euro: "€",
  pound: "£", deg: "°", times: "×", ndash: "–", mdash: "—", hellip: "…", laquo: "«", raquo: "»", rarr: "→",
};

/** @param {string} text */
export function decode(text) {
  return text.replace(/\\([!-/:-@[-`{-~])|&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi, (all, escaped, number, name) => {
    if (!number) return escaped ?? (Object.hasOwn(NAMED, name) ? NAMED[name] : all);
    const code = Number(`0${number}`);
    return code && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? String.fromCodePoint(code) : "\ufffd";
  });
}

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

  /** @param {string} preview */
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
