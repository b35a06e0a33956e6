/** Where this build is served from, and how its on-demand chunks are fetched. */

/** The address of the mount, with a trailing slash. Built files are at `<mount>/static/<build>/`. */
export const MOUNT = new URL("../../", import.meta.url);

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
    const outdated = response?.status === 410;
    const message = outdated ? "The chat has been updated. Reload the page." : "Part of the chat could not be fetched.";
    throw Object.assign(new Error(message, { cause }), { code: outdated ? "outdated" : "network_error" });
  }
}
