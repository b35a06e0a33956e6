// Generated from ago-asgi's sources. To update it, run: ago-asgi types

declare module "*/ago/client.js" {
    export * from "ago-asgi/client/index.js";
}

declare module "*/ago/helpers.js" {
    export * from "ago-asgi/features/helpers/index.js";
}

declare module "ago-asgi/client/index.js" {
    /** The page API, served as `<mount>/client.js`. It shares one chat with the panel, and works without it. */
    import { AgoClient } from "ago-asgi/client/ago.js";
    export { createFormCollector, loadFormCollector } from "ago-asgi/client/forms.js";
    export { createMessageStream } from "ago-asgi/client/message-stream.js";
    export const ago: AgoClient;
}

declare module "ago-asgi/features/helpers/index.js" {
    /**
     * Ready-made browser functions, served as `<mount>/helpers.js`. None is on until the page registers it.
     * The agent chooses their arguments, and what it has read can steer it, so each checks what it is given.
     */
    import type { FunctionDefinition, FunctionHandler } from "ago-asgi/client/types.js";
    /**
     * The same function with the page's own handler.
     * @param {FunctionDefinition} definition
     * @param {FunctionHandler} handler
     */
    export const withHandler: (definition: FunctionDefinition, handler: FunctionHandler) => {
        name: string;
        description: string;
        parameters: {
            type: string;
            properties: Record<string, any>;
            required?: string[];
        };
        maxResultBytes?: number;
        requiresApproval?: boolean;
        handler: FunctionHandler;
    };
    export const showToast: FunctionDefinition;
    export const showNotification: FunctionDefinition;
    export const openUrl: FunctionDefinition;
    export const copyToClipboard: FunctionDefinition;
    export const setTheme: FunctionDefinition;
    export const showConfirmDialog: FunctionDefinition;
    export const getUserLocation: FunctionDefinition;
    export const scrollToElement: FunctionDefinition;
    export const setLocalStorage: FunctionDefinition;
    export const getLocalStorage: FunctionDefinition;
    export const highlightElement: FunctionDefinition;
    export const submitForm: FunctionDefinition;
    export const trackEvent: FunctionDefinition;
}

