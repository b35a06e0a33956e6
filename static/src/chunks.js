/** Where this build is served from, and how its on-demand chunks are fetched. */

/** The address of the mount, with a trailing slash. Built files are at `<mount>/static/<build>/`. */
export const MOUNT = new URL("../../", import.meta.url);

// A page that is left open across a deploy can import `/client.js` from a newer build than its panel's.
const BUILD = new URL(".", import.meta.url).pathname.replace(/(-\d+)?\/$/, "");
const page = /** @type {Record<symbol, string>} */ (/** @type {unknown} */ (globalThis));
page[Symbol.for("ago.build")] ??= BUILD;
if (page[Symbol.for("ago.build")] !== BUILD) throw outdated();

function outdated() {
  return Object.assign(new Error("The chat was updated. Reload the page."), { code: "outdated" });
}

/** @type {Map<string, Promise<any>>} */
const chunks = new Map();
let failures = 0;

/**
 * Fetch an on-demand chunk. Sources write a plain `import("./file.js")`, which the build turns into this call.
 *
 * It rejects with the code `outdated` if a deploy has removed this build, and otherwise with `network_error`.
 * @param {string} name
 */
export function loadChunk(name) {
  if (!chunks.has(name)) chunks.set(name, fetchChunk(name));
  return chunks.get(name);
}

/** @param {string} name */
async function fetchChunk(name) {
  // A browser remembers a failed import by its address, so each new try takes another.
  const { href } = new URL(failures ? `${name}?${failures}` : name, import.meta.url);
  try {
    return await import(href);
  } catch (cause) {
    failures++;
    const response = await fetch(href, { method: "HEAD" }).catch(() => null);
    chunks.delete(name);
    if (response?.status === 410) throw outdated();
    throw Object.assign(new Error("Part of the chat could not be fetched.", { cause }), { code: "network_error" });
  }
}
