/**
 * The contract between the core and the code that uses it: the loader, the panel, the page API and the features.
 * Types only: no browser fetches this file.
 *
 * The core is the one owner of state. Others read it from a `Chat`, hear of changes through `subscribe`, and change
 * it only by calling intents. State is immutable: what has changed is a new object and what has not is the same one,
 * so a view finds its message or part by `key` and redraws when the object differs from the one that it drew.
 *
 * Getting the chat. The panel and `/client.js` call `pageChat()` from `core/page-chat.js`. The first call makes the
 * page's one chat and keeps it at `globalThis[Symbol.for("ago.chat")]`. It sends no request until `start()`, unless
 * this tab has an answer running. A feature is handed the chat as an argument. Tests call `createChat` itself.
 *
 * The loader imports nothing from the core. They meet in five places:
 * - Options. Each time it runs, the loader sets `globalThis[Symbol.for("ago.options")]` to the newest `Options`, then
 *   dispatches `ago:options` on `document`. The core takes that as a page swap, and checks who is here.
 *   The page API changes them through the function at `Symbol.for("ago.adjust")`, and then dispatches `ago:adjust`.
 * - Storage. `ago:v1:chat` is a `Stored`, as JSON. The loader fetches the panel at once when the record in
 *   `sessionStorage` has `open` or `turn`, or either that or the one in `localStorage` has `handoff` or `waiting`.
 *   With the option `notifications`, a `conversationId` in either is enough. Reading may throw. While a guest's chat
 *   awaits a sign-in, it fetches the core alone.
 * - The core dispatches `ago:waiting` on `document` while the launcher may need a mark, which the panel draws.
 * - `ago.open()` dispatches `ago:open` on `document`. A loader that runs later finds the chat's `open` true.
 * - Other tabs. On each page load the loader posts any message on `BroadcastChannel("ago")` and closes the channel.
 *   Tabs that show a chat then check who is here, so a sign-out empties them all. So does `ago:identity` on `document`.
 */

/**
 * @typedef {object} Stored
 * @property {string} [viewer]
 * @property {string} [agent] The agent that the conversation was started with.
 * @property {string} [conversationId]
 * @property {boolean} [handoff] A person has the conversation, or their messages are unread.
 * @property {boolean} [waiting] The launcher has something to show, or soon may.
 * @property {string | true} [turn] The running answer's id or, until it has one, its message's key in the outbox. This
 *   and the rest are the tab's.
 * @property {string} [sent] The first release wrote the message here, and `true` in `turn`, in place of a key.
 * @property {boolean} [left] Its page has unloaded, so the next page takes over the turn. A copied tab lacks it.
 * @property {string} [draft]
 * @property {boolean} [open]
 * @property {boolean} [guest] The conversation is a guest's, to be carried over. Only the first release wrote it.
 * @property {string} [earlier] The id of the guest's conversation that was carried over.
 * @property {string} [guestId] The id that the viewer had as that guest.
 */

/**
 * The options that the core reads. The loader keeps its others in the same object.
 * @typedef {object} Options
 * @property {string} [agent] Another agent starts another conversation.
 * @property {string} [placement] An `inline` panel is always on show.
 * @property {boolean} [hidden] The widget is off the page: by `ago.hide()`, or as the page swapped in has no tag.
 * @property {string} [language] Sent as `Accept-Language`.
 * @property {Route[]} [routes]
 * @property {import("../features/nudges/types.js").Trigger[]} [nudges]
 * @property {boolean} [pageContext]
 * @property {boolean} [notifications] Look for staff messages with the panel closed, even before a takeover is known.
 * @property {Record<string, unknown>} [metadata]
 */

/** @typedef {{ name: string, path: string, description?: string }} Route */

