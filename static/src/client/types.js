/**
 * What the loader and the panel may rely on. Types only: no browser fetches this file.
 *
 * The panel does `import { chat } from "../client/chat.js"`. There is one `Chat` per page, however often
 * and under whichever hash the modules load. Importing it makes no request unless this tab has a turn running.
 * `client.js` wraps the same object for the page's own code, so the panel never imports it.
 *
 * The loader imports nothing from here. It meets the client in three places:
 * - Options. Each time it runs, it sets `globalThis[Symbol.for("ago.options")]` to the newest `Options`, then
 *   dispatches `new Event("ago:options")` on `document`. It does the same for `sendMetadataToAGO`. The client
 *   takes that event as a page swap too, and checks that the viewer is still the same.
 * - Storage. `sessionStorage["ago:v1:chat"]` is a `Stored` as JSON. The loader loads the panel at once when its
 *   `open` or its `turn` is truthy. Reading it may throw.
 * - `ago.open()`. The client dispatches `ago:open` on `document`, and the loader loads the panel. A loader that
 *   runs later finds `globalThis[Symbol.for("ago.chat")]?.open` true.
 */

/**
 * @typedef {object} Stored
 * @property {string} [viewer]
 * @property {string} [agent] The agent that the conversation was started with.
 * @property {string} [conversationId]
 * @property {string | boolean} [turn] The running answer's id, or true until it has one.
 * @property {string} [sent] The visitor's message, until its answer has an id.
 * @property {boolean} [left] The page that wrote this has let go, so the turn is the next page's. A copy lacks it.
 * @property {string} [draft]
 * @property {boolean} [open]
 */

/**
 * The options that the client reads. The loader may keep its others in the same object.
 * @typedef {object} Options
 * @property {string} [agent] Another agent starts another conversation.
 * @property {string} [placement]
 * @property {Route[]} [routes]
 * @property {boolean} [pageContext]
 * @property {Record<string, unknown>} [metadata]
 */

/** @typedef {{ name: string, path: string, description?: string }} Route */

/**
 * `code` is the server's (`sign_in_required`, `too_large`, `rate_limited`, `overloaded`, `viewer_changed`, ...),
 * AGO's own, or one of the client's:
 * - `network_error`: offline, or the request failed. `http_error`: a reply without an error envelope.
 * - `stream_error`: the stream broke, and neither replay nor history had the rest.
 * - `answer_failed`: AGO ended the answer with `ERROR`. `answer_unfinished`: it ended with no final status.
 * - `empty_reply`: nothing came, as for an unknown agent. `headers_error`: the page's `getHeaders` failed.
 * - `not_sent`, `files_needed`: the text is back in the draft, after a reload during a send or before a retry.
 * `message` is English and fit for a visitor. `retryAfter` is in seconds from when the error was made.
 * @typedef {Error & { code: string, statusCode?: number, retryAfter?: number }} ChatError
 */

/**
 * @typedef {object} ToolCall
 * @property {string} id
 * @property {string} type `status_message`, `progress_indicator`, `reasoning`, `form`, `confirmation_input`,
 *   `client_function`, `mcp_ui_resource`, or one unknown today.
 * @property {string} status `running`, `done`, `failed`, `waiting_input`, `confirmed`, `rejected`, `expired`,
 *   `canceled`, or one unknown today. A `client_function` that needs the visitor's consent is `waiting_approval`.
 * @property {string} toolName
 * @property {string} [toolDisplayName]
 * @property {string} [message]
 * @property {any} [formSchema]
 * @property {any} [data]
 * @property {string} [functionName]
 * @property {Record<string, any>} [arguments]
 */

/** @typedef {{ type: "text", text: string }} TextPart */
/** @typedef {{ type: "tool", call: ToolCall }} ToolPart */
/** @typedef {TextPart | ToolPart} Part */
/** @typedef {{ id: string, title: string, url?: string }} Source Its `url` is unchecked. */

/**
 * @typedef {object} Attachment
 * @property {string} id
 * @property {string} name
 * @property {string} [contentType]
 * @property {number} [fileSize]
 * @property {string} [url] Unchecked, and absent for a file that was just sent.
 * @property {boolean} isSafeImage
 */

