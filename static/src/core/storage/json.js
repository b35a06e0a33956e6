/** JSON in the browser's storage. Any access may throw, and what could not be stored then lasts as long as the page. */

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Pick<Window, Area | "frameElement">} browser */
export function storageOf(browser) {
  const frame = /** @type {HTMLIFrameElement | null} */ (browser.frameElement);
  /**
   * A page of the site in a frame shares the tab's storage, so it has keys of its own there. The loader does the same.
   * @type {(area: Area, key: string) => string}
   */
  const own = (area, key) => (frame && area === "sessionStorage" ? `${key}@${frame.id || frame.name}` : key);
  /** @type {Map<string, string>} */
  const unstored = new Map();
  return {
    /** @param {Area} area @param {string} key @returns {any} */
    read(area, key) {
      try {
        return JSON.parse(unstored.get(area + key) ?? browser[area].getItem(own(area, key)) ?? "null");
      } catch {
        return null;
      }
    },

    /**
     * Null removes the key. Returns whether the value will outlast the page.
     * @param {Area} area @param {string} key @param {unknown} value
     */
    write(area, key, value) {
      const text = JSON.stringify(value ?? null);
      try {
        if (value == null) browser[area].removeItem(own(area, key));
        else browser[area].setItem(own(area, key), text);
        unstored.delete(area + key);
        return true;
      } catch {
        unstored.set(area + key, text);
        return false;
      }
    },
  };
}
