/** Addresses that are links by themselves: bare ones, emails, and those in angle brackets. */

import { UNSPACED } from "./characters.js";
import { createLink, safeUrl } from "./links.js";

// Punctuation and symbols beyond ASCII belong to the sentence, but for the dash in names such as "Bose–Einstein".
const NO_SENTENCE_MARK = `(?![\\s<>"]|[^\\0-~–](?<=[\\p{P}\\p{S}]))`;
// So does a word in a script without spaces, unless it is a name within the address, as in "/wiki/東京".
const NO_NEXT_WORD = `(?!(?<![/=#_+\\-${UNSPACED}])[${UNSPACED}])`;

const BARE_URL = new RegExp(`^(https?://|www\\.\\b)(${NO_SENTENCE_MARK}${NO_NEXT_WORD}.)+`, "iu");
const EMAIL = /^[a-z\d][\w.+-]{0,63}@[\w-]+(\.[\w-]*[a-z\d])+/i;
const BRACKETED = /^<([a-z][a-z\d+.-]+:[^\s<>]*|([\w.+-]+@[\w.-]+))>/i;

/**
 * The address that `source` starts with, if any. It has no `link` if it is not safe to link to.
 * @param {string} source
 * @param {string} before The last few characters before it.
 */
export function readAddress(source, before) {
  // An address in an attribute of raw HTML is text like the rest of it.
  const [bare] = (!/=["']$/.test(before) && source.match(BARE_URL)) || [];
  const [email] = source.match(EMAIL) ?? [];
  const [bracketed, inside, mailbox] = source.match(BRACKETED) ?? [];
  const label = bare ? withoutPunctuation(bare) : (email ?? inside);
  if (!label) return undefined;
  const scheme = email || mailbox ? "mailto:" : /^www/i.test(source) ? "https://" : "";
  const href = safeUrl(scheme + label);
  const link = href ? Object.assign(createLink(href), { textContent: label }) : undefined;
  return { link, written: bracketed ?? label, mayGrow: bare === source };
}

/**
 * Ends an address at a bracket that it did not open, and leaves out the punctuation after it.
 * @param {string} url
 */
function withoutPunctuation(url) {
  let depth = 0;
  let end = 0;
  for (let index = 0; index < url.length && depth >= 0; index++) {
    depth += Number("([".includes(url[index])) - Number(")]".includes(url[index]));
    if (depth >= 0 && !"?!.,:;*_~'–".includes(url[index])) end = index + 1;
  }
  return url.slice(0, end);
}
