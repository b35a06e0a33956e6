/** What the loader hands to the panel. Types only: no browser fetches this file. */

/**
 * The tag's data attributes, over the look-and-feel keys of `window.AGO`.
 * @typedef {object} Look
 * @property {string} language From the option, else `<html lang>`.
 * @property {Record<string, string>} strings The loader's own few, and the site's replacements.
 * @property {string} [title]
 * @property {string} [prompt]
 * @property {string} [welcome]
 * @property {string} [placeholder]
 * @property {string} [icon]
 * @property {Record<string, string>} [colors]
 * @property {string} [theme]
 * @property {string} [placement]
 * @property {boolean} [allowFiles]
 * @property {string[]} [imageHosts]
 */

/** @typedef {Look & import("../client/types.js").Options} Options */

/**
 * @typedef {object} Stage
 * @property {Options} options
 * @property {HTMLElement} wrapper `#ago-wrapper`, which the loader keeps in the page.
 * @property {HTMLElement} launcher `#ago-chat-button`.
 */

export {};
