/** Links, and which addresses are safe. */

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

/** @param {string} href */
export function createLink(href) {
  const link = Object.assign(document.createElement("a"), { href, part: "link" });
  if (link.host && link.host !== location.host) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  return link;
}
