/** The shapes of proactive nudges, under the names of AGO's own SDK. Types only: no browser fetches this file. */

/**
 * All of these must hold. Each number is a minimum.
 * @typedef {object} Conditions
 * @property {string} [route] A path, in which `:name` or `*` is one segment and a last `*` is one or more.
 * @property {number} [idleMs]
 * @property {number} [dwellMs]
 * @property {number} [rageClicks]
 * @property {number} [routeBounces]
 * @property {Record<string, number>} [fieldErrors]
 * @property {Record<string, unknown>} [pageState] Part of the page's state.
 */

/**
 * A button that runs one of the page's functions, or sets its state.
 * @typedef {{ label: string, functionName?: string, arguments?: object, setPageState?: object }} Action
 */

/**
 * @typedef {object} Trigger
 * @property {string} id
 * @property {Conditions} when
 * @property {"agent" | { type?: "static", message: string, action?: Action }} intervene
 * @property {string} [goal] What the agent should help with.
 * @property {string} [kickoff] The visitor's first message, if they accept with no conversation open.
 * @property {number} [cooldownMs]
 * @property {number} [resurfaceAfterMs]
 */

/**
 * @typedef {object} ProactiveOptions
 * @property {Trigger[]} triggers
 * @property {{ perSession?: number, perDay?: number }} [frequencyCap]
 * @property {number} [tickMs]
 * @property {Pick<Storage, "getItem" | "setItem">} [storage]
 * @property {string} [storageKey]
 * @property {Partial<typeof import("./signals.js").TUNING>} [signals]
 * @property {boolean} [enabledOverride] Stands in for the tenant's switch.
 */

/**
 * @typedef {object} Snapshot
 * @property {string} route
 * @property {number} dwellMs
 * @property {number} idleMs
 * @property {number} rageClicks
 * @property {number} routeBounces
 * @property {Record<string, number>} fieldErrors
 * @property {string[]} recentRoutes
 * @property {Record<string, unknown> | null} pageState
 */

/**
 * @typedef {object} Nudge
 * @property {string} id
 * @property {string} triggerId
 * @property {"static" | "agent"} source
 * @property {string} message
 * @property {Action} [action]
 * @property {string} [goal]
 * @property {string} [kickoff]
 * @property {Date} createdAt
 * @property {string} [serverNudgeId]
 */

export {};