declare module "ago-asgi/client/ago.js" {
    /** The chat as the page's own code sees it, under the names of the vendor's `AgoClient`. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    import type { Control, PageStateOptions } from "ago-asgi/client/page-state.js";
    import type { Config, ContextEntry, ContextProvider, FeedbackDetails } from "ago-asgi/client/types.js";
    import type { FunctionDefinition, FunctionHandler, Renderer, Route, SendOptions } from "ago-asgi/client/types.js";
    export type Handler = ((data: any) => void) & {
        original?: (data: any) => void;
    };
    export class AgoClient {
        #private;
        /** @param {ChatState} chat */
        constructor(chat: ChatState);
        /**
         * Resolves when the whole turn is over, pauses included.
         * @param {string} content
         * @param {SendOptions} [options]
         */
        sendMessage(content: string, options?: SendOptions): Promise<{
            parts: ({
                type: "text";
                text: string;
            } | {
                type: "tool";
                call: import("ago-asgi/client/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/client/types.js").ToolCall[];
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/client/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/client/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/client/types.js").ChatError;
            event?: string;
            hidden?: boolean;
        }>;
        stop(): Promise<{
            status: any;
            messageStatus: any;
        } | null>;
        /** @param {string} messageId */
        stopMessage(messageId: string): Promise<{
            status: any;
            messageStatus: any;
        } | null>;
        isGenerating(): boolean;
        /**
         * A paused turn continues by itself, so this only waits for it.
         * @param {string} messageId
         */
        continueMessage(messageId: string): Promise<{
            parts: ({
                type: "text";
                text: string;
            } | {
                type: "tool";
                call: import("ago-asgi/client/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/client/types.js").ToolCall[];
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/client/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/client/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/client/types.js").ChatError;
            event?: string;
            hidden?: boolean;
        }>;
        /**
         * Opens the conversation, which runs the functions that it is waiting for.
         * @param {{ id: string }} conversation
         */
        resumePendingClientFunctions({ id }: {
            id: string;
        }): Promise<{
            parts: ({
                type: "text";
                text: string;
            } | {
                type: "tool";
                call: import("ago-asgi/client/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/client/types.js").ToolCall[];
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/client/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/client/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/client/types.js").ChatError;
            event?: string;
            hidden?: boolean;
        } | null>;
        /** @param {(turn: { conversationId: string, messageId: string }) => unknown} gate */
        registerResumeGate(gate: (turn: {
            conversationId: string;
            messageId: string;
        }) => unknown): () => void;
        /** The one that the panel shows and `sendMessage` adds to. */
        getCurrentConversation(): Promise<{
            id: string;
            title: string;
            handoff: import("ago-asgi/client/types.js").Handoff | null;
            messages: {
                parts: ({
                    type: "text";
                    text: string;
                } | {
                    type: "tool";
                    call: import("ago-asgi/client/types.js").ToolCall;
                })[];
                content: string;
                toolCalls: import("ago-asgi/client/types.js").ToolCall[];
                id: string;
                conversationId: string;
                role: "user" | "assistant" | "staff" | "system";
                status: string;
                sources: import("ago-asgi/client/types.js").Source[];
                followUpReplies: string[];
                attachments: import("ago-asgi/client/types.js").Attachment[];
                createdAt: Date;
                agent?: {
                    id: string;
                    name: string;
                    displayName?: string;
                };
                error?: import("ago-asgi/client/types.js").ChatError;
                event?: string;
                hidden?: boolean;
            }[];
        }>;
        /** @param {{ page?: number, pageSize?: number }} [options] */
        getConversations({ page, pageSize }?: {
            page?: number;
            pageSize?: number;
        }): Promise<{
            data: {
                id: any;
                title: any;
                lastMessageDate: Date;
            }[];
            hasMore: boolean;
            total: any;
        }>;
        /** @param {string} conversationId */
        getConversation(conversationId: string): Promise<{
            id: string;
            title: any;
            lastMessageDate: Date;
            messages: {
                parts: ({
                    type: "text";
                    text: string;
                } | {
                    type: "tool";
                    call: import("ago-asgi/client/types.js").ToolCall;
                })[];
                content: string;
                toolCalls: import("ago-asgi/client/types.js").ToolCall[];
                id: string;
                conversationId: string;
                role: "user" | "assistant" | "staff" | "system";
                status: string;
                sources: import("ago-asgi/client/types.js").Source[];
                followUpReplies: string[];
                attachments: import("ago-asgi/client/types.js").Attachment[];
                createdAt: Date;
                agent?: {
                    id: string;
                    name: string;
                    displayName?: string;
                };
                error?: import("ago-asgi/client/types.js").ChatError;
                event?: string;
                hidden?: boolean;
            }[];
        }>;
        /** @param {string} conversationId */
        getMessages(conversationId: string): Promise<{
            parts: ({
                type: "text";
                text: string;
            } | {
                type: "tool";
                call: import("ago-asgi/client/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/client/types.js").ToolCall[];
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/client/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/client/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/client/types.js").ChatError;
            event?: string;
            hidden?: boolean;
        }[]>;
        /** @param {string} toolCallId @param {object} formData */
        submitToolCallForm(toolCallId: string, formData: object): Promise<any>;
        /** @param {string} toolCallId */
        confirmToolCall(toolCallId: string): Promise<void>;
        /** @param {string} toolCallId */
        rejectToolCall(toolCallId: string): Promise<void>;
        /** @param {string} invocationId */
        approveFunction(invocationId: string): Promise<void>;
        /** @param {string} invocationId */
        rejectFunction(invocationId: string): Promise<void>;
        /** @param {string} name */
        getFormCollector(name: string): Promise<any>;
        /** @param {string} name @param {object} values */
        submitFormCollector(name: string, values: object): Promise<any>;
        /** @param {string} messageId @param {"positive" | "negative"} rating @param {FeedbackDetails} [details] */
        submitFeedback(messageId: string, rating: "positive" | "negative", details?: FeedbackDetails): Promise<void>;
        /**
         * Rates the conversation's last answer, and returns that answer's id.
         * @param {string} conversationId @param {"positive" | "negative"} rating
         * @param {FeedbackDetails & { lastMessageId?: string }} [details]
         */
        submitConversationFeedback(conversationId: string, rating: "positive" | "negative", details?: FeedbackDetails & {
            lastMessageId?: string;
        }): Promise<string>;
        /**
         * @param {FunctionDefinition | string} nameOrDefinition
         * @param {FunctionHandler} [handler]
         * @param {Omit<FunctionDefinition, "name" | "handler">} [schema]
         */
        registerFunction(nameOrDefinition: FunctionDefinition | string, handler?: FunctionHandler, schema?: Omit<FunctionDefinition, "name" | "handler">): void;
        /** @param {FunctionDefinition | FunctionDefinition[]} definitions */
        register(definitions: FunctionDefinition | FunctionDefinition[]): void;
        /** @param {string} name */
        unregisterFunction(name: string): boolean;
        getRegisteredFunctions(): {
            name: string;
            description: string;
            parameters: {
                type: string;
                properties: Record<string, any>;
                required?: string[];
            };
        }[];
        /**
         * Runs a function here and now, and tells AGO nothing.
         * @param {string} name
         * @param {Record<string, unknown>} [values]
         */
        executeClientFunction(name: string, values?: Record<string, unknown>): Promise<unknown>;
        /** @param {(path: string) => unknown} navigate @param {Route[]} routes */
        registerNavigationFunction(navigate: (path: string) => unknown, routes: Route[]): void;
        unregisterNavigationFunction(): void;
        /** @param {Control[]} controls @param {PageStateOptions} [options] */
        registerPageStateFunction(controls: Control[], options?: PageStateOptions): void;
        unregisterPageStateFunction(name?: string): void;
        /** @param {string} key @param {ContextEntry} entry */
        setContext(key: string, entry: ContextEntry): void;
        /** @param {string} key */
        removeContext(key: string): boolean;
        /** @param {string} key @param {ContextProvider} provider */
        addDynamicContext(key: string, provider: ContextProvider): void;
        /** @param {string} key */
        removeDynamicContext(key: string): boolean;
        enableAutoPageContext(): void;
        getContextSnapshot(): {
            entries: Record<string, ContextEntry>;
        } | null;
        notifyContextChanged(): void;
        /** @param {string} event @param {Handler} handler */
        on(event: string, handler: Handler): void;
        /** @param {string} event @param {Handler} handler */
        off(event: string, handler: Handler): void;
        /** @param {string} event @param {Handler} handler */
        once(event: string, handler: Handler): void;
        /** @param {string} event @param {{ timeout?: number }} [options] @returns {Promise<any>} */
        waitFor(event: string, { timeout }?: {
            timeout?: number;
        }): Promise<any>;
        open(): void;
        close(): void;
        /**
         * Empties the chat and asks again who is here.
         * @param {{ forgetGuest?: boolean }} [options]
         */
        reset({ forgetGuest }?: {
            forgetGuest?: boolean;
        }): Promise<void>;
        /**
         * Returns the way to unregister.
         * @param {string | { type?: string, tool?: string }} target
         * @param {Renderer} renderer
         */
        registerRenderer(target: string | {
            type?: string;
            tool?: string;
        }, renderer: Renderer): () => void;
        /**
         * A key that is left out, or undefined, keeps its value.
         * @param {Config} config
         */
        updateConfig(config: Config): void;
    }
}

declare module "ago-asgi/client/forms.js" {
    /** Named conversational forms: the agent fills one in as the visitor talks, and the page decides where it goes. */
    import type { AgoClient } from "ago-asgi/client/ago.js";
    import type { FunctionDefinition, ToolCall } from "ago-asgi/client/types.js";
    export type Values = Record<string, any>;
    export type Schema = {
        properties: Record<string, any>;
        required?: string[];
    };
    export type State = {
        values: Values;
        submitted: boolean;
        submitResult?: unknown;
    };
    export type Submission = {
        ok: boolean;
        missing?: string[];
        result?: unknown;
        error?: string;
    };
    export type FormOptions = {
        name: string;
        description: string;
        schema: Schema;
        submit?: string | false | null | {
            via: string;
            url?: string;
            handler?: (values: Values) => unknown;
        };
        initialValues?: Values;
        autoSubmit?: boolean;
    };
    /** @param {FormOptions} options */
    export function createFormCollector({ name, description, schema, submit: destination, initialValues, autoSubmit, }: FormOptions): {
        name: string;
        store: {
            get: () => State;
            /** @param {State} next */
            set(next: State): void;
            /** @param {(state: State) => void} listener */
            subscribe(listener: (state: State) => void): () => undefined;
        };
        functions: FunctionDefinition[];
        hydrate: (calls: readonly ToolCall[]) => void;
        submit: () => Promise<Submission>;
        getStatus: () => {
            missing: string[];
            complete: boolean;
        };
        getValues: () => Values;
        setValues: (/** @type {Values} */ patch: Values) => undefined;
        reset(): void;
        /**
         * Offers the form to the agent, and returns the way to take it back.
         * @param {AgoClient} ago
         */
        install(ago: AgoClient): () => void;
    };
    /**
     * A form that is defined at AGO. What `options` gives wins.
     * @param {AgoClient} client
     * @param {Partial<FormOptions> & { name: string }} options
     */
    export function loadFormCollector(client: AgoClient, options: Partial<FormOptions> & {
        name: string;
    }): Promise<{
        name: string;
        store: {
            get: () => State;
            /** @param {State} next */
            set(next: State): void;
            /** @param {(state: State) => void} listener */
            subscribe(listener: (state: State) => void): () => undefined;
        };
        functions: FunctionDefinition[];
        hydrate: (calls: readonly ToolCall[]) => void;
        submit: () => Promise<Submission>;
        getStatus: () => {
            missing: string[];
            complete: boolean;
        };
        getValues: () => Values;
        setValues: (/** @type {Values} */ patch: Values) => undefined;
        reset(): void;
        /**
         * Offers the form to the agent, and returns the way to take it back.
         * @param {AgoClient} ago
         */
        install(ago: AgoClient): () => void;
    }>;
}

declare module "ago-asgi/client/message-stream.js" {
    /** One reply, as an async iterator. */
    import type { AgoClient } from "ago-asgi/client/ago.js";
    import type { SendOptions } from "ago-asgi/client/types.js";
    /**
     * Sends a message and yields what follows, ending with one `complete` or one `error`.
     * Leaving the loop early stops listening, not the answer.
     * @param {AgoClient} client @param {string} content @param {SendOptions} [options]
     * @returns {AsyncGenerator<{ type: string, data: any }>}
     */
    export function createMessageStream(client: AgoClient, content: string, options?: SendOptions): AsyncGenerator<{
        type: string;
        data: any;
    }>;
}

declare module "ago-asgi/client/types.js" {
    /**
     * What the loader and the panel may rely on. Types only: no browser fetches this file.
     *
     * The panel does `import { chat } from "ago-asgi/client/chat.js"`. There is one `Chat` per page, however often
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
    export type Stored = {
        viewer?: string;
        /**
         * The agent that the conversation was started with.
         */
        agent?: string;
        conversationId?: string;
        /**
         * The running answer's id, or true until it has one.
         */
        turn?: string | boolean;
        /**
         * The visitor's message, until its answer has an id.
         */
        sent?: string;
        /**
         * The page that wrote this has let go, so the turn is the next page's. A copy lacks it.
         */
        left?: boolean;
        draft?: string;
        open?: boolean;
    };
    export type Options = {
        /**
         * Another agent starts another conversation.
         */
        agent?: string;
        placement?: string;
        routes?: Route[];
        pageContext?: boolean;
        metadata?: Record<string, unknown>;
    };
    export type Route = {
        name: string;
        path: string;
        description?: string;
    };
    export type ChatError = Error & {
        code: string;
        statusCode?: number;
        retryAfter?: number;
    };
    export type ToolCall = {
        id: string;
        /**
         * `status_message`, `progress_indicator`, `reasoning`, `form`, `confirmation_input`,
         * `client_function`, `mcp_ui_resource`, or one unknown today.
         */
        type: string;
        /**
         * `running`, `done`, `failed`, `waiting_input`, `confirmed`, `rejected`, `expired`,
         * `canceled`, or one unknown today. A `client_function` that needs the visitor's consent is `waiting_approval`.
         */
        status: string;
        toolName: string;
        toolDisplayName?: string;
        message?: string;
        formSchema?: any;
        data?: any;
        functionName?: string;
        arguments?: Record<string, any>;
    };
    export type TextPart = {
        type: "text";
        text: string;
    };
    export type ToolPart = {
        type: "tool";
        call: ToolCall;
    };
    export type Part = TextPart | ToolPart;
    export type Source = {
        id: string;
        title: string;
        url?: string;
    };
    export type Attachment = {
        id: string;
        name: string;
        contentType?: string;
        fileSize?: number;
        /**
         * Unchecked, and absent for a file that was just sent.
         */
        url?: string;
        isSafeImage: boolean;
    };
    export type Message = {
        /**
         * Empty until AGO names it, and for a message that the visitor just sent.
         */
        id: string;
        conversationId: string;
        role: "user" | "assistant" | "staff" | "system";
        /**
         * An answer is `IN_PROGRESS` or `WAITING_CLIENT`, then `DONE`, `CANCELED` or `ERROR`.
         * Follow-ups and sources may still come after `DONE`.
         */
        status: string;
        /**
         * Only ever added at the end, but for a `parts` change.
         */
        parts: Part[];
        sources: Source[];
        followUpReplies: string[];
        attachments: Attachment[];
        createdAt: Date;
        agent?: {
            id: string;
            name: string;
            displayName?: string;
        };
        /**
         * Why the status is `ERROR`. The parts so far stay.
         */
        error?: ChatError;
        /**
         * What a `system` message, which has no parts, reports: `handoff_requested`,
         * `handoff_accepted`, `handoff_transferred` or `handoff_ended`.
         */
        event?: string;
        /**
         * Never true in `Chat.messages`.
         */
        hidden?: boolean;
    };
    export type Change = {
        type: "state" | "reset" | "depart";
    } | {
        type: "message" | "remove" | "parts";
        message: Message;
    } | {
        type: "part";
        message: Message;
        part: Part;
    } | {
        type: "text";
        message: Message;
        part: TextPart;
        text: string;
    };
    export type ConversationSummary = {
        id: string;
        title: string;
        lastMessageDate: Date;
    };
    export type ConversationPage = {
        data: ConversationSummary[];
        hasMore: boolean;
        total: number;
    };
    export type Handoff = {
        state: "waiting" | "human";
        agentName?: string;
    };
    export type FeedbackDetails = {
        reasons?: string[];
        comment?: string;
    };
    export type Renderer = (call: ToolCall, actions: RendererActions) => Node | null | undefined;
    export type RendererActions = {
        submit: (values: object) => Promise<unknown>;
        confirm: () => Promise<void>;
        reject: () => Promise<void>;
    };
    export type Chat = {
        /**
         * `loading` until the viewer is named and the conversation
         * is back, and while a picked one is read. `unavailable` when that failed: `error` says why,
         * and `start` or `send` tries again.
         */
        phase: "loading" | "ready" | "unavailable";
        messages: Message[];
        /**
         * Empty in a new chat.
         */
        conversationId: string;
        title: string;
        /**
         * The client sets it too: restored, emptied by a send, given back by a refused one.
         */
        draft: string;
        open: boolean;
        /**
         * From a send until its turn is over, pauses included. Show stop in place of send.
         */
        busy: boolean;
        /**
         * False while a running answer is being reattached.
         */
        connected: boolean;
        /**
         * From 0 to 1 while files go up.
         */
        uploaded: number | null;
        /**
         * The server's limit for one message's files together.
         */
        uploadBytes: number | null;
        signedIn: boolean;
        /**
         * Set while a person has, or is about to take, the conversation.
         */
        handoff: Handoff | null;
        /**
         * A failure that belongs to no message. The next action clears it.
         */
        error: ChatError | null;
        /**
         * Returns the way to unsubscribe.
         */
        subscribe: (listener: (change: Change) => void) => () => void;
        /**
         * Name the viewer and bring back their chat. Harmless to repeat.
         */
        start: () => Promise<void>;
        setOpen: (open: boolean) => void;
        /**
         * Sends no change.
         */
        setDraft: (text: string) => void;
        /**
         * Adds the visitor's message and an empty
         * answer, and empties the draft if it was this text. Resolves true once the server has taken the message. On
         * false both are removed, the text is back in the draft and `error` says why: keep the files.
         */
        send: (text: string, files?: File[]) => Promise<boolean>;
        /**
         * Sends the visitor's last message again, with its files.
         */
        retry: () => Promise<boolean>;
        stop: () => Promise<unknown>;
        /**
         * A running answer goes on at AGO, and is found in the history.
         */
        newChat: () => void;
        openConversation: (id: string) => Promise<void>;
        /**
         *   Pages count from 1. Rejects with a `ChatError`, as do the next three.
         */
        listConversations: (page?: number, pageSize?: number) => Promise<ConversationPage>;
        /**
         * The call becomes `done`.
         */
        submitForm: (callId: string, values: object) => Promise<unknown>;
        /**
         * For a `confirmation_input` that is
         * `waiting_input`, and a `client_function` that is `waiting_approval`.
         */
        decide: (callId: string, approved: boolean) => Promise<void>;
        feedback: (messageId: string, rating: "positive" | "negative", details?: FeedbackDetails) => Promise<void>;
        /**
         * The page's own view of a call, if it has one.
         */
        render: (call: ToolCall) => Node | undefined;
    };
    export type SendOptions = {
        conversationId?: string;
        agentId?: string;
        files?: File[];
        hidden?: boolean;
        clientFunctionsMode?: "pause" | "placeholder";
    };
    export type Config = {
        getHeaders?: () => HeadersInit | undefined | Promise<HeadersInit | undefined>;
        agent?: string;
        defaultAgentId?: string;
        metadata?: Record<string, unknown>;
        clientFunctionsMode?: "pause" | "placeholder";
        approvalPolicy?: (invocation: Invocation) => boolean;
        maxFunctionResultBytes?: number;
    };
    export type Invocation = {
        invocationId: string;
        functionName: string;
        arguments: Record<string, any>;
        conversationId: string;
    };
    export type FunctionHandler = (values: Record<string, any>, call: {
        leave(go: () => unknown): void;
    }) => unknown;
    export type FunctionDefinition = {
        name: string;
        description: string;
        parameters: {
            type: string;
            properties: Record<string, any>;
            required?: string[];
        };
        handler: FunctionHandler;
        maxResultBytes?: number;
        requiresApproval?: boolean;
    };
    export type ContextEntry = {
        name?: string;
        description?: string;
        data?: Record<string, unknown>;
        stable?: boolean;
    };
    export type ContextProvider = () => ContextEntry | null | undefined;
    export type Page = {
        config: Config;
        options: Options;
        agent: string;
        functions: Map<string, FunctionDefinition>;
        /**
         * When a function was last registered.
         */
        changedAt: number;
        context: Map<string, ContextProvider>;
        /**
         * From the `routes` option.
         */
        routed?: {
            definition: FunctionDefinition;
            context: ContextProvider;
        };
        /**
         * The last answer that this page offered its functions to.
         */
        offeredTo?: Message;
        resumeGate?: (turn: {
            conversationId: string;
            messageId: string;
        }) => unknown;
        renderers?: Map<string, Renderer>;
        render?: (call: ToolCall) => Node | undefined;
        handlers: Map<string, Set<(data: any) => void>>;
        emit: (event: string, data: unknown) => void;
    };
    export type Calls = {
        taken: Map<string, Promise<void>>;
        /**
         * How many have yet to hand in their result.
         */
        owed: number;
        refusedContinues: number;
        /**
         * Leaves the page, once AGO has every result.
         */
        departure?: () => unknown;
        departing?: Promise<void>;
    };
    export type LazyModules = {
        calls: typeof import("ago-asgi/client/calls.js");
        decisions: typeof import("ago-asgi/client/decisions.js");
        history: typeof import("ago-asgi/client/history.js");
        live: typeof import("ago-asgi/client/live.js");
        navigation: typeof import("ago-asgi/client/navigation.js");
        offer: typeof import("ago-asgi/client/offer.js");
        recovery: typeof import("ago-asgi/client/recovery.js");
        upload: typeof import("ago-asgi/client/upload.js");
    };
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
     * @property {typeof import("ago-asgi/client/calls.js")} calls
     * @property {typeof import("ago-asgi/client/decisions.js")} decisions
     * @property {typeof import("ago-asgi/client/history.js")} history
     * @property {typeof import("ago-asgi/client/live.js")} live
     * @property {typeof import("ago-asgi/client/navigation.js")} navigation
     * @property {typeof import("ago-asgi/client/offer.js")} offer
     * @property {typeof import("ago-asgi/client/recovery.js")} recovery
     * @property {typeof import("ago-asgi/client/upload.js")} upload
     */
    export {};
}

declare module "ago-asgi/client/chat.js" {
    /** The page's one chat: its state, and all that the panel and the page can do with it. `types.js` has the contract. */
    import { Api } from "ago-asgi/client/http.js";
    import { Turn } from "ago-asgi/client/turn.js";
    import { Viewer } from "ago-asgi/client/viewer.js";
    import type { Change, Chat, ChatError, FeedbackDetails } from "ago-asgi/client/types.js";
    import type { Handoff, Message, Page, SendOptions, ToolCall, ToolPart } from "ago-asgi/client/types.js";
    /** @import { Change, Chat, ChatError, FeedbackDetails } from "ago-asgi/client/types.js" */
    /** @import { Handoff, Message, Page, SendOptions, ToolCall, ToolPart } from "ago-asgi/client/types.js" */
    /**
     * Runs someone else's callback, whose failure must not break the chat.
     * @template T
     * @param {() => T} callback
     */
    export function guarded<T>(callback: () => T): T | undefined;
    /** @implements {Chat} */
    export class ChatState implements Chat {
        #private;
        /** @type {Chat["phase"]} */
        phase: Chat["phase"];
        /** @type {Message[]} */
        messages: Message[];
        conversationId: string;
        title: string;
        draft: string;
        open: boolean;
        busy: boolean;
        connected: boolean;
        /** @type {number | null} */
        uploaded: number | null;
        /** @type {number | null} */
        uploadBytes: number | null;
        signedIn: boolean;
        /** @type {Handoff | null} */
        handoff: Handoff | null;
        /** @type {ChatError | null} */
        error: ChatError | null;
        page: Page;
        /** @type {Api} */
        api: Api;
        /** @type {Viewer} */
        viewer: Viewer;
        /** The agent that this conversation belongs to. */
        agent: string;
        /** @type {Turn | undefined} */
        turn: Turn | undefined;
        /** Settles the browser function calls that wait for consent. @type {Map<string, (approved: boolean) => void>} */
        approvals: Map<string, (approved: boolean) => void>;
        /** Aborted when the visitor leaves this conversation. */
        get signal(): AbortSignal;
        /** @param {(change: Change) => void} listener */
        subscribe(listener: (change: Change) => void): () => undefined;
        /** @param {Change} change */
        notify(change: Change): void;
        /** @param {Partial<ChatState>} fields @param {"state" | "reset"} [type] */
        set(fields: Partial<ChatState>, type?: "state" | "reset"): void;
        /**
         * Leaves the conversation for an empty one, or for what `fields` holds.
         * @param {Partial<ChatState>} [fields]
         */
        show(fields?: Partial<ChatState>): void;
        /** @param {Message} message */
        add(message: Message): void;
        /** @param {Message} message */
        remove(message: Message): void;
        /** @param {Message} message @param {ToolPart} part @param {ToolCall} call */
        updateCall(message: Message, part: ToolPart, call: ToolCall): void;
        /** @param {boolean} connected */
        setConnected(connected: boolean): void;
        /** @param {any} wire */
        setHandoff(wire: any): void;
        start(): Promise<void>;
        /** @param {boolean} open */
        setOpen(open: boolean): void;
        /** @param {string} draft */
        setDraft(draft: string): void;
        newChat(): void;
        /** @param {string} id */
        openConversation(id: string): Promise<void>;
        /** @param {string} id @param {boolean} [own] */
        switchTo(id: string, own?: boolean): Promise<void>;
        /** @param {number} [page] @param {number} [pageSize] */
        listConversations(page?: number, pageSize?: number): Promise<{
            data: {
                id: any;
                title: any;
                lastMessageDate: Date;
            }[];
            hasMore: boolean;
            total: any;
        }>;
        /** @param {string} text @param {File[]} [files] */
        send(text: string, files?: File[]): Promise<boolean>;
        retry(): Promise<boolean>;
        /**
         * Resolves with the turn once the server has taken the message.
         * @param {string} text
         * @param {SendOptions} options
         */
        ask(text: string, options: SendOptions): Promise<Turn>;
        stop(): Promise<{
            status: any;
            messageStatus: any;
        } | null>;
        /** @param {string} callId @param {object} values */
        submitForm(callId: string, values: object): Promise<any>;
        /** @param {string} callId @param {boolean} approved */
        decide(callId: string, approved: boolean): Promise<void>;
        /** @param {string} messageId @param {"positive" | "negative"} rating @param {FeedbackDetails} [details] */
        feedback(messageId: string, rating: "positive" | "negative", details?: FeedbackDetails): Promise<void>;
        /** @param {ToolCall} call */
        render(call: ToolCall): Node | undefined;
    }
    export const chat: ChatState;
}

declare module "ago-asgi/client/page-state.js" {
    /** Lets the agent set a page's filters and the like, and read what the page then shows. */
    import type { ContextProvider, FunctionDefinition, Page } from "ago-asgi/client/types.js";
    export type Schema = {
        type: string;
        enum?: unknown[];
        items?: Schema;
    };
    export type Control = {
        name: string;
        description: string;
        schema: Schema;
        /**
         * An empty string clears it.
         */
        clearable?: boolean;
        get?: () => unknown;
        /**
         * May return `{ result: "rejected", reason }` or `{ result: "unchanged" }`.
         */
        set: (value: any) => any;
    };
    export type PageStateOptions = {
        functionName?: string;
        requiresApproval?: boolean;
        data?: {
            description: string;
            get: () => unknown;
            isLoading?: () => boolean;
            maxResultBytes?: number;
        };
        settleTimeoutMs?: number;
    };
    /**
     * The read-only function that goes with a data source: `readPageData`, or `readSortListData` for `sortList`.
     * @param {string} name
     */
    export function companionOf(name: string): string;
    /**
     * @param {Page} page @param {string} name @param {Control[]} controls @param {PageStateOptions} options
     * @returns {{ definitions: FunctionDefinition[], context: ContextProvider }}
     */
    export function pageState(page: Page, name: string, controls: Control[], { data: source, requiresApproval, settleTimeoutMs }: PageStateOptions): {
        definitions: FunctionDefinition[];
        context: ContextProvider;
    };
}

declare module "ago-asgi/client/calls.js" {
    /** Runs the browser functions that the agent calls, hands in their results, and continues the paused turn. */
    import type { Turn } from "ago-asgi/client/turn.js";
    import type { Page } from "ago-asgi/client/types.js";
    /** @import { Turn } from "ago-asgi/client/turn.js" */
    /** @import { Page, ToolPart } from "ago-asgi/client/types.js" */
    export const MAX_RESULT_BYTES = 50000;
    /** Browsers refuse a larger request that is to outlive its page. */
    export const KEEPALIVE_BYTES = 30000;
    /** @param {unknown} value */
    export const byteSize: (value: unknown) => number;
    /** @param {() => unknown} condition @param {number} limit In milliseconds. */
    export function until(condition: () => unknown, limit: number): Promise<void>;
    /**
     * A result that is too large becomes a preview that fits.
     * @param {unknown} result
     * @param {number} maxBytes
     */
    export function capped(result: unknown, maxBytes: number): unknown;
    /**
     * @param {Page} page
     * @param {string} name
     * @param {Record<string, any>} values
     * @param {(go: () => unknown) => void} leave
     */
    export function execute(page: Page, name: string, values: Record<string, any>, leave: (go: () => unknown) => void): Promise<unknown>;
    /**
     * How a call went. AGO marks it `done`, whatever its result says.
     * @param {{ result?: any, error?: string }} outcome
     */
    export function statusOf({ result, error }: {
        result?: any;
        error?: string;
    }): "done" | "failed" | "rejected";
    /**
     * Runs a call once, if it is a browser function's and AGO still waits for it.
     * @param {Turn} turn
     * @param {string} id
     */
    export function takeOn(turn: Turn, id: string): void;
    /**
     * Opens the stream that follows a pause. It does not wait for `resume.ready`, which AGO may leave out.
     * Returns nothing when it is worth looking at the turn again first.
     * @param {Turn} turn
     */
    export function resume(turn: Turn): Promise<Response | undefined>;
}

declare module "ago-asgi/client/decisions.js" {
    /** Sends what the visitor decides: a form's values, a confirmation, a rating. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    /** @param {ChatState} chat @param {string} id @param {object} formData */
    export function submitForm(chat: ChatState, id: string, formData: object): Promise<any>;
    /** @param {ChatState} chat @param {string} id @param {boolean} approved */
    export function decide(chat: ChatState, id: string, approved: boolean): Promise<void>;
    /**
     * @param {ChatState} chat @param {string} messageId @param {"positive" | "negative"} rating
     * @param {import("ago-asgi/client/types.js").FeedbackDetails} [details]
     */
    export function feedback(chat: ChatState, messageId: string, rating: "positive" | "negative", { reasons, comment }?: import("ago-asgi/client/types.js").FeedbackDetails): Promise<void>;
}

declare module "ago-asgi/client/history.js" {
    /** AGO's history: the list of conversations, and one brought back. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    import type { Api } from "ago-asgi/client/http.js";
    import type { Message, Stored } from "ago-asgi/client/types.js";
    export type Session = {
        open_turns: {
            message_id: string;
            conversation_id: string;
        }[];
    };
    /** How often to look for an answer that AGO had not named yet. */
    export const SEARCHES = 3;
    /** @param {Message} message */
    export const isShown: (message: Message) => boolean;
    /** @param {Api} api @param {number} [page] @param {number} [pageSize] */
    export function list(api: Api, page?: number, pageSize?: number): Promise<{
        data: {
            id: any;
            title: any;
            lastMessageDate: Date;
        }[];
        hasMore: boolean;
        total: any;
    }>;
    /** @param {Api} api @param {string} id @param {AbortSignal} [signal] */
    export function read(api: Api, id: string, signal?: AbortSignal): Promise<{
        title: any;
        lastMessageDate: Date;
        id: string;
        messages: Message[];
        handoff: any;
    }>;
    /**
     * The vendor's `Conversation`.
     * @param {Awaited<ReturnType<typeof read>>} conversation
     */
    export const forPage: ({ id, title, lastMessageDate, messages }: Awaited<ReturnType<typeof read>>) => {
        id: string;
        title: any;
        lastMessageDate: Date;
        messages: {
            parts: ({
                type: "text";
                text: string;
            } | {
                type: "tool";
                call: import("ago-asgi/client/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/client/types.js").ToolCall[];
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/client/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/client/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/client/types.js").ChatError;
            event?: string;
            hidden?: boolean;
        }[];
    };
    /**
     * Goes to a conversation. Sends wait for it, and fail with it, so that none lands in the one that was on show.
     * @param {ChatState} chat @param {string} id
     * @param {boolean} [own] Whether to run the functions that it waits for.
     */
    export function pick(chat: ChatState, id: string, own?: boolean): Promise<void>;
    /**
     * Brings back what this browser was showing. Without a record, as where storage is blocked, that is a running answer.
     * @param {ChatState} chat @param {Stored | undefined} record @param {Session} session
     */
    export function restore(chat: ChatState, record: Stored | undefined, session: Session): Promise<void>;
    /**
     * Sends again a question that was read from history. Its files are not in the browser any more.
     * @param {ChatState} chat
     */
    export function askAgain(chat: ChatState): false | Promise<boolean>;
    /** @param {Api} api */
    export function justStarted(api: Api): Promise<any>;
}

declare module "ago-asgi/client/live.js" {
    /** While a person has the conversation, AGO's live stream says when to read the history again. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    /** @import { ChatState } from "ago-asgi/client/chat.js" */
    /** @import { AgoError } from "ago-asgi/client/http.js" */
    /**
     * Returns when the agent has the conversation back.
     * @param {ChatState} chat
     * @param {AbortSignal} signal
     */
    export function followStaff(chat: ChatState, signal: AbortSignal): Promise<void>;
}

declare module "ago-asgi/client/navigation.js" {
    /** The `navigateToPage` function, and the context that tells the agent which page the visitor is on. */
    import type { ContextProvider, FunctionDefinition, Route } from "ago-asgi/client/types.js";
    /**
     * @param {Route[]} routes
     * @param {(path: string) => unknown} [navigate]
     * @returns {{ definition: FunctionDefinition, context: ContextProvider }}
     */
    export function navigation(routes: Route[], navigate?: (path: string) => unknown): {
        definition: FunctionDefinition;
        context: ContextProvider;
    };
}

declare module "ago-asgi/client/offer.js" {
    /** What the page offers the agent: its functions and its context. */
    import type { ContextEntry, ContextProvider, Page } from "ago-asgi/client/types.js";
    /** @import { ContextEntry, ContextProvider, Page } from "ago-asgi/client/types.js" */
    /** @type {ContextProvider} */
    export const browserPage: ContextProvider;
    /** @param {Page} page */
    export function loadRoutes(page: Page): Promise<void>;
    /**
     * The page's own navigation function wins over the `routes` option's.
     * @param {Page} page
     */
    export const definitions: ({ functions, routed }: Page) => import("ago-asgi/client/types.js").FunctionDefinition[];
    /** @param {Page} page */
    export const schemas: (page: Page) => {
        name: string;
        description: string;
        parameters: {
            type: string;
            properties: Record<string, any>;
            required?: string[];
        };
    }[];
    /** @param {Page} page */
    export function contextSnapshot(page: Page): {
        entries: Record<string, ContextEntry>;
    } | null;
    /**
     * The fields that go with each continue.
     * @param {Page} page
     */
    export function forContinue(page: Page): Promise<{
        client_functions: {
            name: string;
            description: string;
            parameters: {
                type: string;
                properties: Record<string, any>;
                required?: string[];
            };
        }[] | undefined;
        client_context: {
            entries: Record<string, ContextEntry>;
        } | undefined;
    }>;
    /**
     * Placeholder mode is asked for by naming no mode.
     * @param {Page} page
     * @param {string} [mode]
     */
    export function forMessage(page: Page, mode?: string): Promise<{
        client_functions: {
            name: string;
            description: string;
            parameters: {
                type: string;
                properties: Record<string, any>;
                required?: string[];
            };
        }[] | undefined;
        client_context: {
            entries: Record<string, ContextEntry>;
        } | undefined;
        client_functions_mode: string | undefined;
    }>;
}

declare module "ago-asgi/client/recovery.js" {
    /** Gets the rest of an answer whose stream is lost: by replay, or from history when the server has no replay. */
    import type { Turn } from "ago-asgi/client/turn.js";
    /** @import { Turn } from "ago-asgi/client/turn.js" */
    /**
     * One try: it reads a replay to its end, or the history once.
     * @param {Turn} turn
     */
    export function reattach(turn: Turn): Promise<void>;
}

declare module "ago-asgi/client/upload.js" {
    /** Sends a message with files. Only `XMLHttpRequest` reports how much has gone up. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    /** @import { ChatState } from "ago-asgi/client/chat.js" */
    /** @param {ChatState} chat @param {Record<string, unknown>} fields @param {File[]} files */
    export function withFiles(chat: ChatState, fields: Record<string, unknown>, files: File[]): {
        body: FormData;
        send: (/** @type {URL} */ url: URL, /** @type {RequestInit} */ init: RequestInit) => Promise<Response>;
    };
}

declare module "ago-asgi/client/http.js" {
    /** Requests to the mount that served this file, their errors, and their event streams. */
    export const API = "api/sdk/v1";
    export class AgoError extends Error {
        code: string;
        statusCode: number | undefined;
        retryAfter: number | undefined;
        name: string;
        /** @param {string} message @param {string} code @param {number} [statusCode] @param {number} [retryAfter] */
        constructor(message: string, code: string, statusCode?: number, retryAfter?: number);
    }
    export const networkError: () => AgoError;
    export const viewerChanged: () => AgoError;
    /**
     * Whether the same request may work later.
     * @param {AgoError} error
     */
    export const isTransient: (error: AgoError) => boolean;
    /** @param {any} body @param {Response} [response] */
    export const errorFrom: (body: any, response?: Response) => AgoError;
    /** @param {string} kind @param {string} id @param {string} [action] */
    export const pathTo: (kind: string, id: string, action?: string) => string;
    export type Request = {
        method?: string;
        /**
         * Sent as JSON, unless it is a `FormData`.
         */
        body?: object;
        headers?: Record<string, string>;
        signal?: AbortSignal;
        keepalive?: boolean;
        send?: (url: URL, init: RequestInit) => Promise<Response>;
    };
    /**
     * @typedef {object} Request
     * @property {string} [method]
     * @property {object} [body] Sent as JSON, unless it is a `FormData`.
     * @property {Record<string, string>} [headers]
     * @property {AbortSignal} [signal]
     * @property {boolean} [keepalive]
     * @property {(url: URL, init: RequestInit) => Promise<Response>} [send]
     */
    export class Api {
        #private;
        onViewerLost: (error: AgoError) => void;
        /** The server refuses a request that names anyone but its sender, so an old tab cannot act for a new user. */
        viewer: string;
        /** @type {(() => HeadersInit | undefined | Promise<HeadersInit | undefined>) | undefined} */
        getHeaders: (() => HeadersInit | undefined | Promise<HeadersInit | undefined>) | undefined;
        /** @param {(error: AgoError) => void} onViewerLost */
        constructor(onViewerLost: (error: AgoError) => void);
        /** @param {string} path @param {Request} [request] */
        request(path: string, { body, send, ...init }?: Request): Promise<Response>;
        /** @param {string} path @param {Request} [request] @returns {Promise<any>} */
        json(path: string, request?: Request): Promise<any>;
    }
    /**
     * Reads the mount's event stream, which ends lines with LF and has one `data` line a frame.
     * A connection that died in a tunnel or a sleeping laptop reports nothing, so silence counts as a break.
     * @param {Response} response
     * @param {(frame: any, id: string) => void} onFrame
     * @param {() => number} [silenceLimit] In milliseconds. The server's heartbeat comes every 15 seconds.
     */
    export function readFrames(response: Response, onFrame: (frame: any, id: string) => void, silenceLimit?: () => number): Promise<void>;
    /**
     * Waits longer with each attempt, or as long as the server asked. The network's return cuts it short.
     * @param {number} attempt @param {AgoError} [error]
     */
    export function backOff(attempt: number, error?: AgoError): Promise<any>;
    /**
     * Imports a rarer part.
     * @template {keyof import("ago-asgi/client/types.js").LazyModules} Name
     * @param {Name} name
     * @returns {Promise<import("ago-asgi/client/types.js").LazyModules[Name]>}
     */
    export const load: <Name extends keyof import("ago-asgi/client/types.js").LazyModules>(name: Name) => Promise<import("ago-asgi/client/types.js").LazyModules[Name]>;
}

declare module "ago-asgi/client/turn.js" {
    /**
     * Follows one answer to its end: across pauses, by replay after a break, and from history when replay is gone.
     * It never sends the visitor's message again.
     */
    import { AgoError } from "ago-asgi/client/http.js";
    import { Answer } from "ago-asgi/client/messages.js";
    import type { ChatState } from "ago-asgi/client/chat.js";
    import type { Message } from "ago-asgi/client/types.js";
    export class Turn {
        #private;
        chat: ChatState;
        message: Message;
        answer: Answer;
        signal: AbortSignal;
        over: boolean;
        /** The server no longer has the turn, so only AGO's history has the rest. */
        gone: boolean;
        /** Only the tab that sent the message runs functions and continues. */
        own: boolean;
        /** Tries since the last progress. */
        attempts: number;
        /** @type {import("ago-asgi/client/types.js").Calls | undefined} */
        calls: import("ago-asgi/client/types.js").Calls | undefined;
        lastEventId: string;
        ended: Promise<any>;
        /** @param {ChatState} chat @param {Message} message */
        constructor(chat: ChatState, message: Message);
        get paused(): boolean;
        /** @param {Response} [response] The stream that a send opened. Without it, the turn is replayed. */
        follow(response?: Response): Promise<void>;
        /** @param {Response} response */
        read(response: Response): Promise<void>;
        /** Shows the stop at once, even if AGO has yet to name the answer that it must stop. */
        stop(): Promise<{
            status: any;
            messageStatus: any;
        } | null>;
        /** @param {AgoError} [error] */
        end(error?: AgoError): void;
    }
}

declare module "ago-asgi/client/viewer.js" {
    /** Finds out who is at the browser before anything is shown, and empties the chat when that changes. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    import type { AgoError } from "ago-asgi/client/http.js";
    export class Viewer {
        #private;
        chat: ChatState;
        /** The viewer that this page last showed a chat to. */
        last: string;
        /** What a send waits for. @type {Promise<void> | undefined} */
        starting: Promise<void> | undefined;
        /** @param {ChatState} chat */
        constructor(chat: ChatState);
        start(): Promise<void>;
        /** Rejects unless the chat is usable, by the same person as before. */
        ready(): Promise<void>;
        /** Asks again who is here, unless the chat has not been used on this page. */
        check(): Promise<void>;
        restart(): Promise<void>;
        /**
         * The server refused a request because of who sent it.
         * @param {AgoError} error
         */
        lose(error: AgoError): void;
    }
}

declare module "ago-asgi/client/messages.js" {
    /** Messages, and how AGO's frames build one. */
    import type { ChatState } from "ago-asgi/client/chat.js";
    import type { Attachment, Message, Part, ToolCall, ToolPart } from "ago-asgi/client/types.js";
    /** @import { ChatState } from "ago-asgi/client/chat.js" */
    /** @import { Attachment, Message, Part, ToolCall, ToolPart } from "ago-asgi/client/types.js" */
    /** @param {Message["role"]} role @param {Partial<Message>} fields @returns {Message} */
    export const newMessage: (role: Message["role"], fields: Partial<Message>) => Message;
    /** @param {Message} message */
    export const isFinal: (message: Message) => boolean;
    /** @param {Message} message */
    export const isEmpty: (message: Message) => boolean;
    /** @param {Message} message */
    export const textOf: (message: Message) => string;
    /** @param {Message} message */
    export const callsOf: (message: Message) => ToolCall[];
    /**
     * A call's status once its answer has ended.
     * @param {ToolCall} call @param {Message} message
     */
    export function lastStatus({ id, type, status }: ToolCall, message: Message): string;
    /**
     * A copy for the page's own code, with the fields of the vendor's `AgoMessage`.
     * @param {Message} message
     */
    export const snapshot: (message: Message) => {
        parts: ({
            type: "text";
            text: string;
        } | {
            type: "tool";
            call: ToolCall;
        })[];
        content: string;
        toolCalls: ToolCall[];
        id: string;
        conversationId: string;
        role: "user" | "assistant" | "staff" | "system";
        status: string;
        sources: import("ago-asgi/client/types.js").Source[];
        followUpReplies: string[];
        attachments: Attachment[];
        createdAt: Date;
        agent?: {
            id: string;
            name: string;
            displayName?: string;
        };
        error?: import("ago-asgi/client/types.js").ChatError;
        event?: string;
        hidden?: boolean;
    };
    /** @param {any} wire @returns {ToolCall} */
    export const toolCallFrom: (wire: any) => ToolCall;
    /** @param {any} wire @returns {Attachment} */
    export const attachmentFrom: (wire: any) => Attachment;
    /**
     * The items of what should be a list.
     * @param {unknown} value
     * @returns {any[]}
     */
    export const itemsOf: (value: unknown) => any[];
    /** Applies frames to a message and says what changed. A frame's keys each act on their own. */
    export class Answer {
        #private;
        chat: ChatState;
        message: Message;
        /** The text from before the last pause, which a later `full_content` may lack. */
        beforePause: string;
        /** @type {Map<string, ToolPart>} */
        tools: Map<string, ToolPart>;
        /** @param {ChatState} chat @param {Message} message */
        constructor(chat: ChatState, message: Message);
        get ids(): {
            conversationId: string;
            messageId: string;
        };
        /** @param {Partial<Message>} fields */
        update(fields: Partial<Message>): void;
        /** @param {any} frame */
        apply(frame: any): void;
        /** @param {string} status @param {string[]} [waitingToolCallIds] */
        setStatus(status: string, waitingToolCallIds?: string[]): void;
        /** @param {ToolCall} call */
        putCall(call: ToolCall): void;
        /**
         * Keeps the parts that the new text still begins with.
         * @param {string} text
         */
        setText(text: string): void;
        /** @param {Part[]} parts */
        replaceParts(parts: Part[]): void;
    }
}