/**
 * Messages and parts change in place and keep their identity, so a view can key on the objects.
 * @typedef {object} Message
 * @property {string} id Empty until AGO names it, and for a message that the visitor just sent.
 * @property {string} conversationId
 * @property {"user" | "assistant" | "staff" | "system"} role
 * @property {string} status An answer is `IN_PROGRESS` or `WAITING_CLIENT`, then `DONE`, `CANCELED` or `ERROR`.
 *   Follow-ups and sources may still come after `DONE`.
 * @property {Part[]} parts Only ever added at the end, but for a `parts` change.
 * @property {Source[]} sources
 * @property {string[]} followUpReplies
 * @property {Attachment[]} attachments
 * @property {Date} createdAt
 * @property {{ id: string, name: string, displayName?: string }} [agent]
 * @property {ChatError} [error] Why the status is `ERROR`. The parts so far stay.
 * @property {string} [event] What a `system` message, which has no parts, reports: `handoff_requested`,
 *   `handoff_accepted`, `handoff_transferred` or `handoff_ended`.
 * @property {boolean} [hidden] Never true in `Chat.messages`.
 */

/**
 * Sent synchronously, after the state has changed.
 * - `state`: a field of `Chat` other than `messages`.
 * - `reset`: `messages` was replaced, as is any other field. Draw everything again, and announce nothing.
 * - `message`: one was added at the end, or a field other than its `parts` changed. A new one may have parts.
 * - `remove`: one was taken back: a send was refused, or a person answers in place of the agent.
 * - `part`: one was added at the end of its message, or a tool part's `call` was replaced.
 * - `text`: `text` was appended to a text part, the last part of its message. The only change that a token makes.
 * - `parts`: a message's parts were replaced. Rare.
 * - `depart`: the agent is about to take the visitor to another page.
 * @typedef {{ type: "state" | "reset" | "depart" }
 *   | { type: "message" | "remove" | "parts", message: Message }
 *   | { type: "part", message: Message, part: Part }
 *   | { type: "text", message: Message, part: TextPart, text: string }} Change
 */

/** @typedef {{ id: string, title: string, lastMessageDate: Date }} ConversationSummary */
/** @typedef {{ data: ConversationSummary[], hasMore: boolean, total: number }} ConversationPage */
/** @typedef {{ state: "waiting" | "human", agentName?: string }} Handoff */
/** @typedef {{ reasons?: string[], comment?: string }} FeedbackDetails */

/**
 * A page's own view of a tool call, called again for each update. Nothing returned means the built-in view.
 * @typedef {(call: ToolCall, actions: RendererActions) => Node | null | undefined} Renderer
 */

/**
 * @typedef {object} RendererActions
 * @property {(values: object) => Promise<unknown>} submit
 * @property {() => Promise<void>} confirm
 * @property {() => Promise<void>} reject
 */

/**
 * Fields are read-only. Actions that are not said to reject never do: they set `error`, or a message's `error`.
 * @typedef {object} Chat
 * @property {"loading" | "ready" | "unavailable"} phase `loading` until the viewer is named and the conversation
 *   is back, and while a picked one is read. `unavailable` when that failed: `error` says why,
 *   and `start` or `send` tries again.
 * @property {Message[]} messages
 * @property {string} conversationId Empty in a new chat.
 * @property {string} title
 * @property {string} draft The client sets it too: restored, emptied by a send, given back by a refused one.
 * @property {boolean} open
 * @property {boolean} busy From a send until its turn is over, pauses included. Show stop in place of send.
 * @property {boolean} connected False while a running answer is being reattached.
 * @property {number | null} uploaded From 0 to 1 while files go up.
 * @property {number | null} uploadBytes The server's limit for one message's files together.
 * @property {boolean} signedIn
 * @property {Handoff | null} handoff Set while a person has, or is about to take, the conversation.
 * @property {ChatError | null} error A failure that belongs to no message. The next action clears it.
 * @property {(listener: (change: Change) => void) => () => void} subscribe Returns the way to unsubscribe.
 * @property {() => Promise<void>} start Name the viewer and bring back their chat. Harmless to repeat.
 * @property {(open: boolean) => void} setOpen
 * @property {(text: string) => void} setDraft Sends no change.
 * @property {(text: string, files?: File[]) => Promise<boolean>} send Adds the visitor's message and an empty
 *   answer, and empties the draft if it was this text. Resolves true once the server has taken the message. On
 *   false both are removed, the text is back in the draft and `error` says why: keep the files.
 * @property {() => Promise<boolean>} retry Sends the visitor's last message again, with its files.
 * @property {() => Promise<unknown>} stop
 * @property {() => void} newChat A running answer goes on at AGO, and is found in the history.
 * @property {(id: string) => Promise<void>} openConversation
 * @property {(page?: number, pageSize?: number) => Promise<ConversationPage>} listConversations
 *   Pages count from 1. Rejects with a `ChatError`, as do the next three.
 * @property {(callId: string, values: object) => Promise<unknown>} submitForm The call becomes `done`.
 * @property {(callId: string, approved: boolean) => Promise<void>} decide For a `confirmation_input` that is
 *   `waiting_input`, and a `client_function` that is `waiting_approval`.
 * @property {(messageId: string, rating: "positive" | "negative", details?: FeedbackDetails) => Promise<void>} feedback
 * @property {(call: ToolCall) => Node | undefined} render The page's own view of a call, if it has one.
 */