/**
 * `code` is the server's (`sign_in_required`, `viewer_changed`, `refused`, `rate_limited`, ...), AGO's own, or one of
 * the core's. Only the code `sign_in_required` means that the visitor must sign in; a status of 401 does not.
 * - `network_error`: offline, or the request failed. `http_error`: a reply without an error envelope.
 * - `stream_error`: the stream broke, and neither replay nor history had the rest.
 * - `answer_failed`: AGO ended the answer with `ERROR`. `answer_unfinished`: it ended with no final status.
 * - `empty_reply`: nothing came, or only blanks and status lines. `headers_error`: the page's `getHeaders` failed.
 * - `not_sent`, `unconfirmed`, `files_needed`: the text is back in the draft. It did not go, it may have gone, or a
 *   retry lacks its files.
 * - `file_unreadable`: the file `fileName` is a folder, or has changed since it was picked.
 * - `already_decided`: the question has been given the other answer.
 * `message` is English and fit for a visitor. `retryAfter` is in seconds from when the error was made.
 * `fields` has the reasons for an `invalid_answer`, by dotted path.
 * @typedef {Error & { code: string, statusCode?: number, retryAfter?: number, fileName?: string,
 *   fields?: Record<string, string> }} ChatError
 */

/**
 * Whatever AGO sends becomes one of these, and a word that is not known becomes `running`. `waiting_input` on a form
 * or a confirmation, and `waiting_approval` on a `client_function`, want the visitor's answer.
 * @typedef {"running" | "waiting_input" | "waiting_approval" | "done" | "confirmed" | "rejected" | "failed"
 *   | "expired" | "canceled" | "in_doubt"} CallStatus
 */

/**
 * @typedef {object} ToolCall
 * @property {string} id
 * @property {string} type `status_message`, `progress_indicator`, `reasoning`, `form`, `confirmation_input`,
 *   `client_function`, `card`, `mcp_ui_resource`, or one unknown today.
 * @property {CallStatus} status
 * @property {string} toolName
 * @property {string} [toolDisplayName]
 * @property {string} [message]
 * @property {any} [formSchema]
 * @property {any} [data]
 * @property {string} [functionName]
 * @property {Record<string, any>} [arguments]
 * @property {import("../features/cards/types.js").Card[]} [cards] What a `card` draws now. Only a renderer gets them.
 * @property {Record<string, any>} raw The call as AGO sent it, with the keys of a ticket form and any others.
 */

/**
 * A part's `key` is unique in its message. A text part only ever grows: rewritten text comes under a new key.
 * @typedef {{ type: "text", key: number, text: string }} TextPart
 */
/** @typedef {{ type: "tool", key: number, call: ToolCall }} ToolPart */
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
 * @property {File} [file] The visitor's own upload, on the page that sent it.
 */

/** @typedef {"positive" | "negative"} Rating */

/**
 * @typedef {object} Message
 * @property {string} key Unique in the chat, and the same for as long as the message is on show.
 * @property {string} id Empty until AGO names it, and for a message that the visitor just sent.
 * @property {string} conversationId
 * @property {"user" | "assistant" | "staff" | "system"} role
 * @property {string} status An answer is `IN_PROGRESS` or `WAITING_CLIENT`, then `DONE`, `CANCELED` or `ERROR`.
 *   Follow-ups and sources may still come after `DONE`.
 * @property {Part[]} parts
 * @property {Source[]} sources
 * @property {string[]} followUpReplies
 * @property {Attachment[]} attachments
 * @property {Date} createdAt
 * @property {{ id: string, name: string, displayName?: string }} [agent]
 * @property {ChatError} [error] Why the status is `ERROR`. The parts so far stay.
 * @property {string} [author] The name of the person who wrote a `staff` message, or whom a `system` one announces.
 * @property {string} [event] What a `system` message, which has no parts, reports: `handoff_requested`,
 *   `handoff_offline` (requested, but the team is away), `handoff_accepted`, `handoff_transferred` or `handoff_ended`.
 * @property {boolean} [hidden] Never true in `State.messages`.
 * @property {string} [beforePause] The text up to the last pause, which a later `full_content` may lack.
 * @property {number} [lastPartKey] The last key that was given to a part.
 */

/**
 * - `sending`: the server has not taken the message yet.
 * - `streaming`: the answer is being written.
 * - `paused`: it waits for the results of browser functions.
 * - `closing`: its text is done, and follow-ups or a title may still come. The visitor may send again.
 * @typedef {"sending" | "streaming" | "paused" | "closing"} TurnPhase
 */

