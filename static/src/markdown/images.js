/** Which images may load. Any other stays a link. */

import { createLink } from "./links.js";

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

/**
 * Puts an image in the place of a finished link, if its address is on one of `imageHosts`.
 * @type {(link: HTMLElement, href: string, imageHosts: string[]) => boolean}
 */
export function showImage(link, href, imageHosts) {
  if (!isOnImageHost(href, imageHosts)) return false;
  const { title, textContent: alt } = link;
  link.replaceWith(
    Object.assign(new Image(), { alt, ...(title && { title }), referrerPolicy: "no-referrer", src: href }),
  );
  return true;
}