/**
 * @typedef {object} SendOptions
 * @property {string} [conversationId]
 * @property {string} [agentId]
 * @property {File[]} [files]
 * @property {boolean} [hidden]
 * @property {"pause" | "placeholder"} [clientFunctionsMode]
 */

/**
 * @typedef {object} Config
 * @property {() => HeadersInit | undefined | Promise<HeadersInit | undefined>} [getHeaders]
 * @property {string} [agent]
 * @property {string} [defaultAgentId]
 * @property {Record<string, unknown>} [metadata]
 * @property {"pause" | "placeholder"} [clientFunctionsMode]
 * @property {(invocation: Invocation) => boolean} [approvalPolicy]
 * @property {number} [maxFunctionResultBytes]
 */

/**
 * @typedef {object} Invocation
 * @property {string} invocationId
 * @property {string} functionName
 * @property {Record<string, any>} arguments
 * @property {string} conversationId
 */

/**
 * `leave` takes what would unload the page, and runs it once AGO has the result.
 * @typedef {(values: Record<string, any>, call: { leave(go: () => unknown): void }) => unknown} FunctionHandler
 */

/**
 * @typedef {object} FunctionDefinition
 * @property {string} name
 * @property {string} description
 * @property {{ type: string, properties: Record<string, any>, required?: string[] }} parameters
 * @property {FunctionHandler} handler
 * @property {number} [maxResultBytes]
 * @property {boolean} [requiresApproval]
 */

/** @typedef {{ name?: string, description?: string, data?: Record<string, unknown>, stable?: boolean }} ContextEntry */
/** @typedef {() => ContextEntry | null | undefined} ContextProvider */

/**
 * What the page around the chat provides.
 * @typedef {object} Page
 * @property {Config} config
 * @property {Options} options
 * @property {string} agent
 * @property {Map<string, FunctionDefinition>} functions
 * @property {number} changedAt When a function was last registered.
 * @property {Map<string, ContextProvider>} context
 * @property {{ definition: FunctionDefinition, context: ContextProvider }} [routed] From the `routes` option.
 * @property {Message} [offeredTo] The last answer that this page offered its functions to.
 * @property {(turn: { conversationId: string, messageId: string }) => unknown} [resumeGate]
 * @property {Map<string, Renderer>} [renderers]
 * @property {(call: ToolCall) => Node | undefined} [render]
 * @property {Map<string, Set<(data: any) => void>>} handlers
 * @property {(event: string, data: unknown) => void} emit
 */

/**
 * The state of a turn's browser function calls on this page.
 * @typedef {object} Calls
 * @property {Map<string, Promise<void>>} taken
 * @property {number} owed How many have yet to hand in their result.
 * @property {number} refusedContinues
 * @property {() => unknown} [departure] Leaves the page, once AGO has every result.
 * @property {Promise<void>} [departing]
 */

/**
 * @typedef {object} LazyModules
 * @property {typeof import("./calls.js")} calls
 * @property {typeof import("./decisions.js")} decisions
 * @property {typeof import("./history.js")} history
 * @property {typeof import("./live.js")} live
 * @property {typeof import("./navigation.js")} navigation
 * @property {typeof import("./offer.js")} offer
 * @property {typeof import("./recovery.js")} recovery
 * @property {typeof import("./upload.js")} upload
 */

export {};
