/** Types only: no browser fetches this file. */

/** @typedef {import("../loader/types.js").Options} Options */

/**
 * What every part of the panel is drawn from. It reads the chat's state, and changes it only through intents.
 * @typedef {object} Context
 * @property {import("../core/types.js").Chat} chat
 * @property {Options} options
 * @property {import("../loader/types.js").Stage} stage
 * @property {() => void} focusInput For a button that goes away when it is pressed.
 * @property {AbortSignal} signal Aborted when the panel leaves the document, or is drawn anew.
 * @property {<Target>(feature: Feature<Target>, target: Target) => void} mount Mounts a feature until then.
 */

/**
 * @template Target What it adds itself to.
 * @typedef {{ mount(context: Context, target: Target): import("../loader/types.js").Mounted | undefined }} Feature
 */

export {};
