/** Backslash escapes and entities. HTML's table of names is larger than the renderer, so it loads when first needed. */

/** For a character class: the scripts whose words touch punctuation or other words, and full-width forms. */
export const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{scx=Hang}\\p{sc=Thai}\\uff00-\\uffef";

const ESCAPE = /\\([!-/:-@[-`{-~])|&(?:#(\d{1,7}|x[\da-f]{1,6})|(\w+));/gi;
const RARE_ENTITY = /&(?!(amp|lt|gt|quot|apos|nbsp);)[a-z]\w{1,30};/i;

/** @type {Record<string, string>} */
const COMMON_ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\xa0" };
let entities = COMMON_ENTITIES;

/** @param {string} text */
export function decode(text) {
  return text.replace(ESCAPE, (written, escaped, number, name) => {
    if (!number) return escaped ?? (Object.hasOwn(entities, name) ? entities[name] : written);
    const code = Number(`0${number}`);
    const isCharacter = code && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return isCharacter ? String.fromCodePoint(code) : "\ufffd";
  });
}

/**
 * If `text` needs names that `decode` does not know yet, fetches them. After a failure they stay as written.
 * @param {string} text
 */
export function entitiesLoading(text) {
  if (entities !== COMMON_ENTITIES || !RARE_ENTITY.test(text)) return undefined;
  return import("./entities.js").then(({ ENTITIES }) => (entities = ENTITIES), console.warn);
}
