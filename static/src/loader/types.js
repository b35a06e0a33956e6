/** What the loader hands to the parts that it fetches. Types only: no browser fetches this file. */

/**
 * The tag's data attributes, over the look-and-feel keys of `window.AGO`.
 * @typedef {object} Look
 * @property {string} language From the option, else `<html lang>`.
 * @property {Record<string, string>} [strings] The site's replacements for the widget's words.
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
 * @property {(string | { label: string, message?: string, agent?: string })[]} [starters]
 * @property {boolean} [home]
 * @property {boolean} [dictation]
 * @property {any[]} [nudges]
 * @property {string} [notificationMessage]
 */

/** @typedef {Look & import("../core/types.js").Options} Options */

/**
 * @typedef {object} Stage
 * @property {Options} options The newest, as are the words.
 * @property {Record<string, string>} words The loader's own in the page's language, under the site's replacements.
 * @property {HTMLElement} wrapper `#ago-wrapper`, which the loader keeps in the page.
 * @property {HTMLElement} launcher `#ago-chat-button`.
 * @property {() => unknown} open Opens the panel, and fetches it first if need be.
 * @property {(content: HTMLElement, onDismiss?: () => void) => () => void} tease Shows a bubble above the launcher, in
 *   place of any other. Returns the way to take it down.
 * @property {(css: string) => unknown} addStyles Adds rules to the page itself. Adding them again changes nothing.
 * @property {typeof import("./elements.js").keepInside} keepInside
 * @property {() => unknown} followLauncher Measures again where the teaser and the panel are to stand.
 */

/**
 * What a feature's `mount` returns. It is disposed of when the widget leaves the document or is hidden, and nothing of
 * it records, reports or locks the page after that.
 * @typedef {{ dispose(): void }} Mounted
 */

/**
 * Why the panel is mounted: a click on the launcher, `ago.open()`, or neither, as after a page load or swap.
 * @typedef {"toggle" | "open" | undefined} Intent
 */

export {};
