/** A small JSON record in the browser's storage. Where storage is refused or full, it lasts as long as the page. */

/** @template {object} Fields */
export class StoredRecord {
  #storage;
  #key;
  #fields;

  /**
   * @param {() => Pick<Storage, "getItem" | "setItem">} storage A function, because even naming a storage can throw.
   * @param {string} key
   * @param {Fields} defaults
   */
  constructor(storage, key, defaults) {
    this.#storage = storage;
    this.#key = key;
    this.#fields = defaults;
  }

  /** @returns {Fields} */
  read() {
    try {
      // Another tab may have written since.
      return { ...this.#fields, ...JSON.parse(this.#storage().getItem(this.#key) ?? "{}") };
    } catch {
      return this.#fields;
    }
  }

  /** @param {Partial<Fields>} changes */
  update(changes) {
    this.#fields = { ...this.read(), ...changes };
    try {
      this.#storage().setItem(this.#key, JSON.stringify(this.#fields));
    } catch {
      // The copy in memory serves this page.
    }
  }
}

/**
 * What the browser remembers about nudges. The key and fields are the vendor's, so that an opt-out survives the move.
 * @param {import("./types.js").ProactiveOptions} options
 */
export function nudgeHistory(options) {
  return new StoredRecord(() => options.storage ?? localStorage, options.storageKey ?? "ago_proactive", {
    optOut: false,
    lastFiredAt: /** @type {Record<string, number>} */ ({}),
    dismissedAt: /** @type {Record<string, number>} */ ({}),
    day: { date: "", count: 0 },
  });
}
