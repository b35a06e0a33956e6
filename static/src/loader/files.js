/** Fetches the files of the build that this loader belongs to. */

let failures = 0;

/**
 * The build puts its hash in place of the name in capitals. A browser remembers a failed import by its
 * address, so after a failure the same folder is asked for under another name.
 * @type {(loader: string, name: string) => string}
 */
const addressOf = (loader, name) => new URL(`static/__VERSION__${-failures || ""}/${name}`, loader).href;

/**
 * Import a module, and ask for the core that it imports in the same round trip. The error has the file's
 * `status`, which is 410 if a deploy has removed this build.
 * @param {string} loader The loader's own address.
 * @param {string} name
 */
export async function fetchModule(loader, name) {
  const address = addressOf(loader, name);
  try {
    preload(loader, "core.js");
    return await import(address);
  } catch (/** @type {any} */ error) {
    failures++;
    error.status = (await fetch(address, { method: "HEAD" }).catch(() => {}))?.status;
    throw error;
  }
}

/** @type {(loader: string, name: string) => Promise<any>} */
export const importFile = (loader, name) => import(addressOf(loader, name));

/** Gives nothing if it fails. @type {(loader: string, name: string) => Promise<any>} */
export const preload = (loader, name) => importFile(loader, name).catch(() => {});