/**
 * @typedef {object} TurnState
 * @property {string} key Its answer's.
 * @property {TurnPhase} phase
 * @property {boolean} own Only the tab that sent the message runs functions and continues.
 * @property {"stream" | "history"} source `history` once the server has no replay of it.
 */

/** @typedef {{ state: "waiting" | "human", agentName?: string, offline?: boolean }} Handoff */

/**
 * What `GET <mount>/session` said, under the server's names.
 * @typedef {{ viewer: string, signed_in: boolean, upload_bytes: number, tenant?: string,
 *   open_turns: { message_id: string, conversation_id: string }[] } & Record<string, any>} Session
 */

/**
 * A message on its way: it has left the box, and the server has not taken it yet.
 * @typedef {object} Outgoing
 * @property {string} key The server knows it by this, and it is its answer's key on show.
 * @property {string} said What the visitor says with it. Empty if it is hidden, or from the page's own code.
 * @property {string} text What goes back to the box if it is refused, as `files` do.
 * @property {File[]} files
 * @property {string} viewer Who wrote it, if anyone was known.
 * @property {boolean} held It still waits for the viewer or the conversation.
 */

/**
 * @typedef {object} State
 * @property {"loading" | "ready" | "unavailable"} phase `loading` until the viewer is named and the conversation is
 *   back, and while a picked one is read. `unavailable` when that failed: `error` says why, and `start` or `send`
 *   tries the same conversation again.
 * @property {Session | null} session Null while nobody is known to be here.
 * @property {string} lastViewer Whom this page last showed a chat to. It outlasts `session`.
 * @property {boolean} open
 * @property {string} agent The agent that this conversation belongs to.
 * @property {string} conversationId Empty in a new chat.
 * @property {string} title
 * @property {Message[]} messages
 * @property {Message[]} earlier What was said as a guest before signing in. Draw it above a divider, with no actions.
 * @property {TurnState | null} turn Null once the answer is over.
 * @property {boolean} connected False while a running answer is being reattached.
 * @property {ChatError | null} error The notice of a failure that belongs to no message. The next send clears it,
 *   and the network's return clears a `network_error`.
 * @property {string} draft The text in the box: restored after a page load, emptied by a send, given back by a refusal.
 * @property {File[]} files The files in the box, likewise. They go when another viewer comes.
 * @property {Outgoing[]} outbox
 * @property {number | null} uploaded From 0 to 1 while this conversation's files go up.
 * @property {Record<string, CallStatus>} decisions How calls were settled in this browser, by id. They are already
 *   applied to `messages`, and no frame, history or other tab undoes one.
 * @property {Record<string, Rating>} ratings By message id. They come back after a page load.
 * @property {Handoff | null} handoff Set while a person has, or is about to take, the conversation.
 * @property {Record<string, string>} read The last staff message that the visitor has seen, by conversation.
 * @property {Record<string, number>} watched Unread staff messages, by each conversation in which more may come.
 */

/**
 * Worked out from the state.
 * @typedef {object} Derived
 * @property {boolean} busy From a send until the answer is done, pauses included. Show stop in place of send.
 * @property {boolean} signedIn
 * @property {ToolCall | undefined} question A form, confirmation or approval in the last answer that waits for the
 *   visitor. With the panel closed, the launcher shows it.
 * @property {number} unread Staff messages that the visitor has not seen. They count as seen once the panel is on show.
 * @property {string[]} elsewhere The watched conversations, other than the one on show.
 * @property {boolean} leftBehind Signing in took the visitor away from a person, and they have not written since.
 */

/**
 * Sent synchronously, after the state has changed. The type is a hint; comparing objects tells the rest.
 * - `reset`: another conversation is on show, or none. Draw everything again, and announce nothing.
 * - `text`: the last part of the running answer grew, and nothing else changed. All that a token causes.
 * - `state`: anything else, in `messages` or beside them.
 * - `depart`: nothing changed, but the agent is about to take the visitor to another page.
 * - `hide`: nothing changed, but the page is being left, and the viewer is about to be forgotten.
 * - `renderers`: nothing changed, but `render` may now give another view of a call.
 * @typedef {{ type: "reset" | "text" | "state" | "depart" | "hide" | "renderers" }} Change
 */

