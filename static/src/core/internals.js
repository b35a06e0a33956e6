/** What the core's own modules share, and the page API with them. Types only. */

/** @import { createBox } from "./box.js" */
/** @import { Conversation } from "./history.js" */
/** @import { createApi } from "./http.js" */
/** @import { createOutbox } from "./outbox.js" */
/** @import { createRecords } from "./records.js" */
/** @import { ACTIONS } from "./state.js" */
/** @import { Turn } from "./turn.js" */
/** @import { Change, Chat, Message, Page, State } from "./types.js" */
/** @import { createViewer } from "./viewer.js" */

/**
 * All that the core takes from the browser. On a page it is `window`.
 * @typedef {Pick<Window, "fetch" | "localStorage" | "sessionStorage" | "document" | "navigator" | "location"
 *   | "performance" | "addEventListener" | "removeEventListener" | "setTimeout" | "clearTimeout" | "setInterval"
 *   | "clearInterval"> & Pick<typeof globalThis, "BroadcastChannel" | "XMLHttpRequest">} Browser
 */

/**
 * Changes the state through one of `ACTIONS`, saves it, and tells the subscribers.
 * @typedef {<Name extends keyof typeof ACTIONS>(action: Name, payload: Parameters<(typeof ACTIONS)[Name]>[1],
 *   change?: Change["type"]) => void} Dispatch
 */

/**
 * What the page API hears of answers and conversations, to make its events from.
 * @typedef {object} Announcer
 * @property {(before: Message, answer: Message, frame: any) => void} changed The frame is empty for news from history.
 * @property {(answer: Message) => void} ended
 * @property {(conversation: Conversation) => void} loaded
 */

/**
 * What the tab knows of a message until it hears that the server has taken it, or has not.
 * @typedef {object} SendNote
 * @property {string} conversationId Empty if the message begins one.
 * @property {number} at When it left.
 * @property {number} timesBefore How often the visitor had already said the same in that conversation.
 * @property {string[]} knownIds The conversations that the page had shown, and that it cannot have begun.
 * @property {string[]} fileNames
 * @property {boolean} [isInBox] It has been given back to the visitor, though it may have arrived.
 */

/**
 * @typedef {object} Core
 * @property {Browser} browser
 * @property {Page} page
 * @property {State} state
 * @property {Dispatch} dispatch
 * @property {(change: Change["type"]) => void} notify
 * @property {Chat["subscribe"]} subscribe
 * @property {AbortSignal} signal Aborted when the conversation on show is left.
 * @property {() => void} leave Stops all work on the conversation on show.
 * @property {(conversation?: Partial<State>) => void} show Leaves the conversation for another, or for an empty one.
 * @property {() => Promise<any>} config
 * @property {ReturnType<typeof createRecords>} records
 * @property {ReturnType<typeof createApi>} api
 * @property {ReturnType<typeof createBox>} box
 * @property {ReturnType<typeof createViewer>} viewer
 * @property {ReturnType<typeof createOutbox>} outbox
 * @property {Announcer} [announcer] Set once the page has imported its API.
 * @property {Turn} [turn] What follows the conversation's latest answer, or did.
 * @property {string} [ownAnswerId] The last answer that this page asked for or continued.
 * @property {Map<string, (approved: boolean) => void>} approvals Settles the calls that wait for consent.
 * @property {Map<string, { status: string, reply: Promise<any> }>} deciding Decisions on their way, by call.
 */

export {};
