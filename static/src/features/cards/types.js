/** A card as the server draws it. Types only: no browser fetches this file. */

/** @typedef {{ label: string, id: string, function: string }} CardButton */
/** @typedef {{ label: string, url: string }} CardLink */

/**
 * Only `text` is Markdown. Addresses are unchecked.
 * @typedef {object} Card
 * @property {string} title
 * @property {string | null} text
 * @property {string | null} image
 * @property {string | null} badge
 * @property {{ label: string, value: string }[]} fields
 * @property {(CardButton | CardLink)[]} buttons
 * @property {any} data
 */

/**
 * How a press ended. After `changed` and `already_running`, nothing ran for it.
 * @typedef {"done" | "failed" | "in_doubt" | "rejected" | "changed" | "already_running"} PressOutcome
 */

export {};