/** @typedef {{ id: string, title: string, lastMessageDate: Date }} ConversationSummary */
/** @typedef {{ data: ConversationSummary[], hasMore: boolean, total: number }} ConversationPage */
/** @typedef {{ reasons?: string[], comment?: string }} FeedbackDetails A comment holds 5,000 characters. */

/**
 * @typedef {object} SendOptions
 * @property {string} [conversationId] Add to this conversation, and show it.
 * @property {string} [agentId] Ask this agent in place of the page's.
 * @property {File[]} [files]
 * @property {boolean} [hidden] The agent sees the message, and the transcript does not show it.
 * @property {"pause" | "placeholder"} [clientFunctionsMode]
 */

/**
 * @typedef {object} RequestOptions
 * @property {string} [method] `POST` with a body, else `GET`.
 * @property {object} [body] Sent as JSON, unless it is a `FormData`.
 * @property {Record<string, string>} [headers]
 * @property {AbortSignal} [signal]
 * @property {string} [conversationId] Where the message or call in the path is, if not in the conversation on show.
 * @property {boolean} [keepalive]
 * @property {(url: URL, init: RequestInit) => Promise<Response>} [send] Stands in for `fetch`.
 */

/**
 * Intents that are not said to reject never do: they set `error`, or a message's `error`.
 * @typedef {object} Intents
 * @property {(listener: (change: Change) => void) => () => void} subscribe Returns the way to unsubscribe.
 * @property {() => Promise<void>} start Name the viewer and bring back their chat. Harmless to repeat.
 * @property {(open: boolean) => void} setOpen
 * @property {(text: string) => void} setDraft
 * @property {(files: File[]) => void} setFiles
 * @property {(error: ChatError | null) => void} report Show a feature's failure as the notice, or clear the notice.
 * @property {(text: string, files?: File[], options?: SendOptions) => Promise<boolean>} send Adds the message and an
 *   empty answer. Text and files that were in the box leave it. Resolves true once the server has taken the message,
 *   even if the visitor has gone to another conversation. On false they are back in the box, and `error` says why.
 * @property {(key?: string) => Promise<boolean>} retry Asks again what the answer with this key, or the last, replied
 *   to.
 * @property {() => Promise<unknown>} stop
 * @property {() => void} newChat A running answer goes on at AGO, and is found in the history.
 * @property {(id: string) => Promise<void>} openConversation
 * @property {(page?: number, pageSize?: number) => Promise<ConversationPage>} listConversations Pages count from 1.
 *   Rejects with a `ChatError`, as do the next three.
 * @property {(callId: string, values: object) => Promise<unknown>} submitForm The call becomes `done`, for good.
 * @property {(callId: string, approved: boolean) => Promise<void>} decide Answers a confirmation or an approval.
 * @property {(messageId: string, rating: Rating, details?: FeedbackDetails, conversationId?: string) =>
 *   Promise<void>} feedback
 * @property {(callId: string, status: CallStatus) => void} settle Records for good how a call ended, and sends nothing.
 * @property {(key: string) => any} recall What `remember` last kept for this viewer, if anything.
 * @property {(key: string, value: unknown) => void} remember Keeps JSON in this tab, through page loads and an ended
 *   session, until another viewer comes. Null drops it. A form's draft is kept under its call's id.
 * @property {(call: ToolCall) => Node | undefined} render The page's own view of a call, if it has one.
 */

/**
 * What a feature that loads on demand needs besides state and intents. Each promise waits for the viewer, and rejects
 * with a `ChatError`. Paths are relative to the mount, as in `api/sdk/v1/tickets`.
 * @typedef {object} Seams
 * @property {(path: string, options?: RequestOptions) => Promise<any>} json
 * @property {() => Promise<any>} config The reply of `/config` in the widget's language. It is fetched once for each
 *   viewer and language, and again after a failure.
 * @property {AbortSignal} signal Aborted when the conversation on show is left.
 * @property {Page} page
 */

