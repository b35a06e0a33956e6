// What an agent's text may link to, and what it may make the browser load.

/**
 * The absolute form of an address that is safe to link to, or null.
 * @param {unknown} address
 */
export function safeUrl(address) {
  const url = typeof address === "string" && address.trim() ? parse(address.trim()) : null;
  // A user name lets `https://bank.example@evil.example` pass for the bank.
  return url && /^(https?|mailto|tel):$/.test(url.protocol) && !url.username && !url.password ? url.href : null;
}

/** @param {string} address */
function parse(address) {
  try {
    return new URL(address, document.baseURI);
  } catch {
    return null;
  }
}

/** @param {string} address @param {string[]} hosts */
export function mayLoad(address, hosts) {
  const url = new URL(address);
  return hosts.some((host) => {
    const [, scheme, wildcard, rest] = host.trim().match(/^(https?:)?\/*(\*\.)?(.*)/i) ?? [];
    const allowed = parse(`${scheme ?? url.protocol}//${rest}`);
    return (
      url.hostname &&
      allowed?.protocol === url.protocol &&
      (wildcard ? url.hostname.endsWith(`.${allowed.hostname}`) : url.hostname === allowed.hostname) &&
      (!/:\d+(\/|$)/.test(rest) || url.port === allowed.port) &&
      `${url.pathname}/`.startsWith(allowed.pathname.replace(/\/?$/, "/"))
    );
  });
}

/** @param {string} href */
export function createLink(href) {
  const link = Object.assign(document.createElement("a"), { href });
  if (link.host && link.origin !== location.origin) Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  return link;
}
