/** Polls for a condition that the page has no event for. */

const POLL_MS = 25;

/**
 * @param {import("../parts.js").Browser} browser
 * @param {() => unknown} condition
 * @param {number} limit In milliseconds.
 */
export async function until(browser, condition, limit) {
  const { performance } = browser;
  const deadline = performance.now() + limit;
  while (!condition() && performance.now() < deadline) await new Promise((wake) => browser.setTimeout(wake, POLL_MS));
}