/** @typedef {Readonly<State & Derived> & Intents & Seams} Chat */

/**
 * A page's own view of a tool call, called again for each update. Nothing returned means the built-in view.
 * @typedef {(call: ToolCall, actions: RendererActions) => Node | null | undefined} Renderer
 */

/**
 * @typedef {object} RendererActions
 * @property {(values: object) => Promise<unknown>} submit
 * @property {() => Promise<void>} confirm
 * @property {() => Promise<void>} reject
 * @property {(button: import("../features/cards/types.js").CardButton) =>
 *   Promise<import("../features/cards/types.js").PressOutcome | undefined>} press Runs a button of `call.cards`.
 */

/**
 * @typedef {object} Config
 * @property {() => HeadersInit | undefined | Promise<HeadersInit | undefined>} [getHeaders] Headers for `identify`.
 * @property {string} [agent] Another agent starts another conversation.
 * @property {string} [defaultAgentId] The vendor's name for `agent`.
 * @property {Record<string, unknown>} [metadata] Sent with each message.
 * @property {"pause" | "placeholder"} [clientFunctionsMode]
 * @property {(invocation: Invocation) => boolean} [approvalPolicy] Whether to ask the visitor before a call.
 * @property {number} [maxFunctionResultBytes]
 * @property {number} [maxActivityEntries]
 * @property {import("../features/nudges/types.js").ProactiveOptions} [proactive]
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
 * A call reads `failed` if its handler throws, or if its result has `success`, `ok` or `submitted` false in the way
 * that `statusOfOutcome` in `core/model/messages.js` describes.
 * @typedef {object} FunctionDefinition
 * @property {string} name
 * @property {string} description
 * @property {{ type: string, properties: Record<string, any>, required?: string[] }} parameters
 * @property {FunctionHandler} handler
 * @property {number} [maxResultBytes] A larger result becomes a short preview.
 * @property {boolean} [requiresApproval] Ask the visitor first.
 */

/** @typedef {{ name?: string, description?: string, data?: Record<string, unknown>, stable?: boolean }} ContextEntry */
/** @typedef {() => ContextEntry | null | undefined} ContextProvider */

/**
 * What the page API hears of answers and conversations, to make its events from.
 * @typedef {object} Announcer
 * @property {(before: Message, answer: Message, frame: any) => void} changed The frame is empty for news from history.
 * @property {(answer: Message) => void} ended
 * @property {(conversation: import("./model/history.js").Conversation) => void} loaded
 */

/**
 * What the page around the chat provides. A feature adds its context entries and its events here.
 * @typedef {object} Page
 * @property {Config} config
 * @property {Options} options
 * @property {string} agent
 * @property {Map<string, FunctionDefinition>} functions
 * @property {number} changedAt When a function was last registered.
 * @property {Map<string, ContextProvider>} context Read for each send and continue, by `core/page/offer.js`.
 * @property {Set<(entries: Record<string, ContextEntry>) => Record<string, ContextEntry>>} contextFilters Each is given
 *   the entries of a send or a continue as it leaves, and returns those to send.
 * @property {{ definition: FunctionDefinition, context: ContextProvider }} [routed] From the `routes` option.
 * @property {import("../features/nudges/controller.js").Controller | null} [proactive] Null once it is destroyed.
 * @property {(turn: { conversationId: string, messageId: string }) => unknown} [resumeGate]
 * @property {(call: ToolCall, press?: RendererActions["press"]) => Node | undefined} [render]
 * @property {import("../features/activity/ledger.js").Ledger} [ledger] Set once something records activity.
 * @property {(bubble: Element, message: Message, text: string, complete: boolean) => boolean} [drawText] Returns
 *   whether the page has filled the bubble itself.
 * @property {Map<string, (approved: boolean) => void>} approvals Settles the calls that wait for consent.
 * @property {Announcer} [announcer] Set once the page has imported its API.
 * @property {Map<string, Set<(data: any) => void>>} handlers The listeners to the page API's events.
 * @property {(event: string, data: unknown) => void} emit
 */

export {};
