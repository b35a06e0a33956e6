/**
 * The parts that `chat.js` makes a chat from. Types only.
 *
 * A function names the parts that it uses with `Needs`, and can reach no others.
 */

/** @import { createAnswers } from "./answer/answers.js" */
/** @import { createStore } from "./model/store.js" */
/** @import { createApi } from "./net/http.js" */
/** @import { createOutbox } from "./sending/outbox.js" */
/** @import { createSender } from "./sending/sender.js" */
/** @import { createViewer } from "./session/viewer.js" */
/** @import { createBox } from "./storage/box.js" */
/** @import { createRecords } from "./storage/records.js" */
/** @import { Page } from "./types.js" */

/**
 * All that the core takes from the browser. On a page it is `window`.
 * @typedef {Pick<Window, "fetch" | "localStorage" | "sessionStorage" | "document" | "navigator" | "location"
 *   | "performance" | "addEventListener" | "removeEventListener" | "setTimeout" | "clearTimeout" | "setInterval"
 *   | "clearInterval" | "frameElement"> & Pick<typeof globalThis, "BroadcastChannel" | "XMLHttpRequest">} Browser
 */

/**
 * Each is made from parts that are listed before it.
 * @typedef {object} AllParts
 * @property {Browser} browser
 * @property {Page} page What the page has registered.
 * @property {ReturnType<typeof createRecords>} records What the tab and the browser keep.
 * @property {ReturnType<typeof createStore>} store The state.
 * @property {ReturnType<typeof createBox>} box Keeps the draft for its author.
 * @property {ReturnType<typeof createApi>} api Requests to the mount.
 * @property {() => Promise<any>} config The reply of `/config`.
 * @property {ReturnType<typeof createAnswers>} answers Follows answers.
 * @property {ReturnType<typeof createOutbox>} outbox Messages on their way.
 * @property {ReturnType<typeof createViewer>} viewer Who is here, and which conversation they see.
 * @property {ReturnType<typeof createSender>} sender Holds a message until the viewer is known.
 */

/**
 * @template {keyof AllParts} Names
 * @typedef {Readonly<Pick<AllParts, Names>>} Needs
 */

export {};
