/** Links and images: how a target is written, which addresses are safe, and which images may load. */

/** `](address "title")`. Its groups are the address in angle brackets, the address without, and the quoted title. */
export const TARGET =
  /^\]\(\s*(?!\s)(?:<((?:\\.|[^\\<>\n])*)>|(?!<)((?:\\.|[^\\\s()]|\((?:[^\s()]|\([^\s()]*\))*\))*))(?:\s+("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|\([^()]*\)))?\s*\)/;
export const UNFINISHED_TARGET = /^\](\(\s*(?!\s)(<[^>\n]*>?|\S*)(\s+(["'(][^]*)?)?)?$/;

/**
 * The absolute form of an address that is safe to link to, or null.
 * @param {unknown} address
 */
export function safeUrl(address) {
  if (typeof address !== "string" || !address.trim()) return null;
  const link = createLink(address.trim());
  // A user name lets `https://bank.example@evil.example` pass for the bank.
  return /^(https?|mailto|tel):$/.test(link.protocol) && !link.username && !link.password ? link.href : null;
}

/**
 * Whether the site lets an image load from a safe address.
 * @type {(href: string, imageHosts: string[]) => boolean}
 */
export function isOnImageHost(href, imageHosts) {
  return imageHosts.some((host) => {
    const link = createLink(href);
    const allowed = createLink(host.includes("//") ? host : `${link.protocol}//${host.trim()}`);
    if (!/:\d/.test(host)) allowed.port = link.port;
    return href.startsWith("http") && allowed.host && href.startsWith(allowed.href.replace(/\/?$/, "/"));
  });
}

/** @param {string} href */
export function createLink(href) {
  const link = Object.assign(document.createElement("a"), { href, part: "link" });
  if (link.host && link.host !== location.host) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  return link;
}

/**
 * Finishes a link that holds its text. If its address is on one of `imageHosts`, it becomes an image.
 * @type {(link: HTMLElement, href: string, title: string, imageHosts: string[]) => void}
 */
export function completeLink(link, href, title, imageHosts) {
  const titled = title && { title };
  if (isOnImageHost(href, imageHosts)) {
    link.replaceWith(
      Object.assign(new Image(), { alt: link.textContent, ...titled, referrerPolicy: "no-referrer", src: href }),
    );
    return;
  }
  Object.assign(link, titled);
  // A screen reader needs something to read out.
  if (!link.textContent.trim() && !link.querySelector("img:not([alt=''])")) link.append(href);
}
