/** Types only: no browser fetches this file. */

/** @typedef {import("../loader/types.js").Options} Options */

/**
 * What every part of the panel is drawn from. It reads the chat's state, and changes it only through intents.
 * @typedef {object} Context
 * @property {import("../core/types.js").Chat} chat
 * @property {Options} options
 * @property {() => void} focusInput For a button that goes away when it is pressed.
 */

export {};
