/** The contract of a card: the view of one tool call. Types only: no browser fetches this file. */

/** @import { ToolCall } from "../../core/types.js" */

/** @typedef {import("../types.js").Context} Context */

/**
 * @typedef {object} Card
 * @property {Node} element The same node for as long as the card lives.
 * @property {(call: ToolCall) => void} update Called with each later state of the call, which may say nothing new. If
 *   it removes the control that has the focus, the panel moves the focus to the card's place.
 * @property {() => void} [dispose] Called once, when the card leaves the panel or another kind takes its place.
 */

/**
 * What a card's module exports as `drawCard`. `cards/index.js` lists which calls each one draws.
 * @typedef {(call: ToolCall, context: Context) => Card} DrawCard
 */

export {};
