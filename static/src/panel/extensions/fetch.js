/** Fetches Markdown's extensions, which plain text does without. */

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;

/** Empty until they have come. @type {import("../../markdown/view.js").Extensions} */
export const extensions = {};
/** @type {Promise<void> | undefined} */
let fetching;

/** Keeps trying, and rejects only if a deploy has removed this build. */
export const fetchExtensions = () => (fetching ??= attempt(FIRST_RETRY_MS));

/** @type {(pause: number) => Promise<void>} */
async function attempt(pause) {
  try {
    Object.assign(extensions, await import("./index.js"));
  } catch (/** @type {any} */ error) {
    if (error.code !== "network_error") throw error;
    await new Promise((resolve) => setTimeout(resolve, pause));
    return attempt(Math.min(2 * pause, LONGEST_RETRY_MS));
  }
}
