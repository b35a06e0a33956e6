/** Classes of characters, and backslash escapes. */

/** For a character class: the scripts whose words touch punctuation or other words, and full-width forms. */
export const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{scx=Hang}\\p{sc=Thai}\\uff00-\\uffef";

const ESCAPE = /\\([!-/:-@[-`{-~])|&#?\w+;/g;

/** Without the extensions, entities stay as written. @param {string} text @param {import("./view.js").Context} context */
export const decode = (text, { extensions }) =>
  text.replace(ESCAPE, (written, escaped) => escaped ?? extensions.decodeEntity?.(written) ?? written);
