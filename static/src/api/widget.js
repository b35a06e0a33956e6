/** Changes that the page's own code makes to the widget. The loader lays them over each tag's options. */

import { AgoError } from "../core/model/errors.js";

/**
 * Null brings back the tag's own value. `colors` and `strings` are laid over the tag's, key by key.
 * @typedef {object} WidgetOptions
 * @property {"auto" | "light" | "dark" | null} [theme]
 * @property {Record<string, string> | null} [colors]
 * @property {string | null} [title]
 * @property {string | null} [prompt]
 * @property {string | null} [welcome]
 * @property {string | null} [placeholder]
 * @property {string | null} [icon]
 * @property {"bubble" | "left" | "right" | "inline" | null} [placement]
 * @property {string | null} [language]
 * @property {Record<string, string> | null} [strings]
 * @property {(string | { label: string, message?: string, agent?: string })[] | null} [starters]
 * @property {string | null} [notificationMessage]
 */

/** What an option takes, and the test of it. @typedef {[string, (value: any) => boolean]} Kind */

/** @type {Kind} */
const TEXT = ["text", (value) => typeof value === "string"];
/** @type {Kind} */
const TABLE = ["an object of texts", (value) => value.constructor === Object && Object.values(value).every(TEXT[1])];
/** @type {(...words: string[]) => Kind} */
const oneOf = (...words) => [
  `one of ${words.join(", ")}`,
  (value) => TEXT[1](value) && words.includes(value.trim().toLowerCase()),
];

/** @type {Record<keyof WidgetOptions, Kind>} */
const KINDS = {
  theme: oneOf("auto", "light", "dark"),
  colors: TABLE,
  title: TEXT,
  prompt: TEXT,
  welcome: TEXT,
  placeholder: TEXT,
  icon: TEXT,
  placement: oneOf("bubble", "left", "right", "inline"),
  language: TEXT,
  strings: TABLE,
  starters: ["a list", Array.isArray],
  notificationMessage: TEXT,
};

/** @type {(name: string, value: unknown) => void} */
function check(name, value) {
  if (!Object.hasOwn(KINDS, name)) {
    throw new AgoError(
      `updateWidget has no option "${name}". It has ${Object.keys(KINDS).join(", ")}.`,
      "invalid_request",
    );
  }
  const [wanted, fits] = KINDS[/** @type {keyof WidgetOptions} */ (name)];
  if (value != null && !fits(value)) throw new AgoError(`The option "${name}" takes ${wanted}.`, "invalid_request");
}

export class WidgetChanges {
  /** @type {Record<string, any>} */
  #changes = {};
  #browser;

  /** @param {import("../core/parts.js").Browser} browser */
  constructor(browser) {
    this.#browser = browser;
    Reflect.set(browser, Symbol.for("ago.adjust"), this.#adjust);
  }

  /** @param {WidgetOptions} options */
  update(options) {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    for (const [name, value] of given) check(name, value);
    this.#change(JSON.parse(JSON.stringify(Object.fromEntries(given))));
  }

  /** @param {boolean} hidden */
  setHidden(hidden) {
    this.#change({ hidden });
  }

  /** A framework may ask for the same at each render. @param {object} changes */
  #change(changes) {
    const before = JSON.stringify(this.#changes);
    Object.assign(this.#changes, changes);
    if (JSON.stringify(this.#changes) !== before) this.#browser.document.dispatchEvent(new Event("ago:adjust"));
  }

  /** @param {Record<string, any>} options */
  #adjust = (options) => {
    for (const [name, value] of Object.entries(this.#changes)) {
      if (value !== null) options[name] = value.constructor === Object ? { ...options[name], ...value } : value;
    }
  };
}
