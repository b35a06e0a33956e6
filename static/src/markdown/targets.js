/** The target that makes a link or an image of the text in brackets before it. */

import { decode } from "./characters.js";
import { showImage } from "./images.js";
import { createLink, safeUrl } from "./links.js";

/** `](address "title")`. Its groups are the address in angle brackets, the address without, and the quoted title. */
const TARGET =
  /^\]\(\s*(?!\s)(?:<((?:\\.|[^\\<>\n])*)>|(?!<)((?:\\.|[^\\\s()]|\((?:[^\s()]|\([^\s()]*\))*\))*))(?:\s+("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|\([^()]*\)))?\s*\)/;

/**
 * The target that `source` starts with, if any. The caller moves the text into `element`, and then calls `complete`.
 * @param {string} source
 * @param {import("./view.js").Context} context
 */
export function readTarget(source, context) {
  const [written, bracketed, plain, quoted = ""] = source.match(TARGET) ?? [];
  if (!written) return undefined;
  const href = safeUrl(decode(bracketed ?? plain, context));
  const title = decode(quoted.slice(1, -1), context);
  const element = href ? createLink(href) : document.createElement("span");

  /** @param {boolean} isImage */
  function complete(isImage) {
    // Links do not nest.
    for (const inner of element.querySelectorAll("a")) inner.replaceWith(...inner.childNodes);
    if (!href) return;
    if (title) element.title = title;
    if (isImage && showImage(element, href, context.imageHosts ?? [])) return;
    // A screen reader needs something to read out.
    if (!element.textContent.trim() && !element.querySelector("img:not([alt=''])")) element.append(href);
  }

  return { written, element, complete };
}
