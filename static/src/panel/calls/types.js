/** The contract of the view of one tool call. Types only: no browser fetches this file. */

/** @import { ToolCall } from "../../core/types.js" */

/** @typedef {import("../types.js").Context} Context */

/**
 * @typedef {object} CallView
 * @property {Node} element The same node for as long as the view lives.
 * @property {(call: ToolCall) => void} update Called with each later state of the call, which may say nothing new. If
 *   it removes the control that has the focus, the panel moves the focus to the view's place.
 * @property {() => void} [dispose] Called once, when the view leaves the panel or another kind takes its place.
 */

/**
 * What a view's module exports as `drawView`. `calls/index.js` lists which calls each one draws.
 * @typedef {(call: ToolCall, context: Context) => CallView} DrawView
 */

export {};
