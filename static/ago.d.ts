// Generated from ago-asgi's sources. To update it, run: ago-asgi types

declare module "*/ago/client.js" {
    export * from "ago-asgi/api/index.js";
}

declare module "*/ago/helpers.js" {
    export * from "ago-asgi/features/helpers/index.js";
}

declare module "ago-asgi/api/index.js" {
    /** The page API, served as `<mount>/client.js`. It shares one chat with the panel, and works without it. */
    import { AgoClient } from "ago-asgi/api/client.js";
    export { createFormCollector, loadFormCollector } from "ago-asgi/features/forms/collector.js";
    export { createMessageStream } from "ago-asgi/api/message-stream.js";
    /** The page's client. */
    export const ago: AgoClient;
    /**
     * Starts proactive nudges in place of any earlier ones, and returns their controller.
     * @param {AgoClient} client
     * @param {import("ago-asgi/features/nudges/types.js").ProactiveOptions} options
     */
    export function createAgoProactive(client: AgoClient, options: import("ago-asgi/features/nudges/types.js").ProactiveOptions): {
        optOut(): void;
        optIn: () => void;
        isOptedOut: () => boolean;
        setEngaged: (engaged: boolean) => Promise<unknown>;
        signalFieldError: (field: string) => Promise<unknown>;
        getSignalsSnapshot: () => {
            route: string;
            dwellMs: number;
            idleMs: number;
            rageClicks: number;
            routeBounces: number;
            fieldErrors: Record<string, number>;
            recentRoutes: string[];
            pageState: Record<string, unknown> | null;
        } | null;
        getActiveNudge: () => import("ago-asgi/features/nudges/types.js").Nudge | null;
        shown: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => void | undefined;
        accept: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => Promise<void | undefined>;
        dismiss: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => void | undefined;
        withdraw: () => void | undefined;
        markConverted: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => Promise<unknown>;
        destroy(): void;
    } | null;
}

declare module "ago-asgi/features/helpers/index.js" {
    /**
     * Ready-made browser functions, served as `<mount>/helpers.js`. None is on until the page registers it.
     * The agent chooses their arguments, and what it has read can steer it, so each checks what it is given.
     */
    import type { FunctionDefinition, FunctionHandler } from "ago-asgi/core/types.js";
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

declare module "ago-asgi/api/client.js" {
    /**
     * The chat as the page's own code sees it, under the names of the vendor's `AgoClient`. It keeps no state of the
     * chat's.
     */
    import type { WholeChat } from "ago-asgi/core/chat.js";
    import type { Config, ContextEntry, ContextProvider, FeedbackDetails, FunctionDefinition } from "ago-asgi/core/types.js";
    import type { FunctionHandler, Rating, Renderer, Route, SendOptions } from "ago-asgi/core/types.js";
    import type { Events } from "ago-asgi/api/events.js";
    import type { Control, PageStateOptions } from "ago-asgi/api/page-state.js";
    import type { Role, TextRenderer } from "ago-asgi/api/renderers.js";
    import type { WidgetOptions } from "ago-asgi/api/widget.js";
    export type Handler = ((data: any) => void) & {
        original?: (data: any) => void;
    };
    /** A method that fails rejects with an error that has a `code`. docs/reference/page-api.md lists them. */
    export class AgoClient {
        #private;
        /** @param {WholeChat} chat */
        constructor(chat: WholeChat);
        /**
         * Adds a message to the current conversation, and resolves with the answer when the whole turn is over.
         * @param {string} content
         * @param {SendOptions} [options]
         */
        sendMessage(content: string, options?: SendOptions): Promise<{
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }>;
        /** Stops the running answer, here and at AGO. A message that still waits for the viewer is not sent. */
        stop(): Promise<{
            status: string;
            messageStatus?: string;
        } | null>;
        /**
         * Stops any answer.
         * @param {string} messageId
         * @returns {Promise<{ status: string, messageStatus?: string } | null>}
         */
        stopMessage(messageId: string): Promise<{
            status: string;
            messageStatus?: string;
        } | null>;
        /** True from a send until the answer is done, pauses included. */
        isGenerating(): boolean;
        /**
         * Waits for a paused turn, which continues by itself.
         * @param {string} messageId
         */
        continueMessage(messageId: string): Promise<{
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }>;
        /**
         * Opens a conversation and runs the functions that it waits for. Resolves with its answer, or null if none is
         * running.
         * @param {{ id: string }} conversation
         */
        resumePendingClientFunctions({ id }: {
            id: string;
        }): Promise<{
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        } | null>;
        /**
         * Holds the agent's calls, and the turn that waits for them, until the page is ready. Returns the way to undo it.
         * @param {(turn: { conversationId: string, messageId: string }) => unknown} gate May return a promise.
         */
        registerResumeGate(gate: (turn: {
            conversationId: string;
            messageId: string;
        }) => unknown): () => void;
        /** The conversation that the panel shows and `sendMessage` adds to. */
        getCurrentConversation(): Promise<{
            id: string;
            title: string;
            handoff: import("ago-asgi/core/types.js").Handoff | null;
            messages: {
                key: string;
                id: string;
                conversationId: string;
                role: "user" | "assistant" | "staff" | "system";
                status: string;
                sources: import("ago-asgi/core/types.js").Source[];
                followUpReplies: string[];
                attachments: import("ago-asgi/core/types.js").Attachment[];
                createdAt: Date;
                agent?: {
                    id: string;
                    name: string;
                    displayName?: string;
                };
                error?: import("ago-asgi/core/types.js").ChatError;
                author?: string;
                event?: string;
                hidden?: boolean;
                beforePause?: string;
                lastPartKey?: number;
                parts: ({
                    type: "text";
                    key: number;
                    text: string;
                } | {
                    type: "tool";
                    key: number;
                    call: import("ago-asgi/core/types.js").ToolCall;
                })[];
                content: string;
                toolCalls: import("ago-asgi/core/types.js").ToolCall[];
            }[];
            earlier: {
                key: string;
                id: string;
                conversationId: string;
                role: "user" | "assistant" | "staff" | "system";
                status: string;
                sources: import("ago-asgi/core/types.js").Source[];
                followUpReplies: string[];
                attachments: import("ago-asgi/core/types.js").Attachment[];
                createdAt: Date;
                agent?: {
                    id: string;
                    name: string;
                    displayName?: string;
                };
                error?: import("ago-asgi/core/types.js").ChatError;
                author?: string;
                event?: string;
                hidden?: boolean;
                beforePause?: string;
                lastPartKey?: number;
                parts: ({
                    type: "text";
                    key: number;
                    text: string;
                } | {
                    type: "tool";
                    key: number;
                    call: import("ago-asgi/core/types.js").ToolCall;
                })[];
                content: string;
                toolCalls: import("ago-asgi/core/types.js").ToolCall[];
            }[];
        }>;
        /**
         * Lists the visitor's conversations, newest first.
         * @param {{ page?: number, pageSize?: number }} [options] Pages count from 1.
         */
        getConversations({ page, pageSize }?: {
            page?: number;
            pageSize?: number;
        }): Promise<import("ago-asgi/core/types.js").ConversationPage>;
        /**
         * Reads a conversation without showing it.
         * @param {string} conversationId
         */
        getConversation(conversationId: string): Promise<{
            id: string;
            title: string;
            lastMessageDate: Date;
            messages: {
                key: string;
                id: string;
                conversationId: string;
                role: "user" | "assistant" | "staff" | "system";
                status: string;
                sources: import("ago-asgi/core/types.js").Source[];
                followUpReplies: string[];
                attachments: import("ago-asgi/core/types.js").Attachment[];
                createdAt: Date;
                agent?: {
                    id: string;
                    name: string;
                    displayName?: string;
                };
                error?: import("ago-asgi/core/types.js").ChatError;
                author?: string;
                event?: string;
                hidden?: boolean;
                beforePause?: string;
                lastPartKey?: number;
                parts: ({
                    type: "text";
                    key: number;
                    text: string;
                } | {
                    type: "tool";
                    key: number;
                    call: import("ago-asgi/core/types.js").ToolCall;
                })[];
                content: string;
                toolCalls: import("ago-asgi/core/types.js").ToolCall[];
            }[];
        }>;
        /**
         * Reads a conversation's messages without showing them.
         * @param {string} conversationId
         */
        getMessages(conversationId: string): Promise<{
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }[]>;
        /**
         * Answers a form of the agent's.
         * @param {string} toolCallId
         * @param {object} formData
         */
        submitToolCallForm(toolCallId: string, formData: object): Promise<unknown>;
        /**
         * Says yes to a confirmation, a server function's included.
         * @param {string} toolCallId
         */
        confirmToolCall(toolCallId: string): Promise<void>;
        /**
         * Says no to a confirmation, a server function's included.
         * @param {string} toolCallId
         */
        rejectToolCall(toolCallId: string): Promise<void>;
        /**
         * Lets a page function run that waits for the visitor's consent.
         * @param {string} invocationId
         */
        approveFunction(invocationId: string): Promise<void>;
        /**
         * Refuses a page function that waits for the visitor's consent.
         * @param {string} invocationId
         */
        rejectFunction(invocationId: string): Promise<void>;
        /**
         * Fetches the definition of a form that is kept at AGO.
         * @param {string} name
         */
        getFormCollector(name: string): Promise<any>;
        /**
         * Sends a form to the destination that is set at AGO.
         * @param {string} name
         * @param {object} values
         */
        submitFormCollector(name: string, values: object): Promise<any>;
        /**
         * Rates an answer.
         * @param {string} messageId
         * @param {Rating} rating
         * @param {FeedbackDetails} [details]
         */
        submitFeedback(messageId: string, rating: Rating, details?: FeedbackDetails): Promise<void>;
        /**
         * Rates a conversation's last answer, and resolves with that answer's id.
         * @param {string} conversationId
         * @param {Rating} rating
         * @param {FeedbackDetails & { lastMessageId?: string }} [details]
         */
        submitConversationFeedback(conversationId: string, rating: Rating, details?: FeedbackDetails & {
            lastMessageId?: string;
        }): Promise<string>;
        /**
         * Offers the agent a function that runs in the page. It replaces one of the same name.
         * @param {FunctionDefinition | string} nameOrDefinition
         * @param {FunctionHandler} [handler] Goes with a name.
         * @param {Omit<FunctionDefinition, "name" | "handler">} [schema] Goes with a name.
         */
        registerFunction(nameOrDefinition: FunctionDefinition | string, handler?: FunctionHandler, schema?: Omit<FunctionDefinition, "name" | "handler">): void;
        /**
         * Offers the agent one function, or several.
         * @param {FunctionDefinition | FunctionDefinition[]} definitions
         */
        register(definitions: FunctionDefinition | FunctionDefinition[]): void;
        /**
         * Takes a function back, and returns whether there was one.
         * @param {string} name
         */
        unregisterFunction(name: string): boolean;
        /** The functions as the agent is told of them. */
        getRegisteredFunctions(): {
            name: string;
            description: string;
            parameters: {
                required: string[];
                type: string;
                properties: Record<string, any>;
            };
        }[];
        /**
         * Runs a function here and now, and tells AGO nothing.
         * @param {string} name
         * @param {Record<string, unknown>} [values]
         */
        executeClientFunction(name: string, values?: Record<string, unknown>): Promise<unknown>;
        /**
         * Lets the agent take the visitor to these pages, through the site's own router.
         * @param {(path: string) => unknown} navigate
         * @param {Route[]} routes
         */
        registerNavigationFunction(navigate: (path: string) => unknown, routes: Route[]): void;
        /** Undoes `registerNavigationFunction`. */
        unregisterNavigationFunction(): void;
        /**
         * Lets the agent see and set the page's filters and the like.
         * @param {Control[]} controls
         * @param {PageStateOptions} [options]
         */
        registerPageStateFunction(controls: Control[], options?: PageStateOptions): void;
        /**
         * Undoes `registerPageStateFunction`.
         * @param {string} [name] Its `functionName`, if it was given one.
         */
        unregisterPageStateFunction(name?: string): void;
        /**
         * Sends a fixed entry with every message and continue.
         * @param {string} key
         * @param {ContextEntry} entry
         */
        setContext(key: string, entry: ContextEntry): void;
        /**
         * Takes an entry back, and returns whether there was one.
         * @param {string} key
         */
        removeContext(key: string): boolean;
        /**
         * Sends what the provider returns at each message and continue. One that throws is left out.
         * @param {string} key
         * @param {ContextProvider} provider
         */
        addDynamicContext(key: string, provider: ContextProvider): void;
        /**
         * Takes a provider back, and returns whether there was one.
         * @param {string} key
         */
        removeDynamicContext(key: string): boolean;
        /** Sends the page's address, query included, and its title. */
        enableAutoPageContext(): void;
        /** The context that would be sent now, or null if there is none. */
        getContextSnapshot(): {
            entries: Record<string, ContextEntry>;
        } | null;
        /** Fires `context:changed`. */
        notifyContextChanged(): void;
        /**
         * Tells the agent, with the next messages, of something that happened on the page.
         * @param {import("ago-asgi/features/activity/ledger.js").NewActivity} activity
         */
        recordActivity(activity: import("ago-asgi/features/activity/ledger.js").NewActivity): void;
        /** The events that would be sent now, oldest first. */
        getRecentActivity(): import("ago-asgi/features/activity/ledger.js").Activity[];
        /** Forgets the recorded events. */
        clearActivity(): void;
        /** The controller of this page's nudges, or null if it has none. */
        get proactive(): {
            optOut(): void;
            optIn: () => void;
            isOptedOut: () => boolean;
            setEngaged: (engaged: boolean) => Promise<unknown>;
            signalFieldError: (field: string) => Promise<unknown>;
            getSignalsSnapshot: () => {
                route: string;
                dwellMs: number;
                idleMs: number;
                rageClicks: number;
                routeBounces: number;
                fieldErrors: Record<string, number>;
                recentRoutes: string[];
                pageState: Record<string, unknown> | null;
            } | null;
            getActiveNudge: () => import("ago-asgi/features/nudges/types.js").Nudge | null;
            shown: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => void | undefined;
            accept: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => Promise<void | undefined>;
            dismiss: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => void | undefined;
            withdraw: () => void | undefined;
            markConverted: (nudge: import("ago-asgi/features/nudges/types.js").Nudge) => Promise<unknown>;
            destroy(): void;
        } | null;
        /**
         * Listens to an event.
         * @template {keyof Events} Name
         * @param {Name} event
         * @param {(data: Events[Name]) => void} handler
         */
        on<Name extends keyof Events>(event: Name, handler: (data: Events[Name]) => void): void;
        /**
         * Undoes `on` or `once`.
         * @template {keyof Events} Name
         * @param {Name} event
         * @param {(data: Events[Name]) => void} handler
         */
        off<Name extends keyof Events>(event: Name, handler: (data: Events[Name]) => void): void;
        /**
         * Listens to the next such event only.
         * @template {keyof Events} Name
         * @param {Name} event
         * @param {(data: Events[Name]) => void} handler
         */
        once<Name extends keyof Events>(event: Name, handler: (data: Events[Name]) => void): void;
        /**
         * Resolves with the data of the next such event.
         * @template {keyof Events} Name
         * @param {Name} event
         * @param {{ timeout?: number }} [options] After `timeout` milliseconds, it rejects.
         * @returns {Promise<Events[Name]>}
         */
        waitFor<Name extends keyof Events>(event: Name, { timeout }?: {
            timeout?: number;
        }): Promise<Events[Name]>;
        /** Opens the panel. */
        open(): void;
        /** Closes the panel. */
        close(): void;
        /** Takes the widget off the page. The chat is kept, and a running answer goes on. */
        hide(): void;
        /** Undoes `hide`. */
        show(): void;
        /**
         * Changes the widget's look and words. A key that is left out, or undefined, keeps its value.
         * @param {WidgetOptions} options
         */
        updateWidget(options: WidgetOptions): void;
        /**
         * Starts an empty chat, drops the draft, and has every tab ask again who is here.
         * @param {{ forgetGuest?: boolean }} [options] `forgetGuest` also parts a guest from their history.
         */
        reset({ forgetGuest }?: {
            forgetGuest?: boolean;
        }): Promise<void>;
        /**
         * Draws tool calls, or the text of a role's messages, in the page's own way. Returns the way to undo it.
         * @template {string | { type?: string, tool?: string } | { role: Role }} Target
         * @param {Target} target A string matches a type or a tool. A tool wins over a type.
         * @param {Target extends { role: Role } ? TextRenderer : Renderer} renderer
         */
        registerRenderer<Target extends string | {
            type?: string;
            tool?: string;
        } | {
            role: Role;
        }>(target: Target, renderer: Target extends {
            role: Role;
        } ? TextRenderer : Renderer): () => void;
        /**
         * Changes settings. A key that is left out, or undefined, keeps its value.
         * @param {Config} config
         */
        updateConfig(config: Config): void;
    }
}

declare module "ago-asgi/features/forms/collector.js" {
    /** Named conversational forms: the agent fills one in as the visitor talks, and the page decides where it goes. */
    import type { AgoClient } from "ago-asgi/api/client.js";
    import type { FunctionDefinition, ToolCall } from "ago-asgi/core/types.js";
    import type { Schema, Values } from "ago-asgi/features/forms/requirements.js";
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
        /**
         * Part of its functions' names.
         */
        name: string;
        /**
         * Tells the agent what the form is for.
         */
        description: string;
        schema: Schema;
        /**
         * Where it goes: an address, a handler, or AGO.
         */
        submit?: string | false | null | {
            via: string;
            url?: string;
            handler?: (values: Values) => unknown;
        };
        initialValues?: Values;
        /**
         * Whether it goes as soon as it is complete.
         */
        autoSubmit?: boolean;
    };
    /**
     * A form that the agent fills in as the visitor talks. `install` offers it to the agent.
     * @param {FormOptions} options
     */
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

declare module "ago-asgi/api/message-stream.js" {
    /** One reply, as an async iterator. */
    import type { AgoClient } from "ago-asgi/api/client.js";
    import type { SendOptions } from "ago-asgi/core/types.js";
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

declare module "ago-asgi/features/nudges/types.js" {
    /** The shapes of proactive nudges, under the names of AGO's own SDK. Types only: no browser fetches this file. */
    export type Conditions = {
        /**
         * A path, in which `:name` or `*` is one segment and a last `*` is one or more.
         */
        route?: string;
        idleMs?: number;
        dwellMs?: number;
        rageClicks?: number;
        routeBounces?: number;
        fieldErrors?: Record<string, number>;
        /**
         * Part of the page's state.
         */
        pageState?: Record<string, unknown>;
    };
    export type Action = {
        label: string;
        functionName?: string;
        arguments?: object;
        setPageState?: object;
    };
    export type Trigger = {
        id: string;
        when: Conditions;
        intervene: "agent" | {
            type?: "static";
            message: string;
            action?: Action;
        };
        /**
         * What the agent should help with.
         */
        goal?: string;
        /**
         * The visitor's first message, if they accept with no conversation open.
         */
        kickoff?: string;
        cooldownMs?: number;
        resurfaceAfterMs?: number;
    };
    export type ProactiveOptions = {
        triggers: Trigger[];
        frequencyCap?: {
            perSession?: number;
            perDay?: number;
        };
        tickMs?: number;
        storage?: Pick<Storage, "getItem" | "setItem">;
        storageKey?: string;
        signals?: Partial<typeof import("ago-asgi/features/nudges/signals.js").TUNING>;
        /**
         * Stands in for the tenant's switch.
         */
        enabledOverride?: boolean;
    };
    export type Snapshot = {
        route: string;
        dwellMs: number;
        idleMs: number;
        rageClicks: number;
        routeBounces: number;
        fieldErrors: Record<string, number>;
        recentRoutes: string[];
        pageState: Record<string, unknown> | null;
    };
    export type Nudge = {
        id: string;
        triggerId: string;
        source: "static" | "agent";
        message: string;
        action?: Action;
        goal?: string;
        kickoff?: string;
        createdAt: Date;
        serverNudgeId?: string;
    };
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
     * @property {Partial<typeof import("ago-asgi/features/nudges/signals.js").TUNING>} [signals]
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
}

declare module "ago-asgi/core/types.js" {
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
    export type Stored = {
        viewer?: string;
        /**
         * The agent that the conversation was started with.
         */
        agent?: string;
        conversationId?: string;
        /**
         * A person has the conversation, or their messages are unread.
         */
        handoff?: boolean;
        /**
         * The launcher has something to show, or soon may.
         */
        waiting?: boolean;
        /**
         * The running answer's id or, until it has one, its message's key in the outbox. This
         * and the rest are the tab's.
         */
        turn?: string | true;
        /**
         * The first release wrote the message here, and `true` in `turn`, in place of a key.
         */
        sent?: string;
        /**
         * Its page has unloaded, so the next page takes over the turn. A copied tab lacks it.
         */
        left?: boolean;
        draft?: string;
        open?: boolean;
        /**
         * The conversation is a guest's, to be carried over. Only the first release wrote it.
         */
        guest?: boolean;
        /**
         * The id of the guest's conversation that was carried over.
         */
        earlier?: string;
        /**
         * The id that the viewer had as that guest.
         */
        guestId?: string;
    };
    export type Options = {
        /**
         * Another agent starts another conversation.
         */
        agent?: string;
        /**
         * An `inline` panel is always on show.
         */
        placement?: string;
        /**
         * The widget is off the page: by `ago.hide()`, or as the page swapped in has no tag.
         */
        hidden?: boolean;
        /**
         * Sent as `Accept-Language`.
         */
        language?: string;
        routes?: Route[];
        nudges?: import("ago-asgi/features/nudges/types.js").Trigger[];
        pageContext?: boolean;
        /**
         * Look for staff messages with the panel closed, even before a takeover is known.
         */
        notifications?: boolean;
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
        fileName?: string;
        fields?: Record<string, string>;
    };
    export type CallStatus = "running" | "waiting_input" | "waiting_approval" | "done" | "confirmed" | "rejected" | "failed" | "expired" | "canceled" | "in_doubt";
    export type ToolCall = {
        id: string;
        /**
         * `status_message`, `progress_indicator`, `reasoning`, `form`, `confirmation_input`,
         * `client_function`, `card`, `mcp_ui_resource`, or one unknown today.
         */
        type: string;
        status: CallStatus;
        toolName: string;
        toolDisplayName?: string;
        message?: string;
        formSchema?: any;
        data?: any;
        functionName?: string;
        arguments?: Record<string, any>;
        /**
         * What a `card` draws now. Only a renderer gets them.
         */
        cards?: import("ago-asgi/features/cards/types.js").Card[];
        /**
         * The call as AGO sent it, with the keys of a ticket form and any others.
         */
        raw: Record<string, any>;
    };
    export type TextPart = {
        type: "text";
        key: number;
        text: string;
    };
    export type ToolPart = {
        type: "tool";
        key: number;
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
        /**
         * The visitor's own upload, on the page that sent it.
         */
        file?: File;
    };
    export type Rating = "positive" | "negative";
    export type Message = {
        /**
         * Unique in the chat, and the same for as long as the message is on show.
         */
        key: string;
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
         * The name of the person who wrote a `staff` message, or whom a `system` one announces.
         */
        author?: string;
        /**
         * What a `system` message, which has no parts, reports: `handoff_requested`,
         * `handoff_offline` (requested, but the team is away), `handoff_accepted`, `handoff_transferred` or `handoff_ended`.
         */
        event?: string;
        /**
         * Never true in `State.messages`.
         */
        hidden?: boolean;
        /**
         * The text up to the last pause, which a later `full_content` may lack.
         */
        beforePause?: string;
        /**
         * The last key that was given to a part.
         */
        lastPartKey?: number;
    };
    export type TurnPhase = "sending" | "streaming" | "paused" | "closing";
    export type TurnState = {
        /**
         * Its answer's.
         */
        key: string;
        phase: TurnPhase;
        /**
         * Only the tab that sent the message runs functions and continues.
         */
        own: boolean;
        /**
         * `history` once the server has no replay of it.
         */
        source: "stream" | "history";
    };
    export type Handoff = {
        state: "waiting" | "human";
        agentName?: string;
        offline?: boolean;
    };
    export type Session = {
        viewer: string;
        signed_in: boolean;
        upload_bytes: number;
        tenant?: string;
        open_turns: {
            message_id: string;
            conversation_id: string;
        }[];
    } & Record<string, any>;
    export type Outgoing = {
        /**
         * The server knows it by this, and it is its answer's key on show.
         */
        key: string;
        /**
         * What the visitor says with it. Empty if it is hidden, or from the page's own code.
         */
        said: string;
        /**
         * What goes back to the box if it is refused, as `files` do.
         */
        text: string;
        files: File[];
        /**
         * Who wrote it, if anyone was known.
         */
        viewer: string;
        /**
         * It still waits for the viewer or the conversation.
         */
        held: boolean;
    };
    export type State = {
        /**
         * `loading` until the viewer is named and the conversation is
         * back, and while a picked one is read. `unavailable` when that failed: `error` says why, and `start` or `send`
         * tries the same conversation again.
         */
        phase: "loading" | "ready" | "unavailable";
        /**
         * Null while nobody is known to be here.
         */
        session: Session | null;
        /**
         * Whom this page last showed a chat to. It outlasts `session`.
         */
        lastViewer: string;
        open: boolean;
        /**
         * The agent that this conversation belongs to.
         */
        agent: string;
        /**
         * Empty in a new chat.
         */
        conversationId: string;
        title: string;
        messages: Message[];
        /**
         * What was said as a guest before signing in. Draw it above a divider, with no actions.
         */
        earlier: Message[];
        /**
         * Null once the answer is over.
         */
        turn: TurnState | null;
        /**
         * False while a running answer is being reattached.
         */
        connected: boolean;
        /**
         * The notice of a failure that belongs to no message. The next send clears it,
         * and the network's return clears a `network_error`.
         */
        error: ChatError | null;
        /**
         * The text in the box: restored after a page load, emptied by a send, given back by a refusal.
         */
        draft: string;
        /**
         * The files in the box, likewise. They go when another viewer comes.
         */
        files: File[];
        outbox: Outgoing[];
        /**
         * From 0 to 1 while this conversation's files go up.
         */
        uploaded: number | null;
        /**
         * How calls were settled in this browser, by id. They are already
         * applied to `messages`, and no frame, history or other tab undoes one.
         */
        decisions: Record<string, CallStatus>;
        /**
         * By message id. They come back after a page load.
         */
        ratings: Record<string, Rating>;
        /**
         * Set while a person has, or is about to take, the conversation.
         */
        handoff: Handoff | null;
        /**
         * The last staff message that the visitor has seen, by conversation.
         */
        read: Record<string, string>;
        /**
         * Unread staff messages, by each conversation in which more may come.
         */
        watched: Record<string, number>;
    };
    export type Derived = {
        /**
         * From a send until the answer is done, pauses included. Show stop in place of send.
         */
        busy: boolean;
        signedIn: boolean;
        /**
         * A form, confirmation or approval in the last answer that waits for the
         * visitor. With the panel closed, the launcher shows it.
         */
        question: ToolCall | undefined;
        /**
         * Staff messages that the visitor has not seen. They count as seen once the panel is on show.
         */
        unread: number;
        /**
         * The watched conversations, other than the one on show.
         */
        elsewhere: string[];
        /**
         * Signing in took the visitor away from a person, and they have not written since.
         */
        leftBehind: boolean;
    };
    export type Change = {
        type: "reset" | "text" | "state" | "depart" | "hide" | "renderers";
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
    export type FeedbackDetails = {
        reasons?: string[];
        comment?: string;
    };
    export type SendOptions = {
        /**
         * Add to this conversation, and show it.
         */
        conversationId?: string;
        /**
         * Ask this agent in place of the page's.
         */
        agentId?: string;
        files?: File[];
        /**
         * The agent sees the message, and the transcript does not show it.
         */
        hidden?: boolean;
        clientFunctionsMode?: "pause" | "placeholder";
    };
    export type RequestOptions = {
        /**
         * `POST` with a body, else `GET`.
         */
        method?: string;
        /**
         * Sent as JSON, unless it is a `FormData`.
         */
        body?: object;
        headers?: Record<string, string>;
        signal?: AbortSignal;
        /**
         * Where the message or call in the path is, if not in the conversation on show.
         */
        conversationId?: string;
        keepalive?: boolean;
        /**
         * Stands in for `fetch`.
         */
        send?: (url: URL, init: RequestInit) => Promise<Response>;
    };
    export type Intents = {
        /**
         * Returns the way to unsubscribe.
         */
        subscribe: (listener: (change: Change) => void) => () => void;
        /**
         * Name the viewer and bring back their chat. Harmless to repeat.
         */
        start: () => Promise<void>;
        setOpen: (open: boolean) => void;
        setDraft: (text: string) => void;
        setFiles: (files: File[]) => void;
        /**
         * Show a feature's failure as the notice, or clear the notice.
         */
        report: (error: ChatError | null) => void;
        /**
         * Adds the message and an
         * empty answer. Text and files that were in the box leave it. Resolves true once the server has taken the message,
         * even if the visitor has gone to another conversation. On false they are back in the box, and `error` says why.
         */
        send: (text: string, files?: File[], options?: SendOptions) => Promise<boolean>;
        /**
         * Asks again what the answer with this key, or the last, replied
         * to.
         */
        retry: (key?: string) => Promise<boolean>;
        stop: () => Promise<unknown>;
        /**
         * A running answer goes on at AGO, and is found in the history.
         */
        newChat: () => void;
        openConversation: (id: string) => Promise<void>;
        /**
         * Pages count from 1.
         * Rejects with a `ChatError`, as do the next three.
         */
        listConversations: (page?: number, pageSize?: number) => Promise<ConversationPage>;
        /**
         * The call becomes `done`, for good.
         */
        submitForm: (callId: string, values: object) => Promise<unknown>;
        /**
         * Answers a confirmation or an approval.
         */
        decide: (callId: string, approved: boolean) => Promise<void>;
        feedback: (messageId: string, rating: Rating, details?: FeedbackDetails, conversationId?: string) => Promise<void>;
        /**
         * Records for good how a call ended, and sends nothing.
         */
        settle: (callId: string, status: CallStatus) => void;
        /**
         * What `remember` last kept for this viewer, if anything.
         */
        recall: (key: string) => any;
        /**
         * Keeps JSON in this tab, through page loads and an ended
         * session, until another viewer comes. Null drops it. A form's draft is kept under its call's id.
         */
        remember: (key: string, value: unknown) => void;
        /**
         * The page's own view of a call, if it has one.
         */
        render: (call: ToolCall) => Node | undefined;
    };
    export type Seams = {
        json: (path: string, options?: RequestOptions) => Promise<any>;
        /**
         * The reply of `/config` in the widget's language. It is fetched once for each
         * viewer and language, and again after a failure.
         */
        config: () => Promise<any>;
        /**
         * Aborted when the conversation on show is left.
         */
        signal: AbortSignal;
        page: Page;
    };
    export type Chat = Readonly<State & Derived> & Intents & Seams;
    export type Renderer = (call: ToolCall, actions: RendererActions) => Node | null | undefined;
    export type RendererActions = {
        submit: (values: object) => Promise<unknown>;
        confirm: () => Promise<void>;
        reject: () => Promise<void>;
        /**
         * Runs a button of `call.cards`.
         */
        press: (button: import("ago-asgi/features/cards/types.js").CardButton) => Promise<import("ago-asgi/features/cards/types.js").PressOutcome | undefined>;
    };
    export type Config = {
        /**
         * Headers for `identify`.
         */
        getHeaders?: () => HeadersInit | undefined | Promise<HeadersInit | undefined>;
        /**
         * Another agent starts another conversation.
         */
        agent?: string;
        /**
         * The vendor's name for `agent`.
         */
        defaultAgentId?: string;
        /**
         * Sent with each message.
         */
        metadata?: Record<string, unknown>;
        clientFunctionsMode?: "pause" | "placeholder";
        /**
         * Whether to ask the visitor before a call.
         */
        approvalPolicy?: (invocation: Invocation) => boolean;
        maxFunctionResultBytes?: number;
        maxActivityEntries?: number;
        proactive?: import("ago-asgi/features/nudges/types.js").ProactiveOptions;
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
        /**
         * A larger result becomes a short preview.
         */
        maxResultBytes?: number;
        /**
         * Ask the visitor first.
         */
        requiresApproval?: boolean;
    };
    export type ContextEntry = {
        name?: string;
        description?: string;
        data?: Record<string, unknown>;
        stable?: boolean;
    };
    export type ContextProvider = () => ContextEntry | null | undefined;
    export type Announcer = {
        /**
         * The frame is empty for news from history.
         */
        changed: (before: Message, answer: Message, frame: any) => void;
        ended: (answer: Message) => void;
        loaded: (conversation: import("ago-asgi/core/model/history.js").Conversation) => void;
    };
    export type Page = {
        config: Config;
        options: Options;
        agent: string;
        functions: Map<string, FunctionDefinition>;
        /**
         * When a function was last registered.
         */
        changedAt: number;
        /**
         * Read for each send and continue, by `core/page/offer.js`.
         */
        context: Map<string, ContextProvider>;
        /**
         * Each is given
         * the entries of a send or a continue as it leaves, and returns those to send.
         */
        contextFilters: Set<(entries: Record<string, ContextEntry>) => Record<string, ContextEntry>>;
        /**
         * From the `routes` option.
         */
        routed?: {
            definition: FunctionDefinition;
            context: ContextProvider;
        };
        /**
         * Null once it is destroyed.
         */
        proactive?: import("ago-asgi/features/nudges/controller.js").Controller | null;
        resumeGate?: (turn: {
            conversationId: string;
            messageId: string;
        }) => unknown;
        render?: (call: ToolCall, press?: RendererActions["press"]) => Node | undefined;
        /**
         * Set once something records activity.
         */
        ledger?: import("ago-asgi/features/activity/ledger.js").Ledger;
        /**
         * Returns
         * whether the page has filled the bubble itself.
         */
        drawText?: (bubble: Element, message: Message, text: string, complete: boolean) => boolean;
        /**
         * Settles the calls that wait for consent.
         */
        approvals: Map<string, (approved: boolean) => void>;
        /**
         * Set once the page has imported its API.
         */
        announcer?: Announcer;
        /**
         * The listeners to the page API's events.
         */
        handlers: Map<string, Set<(data: any) => void>>;
        emit: (event: string, data: unknown) => void;
    };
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
     * @property {import("ago-asgi/features/nudges/types.js").Trigger[]} [nudges]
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
     * @property {import("ago-asgi/features/cards/types.js").Card[]} [cards] What a `card` draws now. Only a renderer gets them.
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
     * @property {(button: import("ago-asgi/features/cards/types.js").CardButton) =>
     *   Promise<import("ago-asgi/features/cards/types.js").PressOutcome | undefined>} press Runs a button of `call.cards`.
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
     * @property {import("ago-asgi/features/nudges/types.js").ProactiveOptions} [proactive]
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
     * @property {(conversation: import("ago-asgi/core/model/history.js").Conversation) => void} loaded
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
     * @property {import("ago-asgi/features/nudges/controller.js").Controller | null} [proactive] Null once it is destroyed.
     * @property {(turn: { conversationId: string, messageId: string }) => unknown} [resumeGate]
     * @property {(call: ToolCall, press?: RendererActions["press"]) => Node | undefined} [render]
     * @property {import("ago-asgi/features/activity/ledger.js").Ledger} [ledger] Set once something records activity.
     * @property {(bubble: Element, message: Message, text: string, complete: boolean) => boolean} [drawText] Returns
     *   whether the page has filled the bubble itself.
     * @property {Map<string, (approved: boolean) => void>} approvals Settles the calls that wait for consent.
     * @property {Announcer} [announcer] Set once the page has imported its API.
     * @property {Map<string, Set<(data: any) => void>>} handlers The listeners to the page API's events.
     * @property {(event: string, data: unknown) => void} emit
     */
    export {};
}

declare module "ago-asgi/core/chat.js" {
    /** Makes a chat from its parts, with the interface that `types.js` describes. */
    import type { AllParts, Browser } from "ago-asgi/core/parts.js";
    import type { Chat } from "ago-asgi/core/types.js";
    export type WholeChat = Chat & {
        parts: Readonly<AllParts>;
    };
    /**
     * Sends no request until `start()`, unless this tab has an answer running or a guest's chat awaits a sign-in.
     * @param {Browser} browser
     * @param {URL} mount With a trailing slash.
     */
    export function createChat(browser: Browser, mount: URL): WholeChat;
}

declare module "ago-asgi/api/events.js" {
    /** The page API's events, and what each carries. Types only. */
    import type { ContextEntry, Handoff, Invocation, ToolCall } from "ago-asgi/core/types.js";
    import type { Activity } from "ago-asgi/features/activity/ledger.js";
    import type { Nudge } from "ago-asgi/features/nudges/types.js";
    import type { currentConversation, savedConversation, snapshot } from "ago-asgi/api/snapshots.js";
    export type AgoMessage = ReturnType<typeof snapshot>;
    export type AnswerIds = {
        conversationId: string;
        messageId: string;
    };
    export type Events = {
        "message:start": AnswerIds;
        "message:chunk": AnswerIds & {
            content: string;
        };
        "message:waiting-client": AnswerIds & {
            waitingToolCallIds: string[];
        };
        "message:answer-complete": AgoMessage;
        "message:complete": AgoMessage;
        "message:stopped": AnswerIds;
        "message:empty": AnswerIds;
        "message:error": {
            error: string;
            code: string;
            conversationId: string;
            messageId?: string;
        };
        "message:staff": AgoMessage;
        "handoff:changed": Handoff | null;
        "conversation:changed": ReturnType<typeof currentConversation>;
        "conversation:loaded": ReturnType<typeof savedConversation>;
        "conversation:title": {
            conversationId: string;
            title: string;
        };
        "toolCall:received": ToolCall;
        "toolCall:form": ToolCall;
        "function:invoke": Invocation;
        "function:awaiting-approval": Invocation;
        "function:result": {
            invocationId: string;
            result: unknown;
            error?: string;
        };
        "form:submitted": {
            name: string;
            values: Record<string, any>;
            result: unknown;
        };
        "form:error": {
            name: string;
            values: Record<string, any>;
            error: string;
        };
        "context:changed": {
            entries: Record<string, ContextEntry>;
        } | null;
        "connection:status": {
            connected: boolean;
        };
        "stream:message": Record<string, any>;
        "activity:recorded": Activity;
        "nudge:ready": Nudge;
        "nudge:shown": {
            nudge: Nudge;
        };
        "nudge:dismissed": {
            nudge: Nudge;
        };
        "nudge:accepted": {
            nudge: Nudge;
        };
        "nudge:converted": {
            nudge: Nudge;
        };
        "nudge:withdrawn": {
            nudge: Nudge;
        };
    };
    /** @import { ContextEntry, Handoff, Invocation, ToolCall } from "ago-asgi/core/types.js" */
    /** @import { Activity } from "ago-asgi/features/activity/ledger.js" */
    /** @import { Nudge } from "ago-asgi/features/nudges/types.js" */
    /** @import { currentConversation, savedConversation, snapshot } from "ago-asgi/api/snapshots.js" */
    /** @typedef {ReturnType<typeof snapshot>} AgoMessage */
    /** @typedef {{ conversationId: string, messageId: string }} AnswerIds */
    /**
     * @typedef {{
     *   "message:start": AnswerIds,
     *   "message:chunk": AnswerIds & { content: string },
     *   "message:waiting-client": AnswerIds & { waitingToolCallIds: string[] },
     *   "message:answer-complete": AgoMessage,
     *   "message:complete": AgoMessage,
     *   "message:stopped": AnswerIds,
     *   "message:empty": AnswerIds,
     *   "message:error": { error: string, code: string, conversationId: string, messageId?: string },
     *   "message:staff": AgoMessage,
     *   "handoff:changed": Handoff | null,
     *   "conversation:changed": ReturnType<typeof currentConversation>,
     *   "conversation:loaded": ReturnType<typeof savedConversation>,
     *   "conversation:title": { conversationId: string, title: string },
     *   "toolCall:received": ToolCall,
     *   "toolCall:form": ToolCall,
     *   "function:invoke": Invocation,
     *   "function:awaiting-approval": Invocation,
     *   "function:result": { invocationId: string, result: unknown, error?: string },
     *   "form:submitted": { name: string, values: Record<string, any>, result: unknown },
     *   "form:error": { name: string, values: Record<string, any>, error: string },
     *   "context:changed": { entries: Record<string, ContextEntry> } | null,
     *   "connection:status": { connected: boolean },
     *   "stream:message": Record<string, any>,
     *   "activity:recorded": Activity,
     *   "nudge:ready": Nudge,
     *   "nudge:shown": { nudge: Nudge },
     *   "nudge:dismissed": { nudge: Nudge },
     *   "nudge:accepted": { nudge: Nudge },
     *   "nudge:converted": { nudge: Nudge },
     *   "nudge:withdrawn": { nudge: Nudge },
     * }} Events
     */
    export {};
}

declare module "ago-asgi/api/page-state.js" {
    /** Lets the agent set a page's filters and the like, and read what the page then shows. */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { ContextProvider, FunctionDefinition } from "ago-asgi/core/types.js";
    import type { Schema } from "ago-asgi/api/schema.js";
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
     * @param {Needs<"browser" | "page">} parts @param {string} name @param {Control[]} controls @param {PageStateOptions} options
     * @returns {{ definitions: FunctionDefinition[], context: ContextProvider }}
     */
    export function pageState({ browser, page }: Needs<"browser" | "page">, name: string, controls: Control[], { data: source, requiresApproval, settleTimeoutMs }: PageStateOptions): {
        definitions: FunctionDefinition[];
        context: ContextProvider;
    };
}

declare module "ago-asgi/api/renderers.js" {
    /** The page's own views of tool calls, and of the text of messages. */
    import { snapshot } from "ago-asgi/api/snapshots.js";
    import type { WholeChat } from "ago-asgi/core/chat.js";
    import type { Renderer } from "ago-asgi/core/types.js";
    export type Role = "user" | "assistant" | "staff";
    export type TextRenderer = (message: ReturnType<typeof snapshot>, state: {
        complete: boolean;
        node?: Node;
    }) => Node | null | undefined;
    export class Renderers {
        #private;
        /** @param {WholeChat} chat */
        constructor(chat: WholeChat);
        /**
         * Returns the way to remove it.
         * @param {{ type?: string, tool?: string, role?: string }} target
         * @param {Renderer | TextRenderer} renderer
         */
        add({ type, tool, role }: {
            type?: string;
            tool?: string;
            role?: string;
        }, renderer: Renderer | TextRenderer): () => void;
    }
}

declare module "ago-asgi/api/widget.js" {
    /** Changes that the page's own code makes to the widget. The loader lays them over each tag's options. */
    export type WidgetOptions = {
        theme?: "auto" | "light" | "dark" | null;
        colors?: Record<string, string> | null;
        title?: string | null;
        prompt?: string | null;
        welcome?: string | null;
        placeholder?: string | null;
        icon?: string | null;
        placement?: "bubble" | "left" | "right" | "inline" | null;
        language?: string | null;
        strings?: Record<string, string> | null;
        starters?: (string | {
            label: string;
            message?: string;
            agent?: string;
        })[] | null;
        notificationMessage?: string | null;
    };
    export type Kind = [string, (value: any) => boolean];
    export class WidgetChanges {
        #private;
        /** @param {import("ago-asgi/core/parts.js").Browser} browser */
        constructor(browser: import("ago-asgi/core/parts.js").Browser);
        /** @param {WidgetOptions} options */
        update(options: WidgetOptions): void;
        /** @param {boolean} hidden */
        setHidden(hidden: boolean): void;
    }
}

declare module "ago-asgi/features/activity/ledger.js" {
    /** The context entry `activity:recent`: the last things that the visitor and the agent did on this page. */
    import type { Chat, Invocation, Page } from "ago-asgi/core/types.js";
    export type Activity = {
        ts: number;
        actor: "user" | "agent";
        name: string;
        summary: string;
        data?: unknown;
    };
    export type NewActivity = Partial<Activity> & Pick<Activity, "name" | "summary">;
    /** The page's one ledger, which the page API and cards share. It is emptied for another visitor. @param {Chat} chat */
    export function ledgerOf(chat: Chat): Ledger;
    export class Ledger {
        #private;
        /** @type {Activity[]} */
        events: Activity[];
        /** @param {Page} page */
        constructor(page: Page);
        /** @param {NewActivity} activity */
        record({ ts, actor, name, summary, data }: NewActivity): Activity;
        /** @param {Invocation} call */
        recordCall({ invocationId, functionName, arguments: values }: Invocation): void;
        /** @param {{ invocationId: string, result?: unknown, error?: string }} outcome */
        recordOutcome(outcome: {
            invocationId: string;
            result?: unknown;
            error?: string;
        }): void;
        clear(): void;
    }
}

declare module "ago-asgi/features/forms/requirements.js" {
    /** For a conversational form: which of the agent's values are usable, and which are still missing. */
    export type Values = Record<string, any>;
    export type Schema = {
        properties: Record<string, any>;
        required?: string[];
    };
    /** @type {(schema: Schema, values: Values) => { missing: string[], complete: boolean }} */
    export function statusOf({ properties, required }: Schema, values: Values): {
        missing: string[];
        complete: boolean;
    };
    /**
     * Sorts what the agent gave into typed values and the names of wrong ones.
     * @type {(schema: Schema, given: Values) => { values: Values, invalid: string[] }}
     */
    export function sift({ properties }: Schema, given: Values): {
        values: Values;
        invalid: string[];
    };
}

declare module "ago-asgi/features/nudges/signals.js" {
    /** Watches for signs that the visitor is stuck. It keeps paths, times and counts, and never what was typed. */
    import type { Snapshot } from "ago-asgi/features/nudges/types.js";
    /** @import { Snapshot } from "ago-asgi/features/nudges/types.js" */
    export const TUNING: {
        rageClickCount: number;
        rageClickWindowMs: number;
        rageClickRadiusPx: number;
        maxRecentRoutes: number;
    };
    export class Signals {
        #private;
        /**
         * @param {() => Snapshot["pageState"]} readPageState
         * @param {Partial<typeof TUNING> | undefined} tuning
         * @param {AbortSignal} signal Ends the watching.
         */
        constructor(readPageState: () => Snapshot["pageState"], tuning: Partial<typeof TUNING> | undefined, signal: AbortSignal);
        /** @returns {Omit<Snapshot, "pageState">} */
        snapshot(): Omit<Snapshot, "pageState">;
        /** @param {string} field */
        countFieldError(field: string): void;
        /**
         * Name who is here. The pages that someone else visited in this tab are forgotten.
         * @param {string} viewer
         */
        belongTo(viewer: string): void;
    }
}

declare module "ago-asgi/features/cards/types.js" {
    /** A card as the server draws it. Types only: no browser fetches this file. */
    export type CardButton = {
        label: string;
        id: string;
        function: string;
    };
    export type CardLink = {
        label: string;
        url: string;
    };
    export type Card = {
        title: string;
        text: string | null;
        image: string | null;
        badge: string | null;
        fields: {
            label: string;
            value: string;
        }[];
        buttons: (CardButton | CardLink)[];
        data: any;
    };
    export type PressOutcome = "done" | "failed" | "in_doubt" | "rejected" | "changed" | "already_running";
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
}

declare module "ago-asgi/core/model/history.js" {
    /** Turns AGO's history into messages, and merges it with what is on show. Everything here is pure. */
    import type { ConversationSummary, Message } from "ago-asgi/core/types.js";
    export type Conversation = ReturnType<typeof conversationFrom>;
    /** @param {any} wire @returns {ConversationSummary} */
    export const summaryFrom: (wire: any) => ConversationSummary;
    /** @param {any} wire The reply of `GET /conversations/{id}`. @param {string} id */
    export function conversationFrom(wire: any, id: string): {
        id: string;
        messages: Message[];
        /** Undefined if the history says nothing about it. */
        handoff: import("ago-asgi/core/types.js").Handoff | null | undefined;
        /** The answer that AGO is working on in the background, if any. @type {string | undefined} */
        blockingId: string | undefined;
        title: string;
        lastMessageDate: Date;
    };
    /**
     * The messages that the visitor is shown.
     * @param {Conversation} conversation
     * @param {string} [runningId] The answer that is still being followed, which is left as it is.
     */
    export function transcriptOf({ messages, handoff }: Conversation, runningId?: string): Message[];
    /**
     * An answer with whatever history has that it lacks. History may lag, so nothing is taken away.
     * @param {Message} answer @param {Message} saved
     */
    export function caughtUp(answer: Message, saved: Message): Message;
    /**
     * What is on show, with the messages that history has besides, in history's order.
     * @param {Message[]} shown @param {Message[]} saved
     */
    export function merged(shown: Message[], saved: Message[]): Message[];
}

declare module "ago-asgi/features/nudges/controller.js" {
    /** The controller that AGO's SDK calls `proactive`. It exists at once, and fetches the engine behind it. */
    import type { Chat } from "ago-asgi/core/types.js";
    import type { Nudge, ProactiveOptions } from "ago-asgi/features/nudges/types.js";
    export type Controller = ReturnType<typeof startNudges>;
    /** @import { Chat } from "ago-asgi/core/types.js" */
    /** @import { Engine } from "ago-asgi/features/nudges/engine.js" */
    /** @import { Nudge, ProactiveOptions } from "ago-asgi/features/nudges/types.js" */
    /** @typedef {ReturnType<typeof startNudges>} Controller */
    /**
     * Start watching for these triggers, in place of any earlier ones.
     * @param {Chat} chat
     * @param {ProactiveOptions} options
     */
    export function startNudges(chat: Chat, options: ProactiveOptions): {
        optOut(): void;
        optIn: () => void;
        isOptedOut: () => boolean;
        setEngaged: (/** @type {boolean} */ engaged: boolean) => Promise<unknown>;
        signalFieldError: (/** @type {string} */ field: string) => Promise<unknown>;
        getSignalsSnapshot: () => {
            route: string;
            dwellMs: number;
            idleMs: number;
            rageClicks: number;
            routeBounces: number;
            fieldErrors: Record<string, number>;
            recentRoutes: string[];
            pageState: Record<string, unknown> | null;
        } | null;
        getActiveNudge: () => Nudge | null;
        shown: (/** @type {Nudge} */ nudge: Nudge) => void | undefined;
        accept: (/** @type {Nudge} */ nudge: Nudge) => Promise<void | undefined>;
        dismiss: (/** @type {Nudge} */ nudge: Nudge) => void | undefined;
        withdraw: () => void | undefined;
        markConverted: (/** @type {Nudge} */ nudge: Nudge) => Promise<unknown>;
        destroy(): void;
    };
    /** Whether the widget is on the page, with the `nudges` option. @param {Chat["page"]} page */
    export const hasNudges: ({ options }: Chat["page"]) => boolean;
    /**
     * The page's controller. The `nudges` option makes one, which follows the option through page swaps and ends with it.
     * @param {Chat} chat
     */
    export function controllerOf(chat: Chat): {
        optOut(): void;
        optIn: () => void;
        isOptedOut: () => boolean;
        setEngaged: (/** @type {boolean} */ engaged: boolean) => Promise<unknown>;
        signalFieldError: (/** @type {string} */ field: string) => Promise<unknown>;
        getSignalsSnapshot: () => {
            route: string;
            dwellMs: number;
            idleMs: number;
            rageClicks: number;
            routeBounces: number;
            fieldErrors: Record<string, number>;
            recentRoutes: string[];
            pageState: Record<string, unknown> | null;
        } | null;
        getActiveNudge: () => Nudge | null;
        shown: (/** @type {Nudge} */ nudge: Nudge) => void | undefined;
        accept: (/** @type {Nudge} */ nudge: Nudge) => Promise<void | undefined>;
        dismiss: (/** @type {Nudge} */ nudge: Nudge) => void | undefined;
        withdraw: () => void | undefined;
        markConverted: (/** @type {Nudge} */ nudge: Nudge) => Promise<unknown>;
        destroy(): void;
    } | null;
}

declare module "ago-asgi/core/parts.js" {
    /**
     * The parts that `chat.js` makes a chat from. Types only.
     *
     * A function names the parts that it uses with `Needs`, and can reach no others.
     */
    import type { createAnswers } from "ago-asgi/core/answer/answers.js";
    import type { createStore } from "ago-asgi/core/model/store.js";
    import type { createApi } from "ago-asgi/core/net/http.js";
    import type { createOutbox } from "ago-asgi/core/sending/outbox.js";
    import type { createSender } from "ago-asgi/core/sending/sender.js";
    import type { createViewer } from "ago-asgi/core/session/viewer.js";
    import type { createBox } from "ago-asgi/core/storage/box.js";
    import type { createRecords } from "ago-asgi/core/storage/records.js";
    import type { Page } from "ago-asgi/core/types.js";
    export type Browser = Pick<Window, "fetch" | "localStorage" | "sessionStorage" | "document" | "navigator" | "location" | "performance" | "addEventListener" | "removeEventListener" | "setTimeout" | "clearTimeout" | "setInterval" | "clearInterval" | "frameElement"> & Pick<typeof globalThis, "BroadcastChannel" | "XMLHttpRequest">;
    export type AllParts = {
        browser: Browser;
        /**
         * What the page has registered.
         */
        page: Page;
        /**
         * What the tab and the browser keep.
         */
        records: ReturnType<typeof createRecords>;
        /**
         * The state.
         */
        store: ReturnType<typeof createStore>;
        /**
         * Keeps the draft for its author.
         */
        box: ReturnType<typeof createBox>;
        /**
         * Requests to the mount.
         */
        api: ReturnType<typeof createApi>;
        /**
         * The reply of `/config`.
         */
        config: () => Promise<any>;
        /**
         * Follows answers.
         */
        answers: ReturnType<typeof createAnswers>;
        /**
         * Messages on their way.
         */
        outbox: ReturnType<typeof createOutbox>;
        /**
         * Who is here, and which conversation they see.
         */
        viewer: ReturnType<typeof createViewer>;
        /**
         * Holds a message until the viewer is known.
         */
        sender: ReturnType<typeof createSender>;
    };
    export type Needs<Names extends keyof AllParts> = Readonly<Pick<AllParts, Names>>;
    /** @import { createAnswers } from "ago-asgi/core/answer/answers.js" */
    /** @import { createStore } from "ago-asgi/core/model/store.js" */
    /** @import { createApi } from "ago-asgi/core/net/http.js" */
    /** @import { createOutbox } from "ago-asgi/core/sending/outbox.js" */
    /** @import { createSender } from "ago-asgi/core/sending/sender.js" */
    /** @import { createViewer } from "ago-asgi/core/session/viewer.js" */
    /** @import { createBox } from "ago-asgi/core/storage/box.js" */
    /** @import { createRecords } from "ago-asgi/core/storage/records.js" */
    /** @import { Page } from "ago-asgi/core/types.js" */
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
}

declare module "ago-asgi/api/snapshots.js" {
    /** Messages and conversations as the page's own code gets them. */
    import type { Conversation } from "ago-asgi/core/model/history.js";
    import type { Chat, Message } from "ago-asgi/core/types.js";
    /** @import { Conversation } from "ago-asgi/core/model/history.js" */
    /** @import { Chat, Message } from "ago-asgi/core/types.js" */
    /** A copy, with the fields of the vendor's `AgoMessage`. @param {Message} message */
    export const snapshot: (message: Message) => {
        key: string;
        id: string;
        conversationId: string;
        role: "user" | "assistant" | "staff" | "system";
        status: string;
        sources: import("ago-asgi/core/types.js").Source[];
        followUpReplies: string[];
        attachments: import("ago-asgi/core/types.js").Attachment[];
        createdAt: Date;
        agent?: {
            id: string;
            name: string;
            displayName?: string;
        };
        error?: import("ago-asgi/core/types.js").ChatError;
        author?: string;
        event?: string;
        hidden?: boolean;
        beforePause?: string;
        lastPartKey?: number;
        parts: ({
            type: "text";
            key: number;
            text: string;
        } | {
            type: "tool";
            key: number;
            call: import("ago-asgi/core/types.js").ToolCall;
        })[];
        content: string;
        toolCalls: import("ago-asgi/core/types.js").ToolCall[];
    };
    /** The vendor's `Conversation`. @param {Conversation} conversation */
    export const savedConversation: ({ id, title, lastMessageDate, messages }: Conversation) => {
        id: string;
        title: string;
        lastMessageDate: Date;
        messages: {
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }[];
    };
    /**
     * The conversation on show. `earlier` holds what was said as a guest, on a site that carries it over sign-in.
     * @param {Chat} chat
     */
    export const currentConversation: ({ conversationId, title, handoff, messages, earlier }: Chat) => {
        id: string;
        title: string;
        handoff: import("ago-asgi/core/types.js").Handoff | null;
        messages: {
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }[];
        earlier: {
            key: string;
            id: string;
            conversationId: string;
            role: "user" | "assistant" | "staff" | "system";
            status: string;
            sources: import("ago-asgi/core/types.js").Source[];
            followUpReplies: string[];
            attachments: import("ago-asgi/core/types.js").Attachment[];
            createdAt: Date;
            agent?: {
                id: string;
                name: string;
                displayName?: string;
            };
            error?: import("ago-asgi/core/types.js").ChatError;
            author?: string;
            event?: string;
            hidden?: boolean;
            beforePause?: string;
            lastPartKey?: number;
            parts: ({
                type: "text";
                key: number;
                text: string;
            } | {
                type: "tool";
                key: number;
                call: import("ago-asgi/core/types.js").ToolCall;
            })[];
            content: string;
            toolCalls: import("ago-asgi/core/types.js").ToolCall[];
        }[];
    };
}

declare module "ago-asgi/api/schema.js" {
    /** Checks a value from the agent against the JSON Schema of a page's control. */
    export type Schema = {
        type?: string | string[];
        enum?: unknown[];
        items?: Schema;
        properties?: Record<string, Schema>;
        required?: string[];
    } & Record<string, any>;
    /** Whether null is one of its values. @type {(schema: Schema) => boolean} */
    export const allowsNull: (schema: Schema) => boolean;
    /**
     * The value as the control wants it. Throws a reason that the agent can act on.
     * @param {Schema} schema @param {unknown} given
     * @returns {unknown}
     */
    export function conform(schema: Schema, given: unknown): unknown;
}

declare module "ago-asgi/features/nudges/engine.js" {
    /** Decides when a nudge appears, and carries out the visitor's answer to it. It draws nothing. */
    import { Signals } from "ago-asgi/features/nudges/signals.js";
    import type { Chat } from "ago-asgi/core/types.js";
    import type { Nudge, ProactiveOptions } from "ago-asgi/features/nudges/types.js";
    export class Engine {
        #private;
        signals: Signals;
        /** The one nudge that waits for the visitor. @type {Nudge | null} */
        active: Nudge | null;
        /** Set by a page whose own chat is on show. */
        engaged: boolean;
        /**
         * @param {Chat} chat
         * @param {ProactiveOptions} options
         */
        constructor(chat: Chat, options: ProactiveOptions);
        destroy(): void;
        snapshot(): {
            route: string;
            dwellMs: number;
            idleMs: number;
            rageClicks: number;
            routeBounces: number;
            fieldErrors: Record<string, number>;
            recentRoutes: string[];
            pageState: Record<string, unknown> | null;
        };
        /** @param {Nudge} nudge */
        shown(nudge: Nudge): void;
        /** @param {Nudge} nudge */
        dismiss(nudge: Nudge): void;
        /** @param {Nudge} nudge */
        accept(nudge: Nudge): Promise<void>;
        /** @param {Nudge} nudge */
        markConverted(nudge: Nudge): void;
        /** Take back the waiting nudge, unanswered. */
        withdraw(): void;
    }
}

declare module "ago-asgi/core/answer/answers.js" {
    /** Knows which answer this page is following. */
    import { Turn } from "ago-asgi/core/answer/turn.js";
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { Message } from "ago-asgi/core/types.js";
    export type Answers = {
        /**
         * Makes the turn of an answer in the conversation on show.
         */
        begin: (answer: Message, own: boolean) => Turn;
        /**
         * What follows that conversation's latest answer, or did.
         */
        turn: Turn | undefined;
        /**
         * The last answer that this page asked for or continued.
         */
        ownAnswerId?: string;
        /**
         * Decisions on their way, by call.
         */
        deciding: Map<string, {
            status: string;
            reply: Promise<any>;
        }>;
    };
    /** @import { Needs } from "ago-asgi/core/parts.js" */
    /** @import { Message } from "ago-asgi/core/types.js" */
    /**
     * @typedef {object} Answers
     * @property {(answer: Message, own: boolean) => Turn} begin Makes the turn of an answer in the conversation on show.
     * @property {Turn | undefined} turn What follows that conversation's latest answer, or did.
     * @property {string} [ownAnswerId] The last answer that this page asked for or continued.
     * @property {Map<string, { status: string, reply: Promise<any> }>} deciding Decisions on their way, by call.
     */
    /** @param {Needs<"api" | "browser" | "page" | "records" | "store">} parts */
    export function createAnswers(parts: Needs<"api" | "browser" | "page" | "records" | "store">): Answers;
}

declare module "ago-asgi/core/model/store.js" {
    /** Holds a chat's state, changes it through the reducer, and tells the subscribers. */
    import { ACTIONS } from "ago-asgi/core/model/state.js";
    import type { Change, Page, State } from "ago-asgi/core/types.js";
    /** @import { Change, Page, State } from "ago-asgi/core/types.js" */
    /** @param {Pick<Page, "agent">} page @param {boolean} open */
    export function createStore(page: Pick<Page, "agent">, open: boolean): {
        dispatch: <Name extends keyof typeof ACTIONS>(action: Name, payload: Parameters<(typeof ACTIONS)[Name]>[1], change?: Change["type"] | ((before: State, after: State) => Change["type"])) => void;
        notify: (type: Change["type"]) => void;
        leave: () => void;
        /** @returns {State} */
        readonly state: State;
        /** Aborted when the conversation on show is left. */
        readonly signal: AbortSignal;
        /** @param {(change: Change) => void} listener */
        subscribe(listener: (change: Change) => void): () => undefined;
        /** Leaves the conversation for another, or for an empty one. @param {Partial<State>} fields */
        show(fields: Partial<State>): void;
    };
}

declare module "ago-asgi/core/net/http.js" {
    /** Requests to the mount, on behalf of the viewer that the chat is showing. */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { ChatError, RequestOptions } from "ago-asgi/core/types.js";
    /** @import { Needs } from "ago-asgi/core/parts.js" */
    /** @import { ChatError, RequestOptions } from "ago-asgi/core/types.js" */
    export const API = "api/sdk/v1";
    /** @param {string} kind @param {string} id @param {string} [action] */
    export const pathTo: (kind: string, id: string, action?: string) => string;
    /**
     * @param {Needs<"browser" | "page" | "records" | "store">} parts
     * @param {URL} mount
     * @param {(error: ChatError) => void} onViewerRefused Called when the server refuses a request because of who sent it.
     */
    export function createApi({ browser, page, records, store }: Needs<"browser" | "page" | "records" | "store">, mount: URL, onViewerRefused: (error: ChatError) => void): {
        request: (path: string, { body, send, method, conversationId, ...init }?: RequestOptions) => Promise<Response>;
        /** @param {string} path @param {RequestOptions} [options] @returns {Promise<any>} */
        json(path: string, options?: RequestOptions): Promise<any>;
        /**
         * Waits longer with each attempt, or as long as the server asked. The network's return cuts it short.
         * @param {number} attempt @param {ChatError} [error] @param {number} [longest] In seconds.
         * @returns {Promise<void>}
         */
        backOff(attempt: number, error?: ChatError, longest?: number): Promise<void>;
    };
}

declare module "ago-asgi/core/sending/outbox.js" {
    /**
     * Sends messages. Each has a random key, under which the tab keeps it until AGO has named its answer.
     *
     * If the reply is lost, or the page is left first, `settle.js` asks the server what became of that key.
     */
    import type { Turn } from "ago-asgi/core/answer/turn.js";
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { ChatError, Outgoing, SendOptions } from "ago-asgi/core/types.js";
    export type Entry = {
        /**
         * Empty if the message is hidden.
         */
        text: string;
        fileNames: string[];
        /**
         * Empty if the message begins one.
         */
        conversationId: string;
        /**
         * The id of the last message before it.
         */
        after?: string;
        /**
         * A starter's agent, which keeps the conversation.
         */
        agentId?: string;
        /**
         * The visitor has stopped its answer, and AGO has yet to hear of that.
         */
        stopped?: boolean;
        /**
         * It has gone back to its sender, though it may have arrived.
         */
        returned?: boolean;
        /**
         * Since then, the server has said that it has no record of it.
         */
        checked?: boolean;
        /**
         * This tab is a copy of the one that sent it, and runs none of its functions.
         */
        copied?: boolean;
    };
    /** @import { Turn } from "ago-asgi/core/answer/turn.js" */
    /** @import { Needs } from "ago-asgi/core/parts.js" */
    /** @import { ChatError, Outgoing, SendOptions, Session } from "ago-asgi/core/types.js" */
    /**
     * What the tab keeps of a message.
     * @typedef {object} Entry
     * @property {string} text Empty if the message is hidden.
     * @property {string[]} fileNames
     * @property {string} conversationId Empty if the message begins one.
     * @property {string} [after] The id of the last message before it.
     * @property {string} [agentId] A starter's agent, which keeps the conversation.
     * @property {boolean} [stopped] The visitor has stopped its answer, and AGO has yet to hear of that.
     * @property {boolean} [returned] It has gone back to its sender, though it may have arrived.
     * @property {boolean} [checked] Since then, the server has said that it has no record of it.
     * @property {boolean} [copied] This tab is a copy of the one that sent it, and runs none of its functions.
     */
    /** @param {Needs<"answers" | "api" | "box" | "browser" | "page" | "records" | "store">} parts */
    export function createOutbox(parts: Needs<"answers" | "api" | "box" | "browser" | "page" | "records" | "store">): {
        asked: Map<string, {
            text: string;
            options: SendOptions;
        }>;
        /** By key. @returns {Record<string, Entry>} */
        entries: (viewer?: string) => Record<string, Entry>;
        /** Changes an entry, if it is still there. Null removes it. @param {string} key @param {Partial<Entry> | null} fields */
        update(key: string, fields: Partial<Entry> | null, viewer?: string): void;
        /** @param {string} key */
        isQueued: (key: string) => boolean;
        /** @param {string} key */
        isFollowed: (key: string) => boolean;
        /** The key of this conversation's newest message, if the next page would have to ask whether it arrived. */
        pendingKey(): string;
        /** Asks the server about messages whose reply was lost. If that fails, the next check asks again. */
        settle(): void;
        /**
         * Puts a message on show with its empty answer, and returns that answer's turn.
         * @param {string} key @param {Entry} entry @param {File[]} [files]
         */
        show(key: string, entry: Entry, files?: File[]): Turn;
        /** @param {Turn} turn @param {Response} [response] Without it, the answer is found by its key. */
        follow(turn: Turn, response?: Response): Promise<void>;
        /** @param {Outgoing} outgoing @param {string} text @param {SendOptions} options @param {boolean} byVisitor */
        post({ key }: Outgoing, text: string, options: SendOptions, byVisitor: boolean): Promise<Turn>;
        /**
         * Takes back a message that failed, and returns its text and files to their author, wherever they now are.
         * @param {Outgoing} outgoing
         * @param {ChatError} error
         * @returns {boolean} Whether the author is to be told of the failure.
         */
        giveBack({ key, text, files, viewer }: Outgoing, error: ChatError): boolean;
    };
}

declare module "ago-asgi/core/sending/sender.js" {
    /** The ways to send a message. Each holds it until its viewer and conversation are there, then hands it to the outbox. */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { SendOptions } from "ago-asgi/core/types.js";
    /** @param {Needs<"answers" | "api" | "browser" | "outbox" | "page" | "records" | "store" | "viewer">} parts */
    export function createSender(parts: Needs<"answers" | "api" | "browser" | "outbox" | "page" | "records" | "store" | "viewer">): {
        /**
         * Sends for the page's own code, which hears of a failure by the rejection.
         * @param {string} text
         * @param {SendOptions} options
         */
        ask(text: string, options: SendOptions): Promise<import("ago-asgi/core/answer/turn.js").Turn | undefined>;
        send(text: string, files?: File[], options?: SendOptions): Promise<boolean>;
        retry(key?: string): Promise<boolean>;
        stop(): Promise<{
            status: string;
            messageStatus?: string;
        } | null>;
    };
}

declare module "ago-asgi/core/session/viewer.js" {
    /** Finds out who is at the browser before anything is shown, and empties the chat when that changes. */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { ChatError } from "ago-asgi/core/types.js";
    export type Parts = Needs<"answers" | "api" | "box" | "browser" | "outbox" | "page" | "records" | "store">;
    /** @param {Parts} parts */
    export function createViewer(parts: Parts): {
        /** Whether the chat has been used on this page. */
        wanted: boolean;
        /** @returns {Promise<void>} */
        start(): Promise<void>;
        /**
         * Makes sends wait while a conversation loads, and fail if it does not, so that none lands in another conversation.
         * @param {Promise<unknown>} work
         * @returns {Promise<void>}
         */
        load(work: Promise<unknown>): Promise<void>;
        /**
         * Rejects unless the chat is usable, by the same person as before.
         * @param {string} [expected] Who that is, if not whoever the page's latest settings lead to.
         */
        ready(expected?: string): Promise<void>;
        /** Whether `ready` would have nothing to wait for. */
        isReady: () => boolean;
        /** Holds the page's next calls until this is over. @param {Promise<unknown>} work */
        holdFor(work: Promise<unknown>): Promise<unknown>;
        /** Asks again who is here. @returns {Promise<void>} */
        check(): Promise<void>;
        blank: (error?: ChatError, keepsBox?: boolean) => void;
        restart(): Promise<void>;
        /** The server refused a request because of who sent it. @param {ChatError} error */
        lose(error: ChatError): void;
        newChat(): void;
        /** Goes to a conversation. @param {string} id @param {boolean} [own] Whether to run the functions that it waits for. */
        pick(id: string, own?: boolean): Promise<void>;
    };
}

declare module "ago-asgi/core/storage/box.js" {
    /**
     * Keeps what the visitor has written safe through page loads and changes of viewer.
     *
     * While the viewer is known, their draft is in the tab's record. While nobody is, it is among the unsent texts.
     * One person's words never reach another's box.
     */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { Session, Stored } from "ago-asgi/core/types.js";
    /** @import { Needs } from "ago-asgi/core/parts.js" */
    /** @import { Session, Stored } from "ago-asgi/core/types.js" */
    /** @import { Unsent } from "ago-asgi/core/storage/records.js" */
    /** @param {Needs<"records" | "store">} parts */
    export function createBox({ records, store }: Needs<"records" | "store">): {
        text: () => string;
        park: (viewer: string, draft: string, files: File[]) => void;
        saveUnsent: () => void;
        /**
         * The box for a viewer who has just been named: what was saved, what waited for them, and what was typed meanwhile.
         * @param {Session} session
         * @param {Stored} record Theirs, or that of the guest that they were.
         */
        claim({ viewer, signed_in: signedIn }: Session, { viewer: author, draft: saved }: Stored): {
            draft: string;
            files: File[];
        };
        /** Other pages have used this tab's storage while this one was in the back-forward cache. */
        reread(): void;
        forget(): void;
    };
}

declare module "ago-asgi/core/storage/records.js" {
    /** All that the browser keeps of a chat, which is never a transcript. docs/reference/page-api.md lists the keys. */
    import type { Browser } from "ago-asgi/core/parts.js";
    import type { Session, Stored } from "ago-asgi/core/types.js";
    import type { Area } from "ago-asgi/core/storage/json.js";
    export type Unsent = {
        viewer?: string;
        draft?: string;
    };
    /** In `sessionStorage` it is this tab's chat. In `localStorage` it names the conversation that a new tab opens. */
    export const CHAT = "ago:v1:chat";
    /** Not `randomUUID`, which plain HTTP pages lack. */
    export const randomId: () => string;
    /** @param {Browser} browser */
    export function createRecords(browser: Browser): {
        /** Decisions that are on their way. The page may unload before the reply comes. */
        deciding: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** Messages that are on their way, by key. */
        outbox: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** The first release's outbox, by text. `session/restore.js` empties it. */
        sending: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** How far each browser function call of the running answer has come. */
        calls: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** Half-filled forms, and whatever else a feature keeps for the tab. */
        notes: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        chat: (area?: Area) => Stored;
        ledger: (area: Area, name: string) => {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** Drops what the tab holds for anyone else. @param {string} viewer */
        keepOnly: (viewer: string) => void;
        decisions: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        ratings: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        read: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** The agent of each conversation that a starter began with one of its own. */
        agents: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** How many staff messages are unread, in each conversation where more may come. */
        watched: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** The `earlier` and `guestId` of each conversation that began as a guest's. */
        carried: {
            /** @param {string} viewer @returns {Record<string, any>} */
            all: (viewer: string) => Record<string, any>;
            /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
            set(viewer: string, id: string, value: unknown): void;
            entries: () => any[];
            /** @param {string} viewer */
            keepOnly: (viewer: string) => boolean;
        };
        /** @returns {string | null} */
        guestChat: () => string | null;
        /** @param {string | null} viewer */
        noteGuestChat: (viewer: string | null) => boolean;
        /** @param {boolean} [renew] */
        guestId(renew?: boolean): string;
        /**
         * This viewer's record, from the tab or else from the browser. From now on, records are written for their tenant.
         * @param {Session} session
         * @returns {Stored | undefined}
         */
        findChat({ viewer, tenant }: Session): Stored | undefined;
        /** Returns false where storage is blocked. @param {Stored} record */
        writeTab: (record: Stored) => boolean;
        /** @param {Stored} fields */
        updateTab: (fields: Stored) => boolean;
        /**
         * Other tabs hear of this, and check their viewer if it names another.
         * A tab in which nothing has happened writes nothing, so it does not displace the one in use.
         * @param {Stored} record @param {string} [questionId] The question that waits, if one does.
         */
        share({ viewer, agent, conversationId, handoff, waiting, turn }: Stored, questionId?: string): void;
        /** Tells other tabs that nobody is signed in. A tenant's own record stays, for when its viewer is back. */
        shareSignOut: () => boolean;
        /** @returns {Unsent[]} */
        unsent(): Unsent[];
        /** @param {Unsent[]} entries */
        writeUnsent(entries: Unsent[]): void;
    };
}

declare module "ago-asgi/core/answer/turn.js" {
    /**
     * Follows one answer to its end: across pauses, by replay after a break, and from history when replay is gone.
     * It never sends the visitor's message again. The answer and the turn's phase are in the state; this only drives them.
     */
    import type { Needs } from "ago-asgi/core/parts.js";
    import type { ChatError, Message, TurnState } from "ago-asgi/core/types.js";
    export type Parts = Needs<"answers" | "api" | "browser" | "page" | "records" | "store">;
    export class Turn {
        #private;
        parts: Readonly<Pick<import("ago-asgi/core/parts.js").AllParts, "answers" | "api" | "browser" | "page" | "records" | "store">>;
        key: string;
        own: boolean;
        /** Tries since the last progress. */
        attempts: number;
        lastEventId: string;
        /** The answer as history had it when this page began to follow it. @type {Message | undefined} */
        saved: Message | undefined;
        /** @type {import("ago-asgi/core/answer/calls.js").Calls | undefined} */
        calls: import("ago-asgi/core/answer/calls.js").Calls | undefined;
        /** Called when AGO names the answer. @type {(conversationId?: string) => void} */
        onNamed: (conversationId?: string) => void;
        /** Aborted when nothing more should be done for this answer. */
        signal: AbortSignal;
        /** Aborts only the request that sends the message, which goes on if the visitor opens another conversation. */
        requestSignal: AbortSignal;
        /** @type {Promise<Message>} */
        ended: Promise<Message>;
        /** @param {Parts} parts @param {Message} answer @param {boolean} own Whether this tab runs its functions. */
        constructor(parts: Parts, answer: Message, own: boolean);
        get answer(): Message;
        get over(): boolean;
        get paused(): boolean;
        /** Where the rest of the answer comes from. @returns {TurnState["source"]} */
        get source(): TurnState["source"];
        set source(source: TurnState["source"]);
        /** @param {boolean} connected */
        setConnected(connected: boolean): void;
        /** @param {Response} [response] The stream that a send opened. Without it, the turn is replayed. */
        follow(response?: Response): Promise<void>;
        /** @param {Response} response */
        read(response: Response): Promise<void>;
        /** @param {any} frame */
        apply(frame: any): void;
        /** Shows the stop at once, even if AGO has yet to name the answer that it must stop. */
        stop(): Promise<{
            status: string;
            messageStatus?: string;
        } | null>;
        /** A person replies in place of the agent. */
        handOver(): void;
        /** @param {ChatError} [failure] */
        end(failure?: ChatError): void;
        /**
         * The visitor has gone to another conversation or page, or the message was refused. Any answer goes on without us.
         */
        abandon(): void;
    }
    /**
     * Tells AGO to stop an answer. After a passing failure it resolves with null, and goes on trying.
     * @param {Needs<"api" | "browser" | "store">} parts @param {string} id @param {string} [conversationId]
     * @returns {Promise<{ status: string, messageStatus?: string } | null>}
     */
    export function postStop(parts: Needs<"api" | "browser" | "store">, id: string, conversationId?: string, attempt?: number): Promise<{
        status: string;
        messageStatus?: string;
    } | null>;
}

declare module "ago-asgi/core/model/state.js" {
    /** The chat's state, and the pure reducer that is the only way to change it. `types.js` explains each field. */
    import type { CallStatus, ChatError, Message, Outgoing, State, TurnState } from "ago-asgi/core/types.js";
    /** @import { CallStatus, ChatError, Message, Outgoing, State, TurnPhase, TurnState } from "ago-asgi/core/types.js" */
    /** The `event` that ends `earlier` if a person had the guest's conversation at sign-in. */
    export const LEFT_BEHIND = "handoff_left_behind";
    /** @type {State} */
    export const INITIAL: State;
    /** Several texts as one draft, without blanks or repeats. @param {(string | undefined)[]} texts */
    export const joinTexts: (...texts: (string | undefined)[]) => string;
    /** @param {State} state @param {string} key */
    export const messageWithKey: (state: State, key: string) => Message | undefined;
    /** Everything that can happen. Each takes the state and what happened, and returns the next state. */
    export const ACTIONS: {
        /** @type {(state: State, open: boolean) => State} */
        toggled: (state: State, open: boolean) => State;
        /** @type {(state: State, box: { draft?: string, files?: File[] }) => State} */
        edited: (state: State, box: {
            draft?: string;
            files?: File[];
        }) => State;
        /**
         * Puts text and files back in the box, before whatever has been written since.
         * @type {(state: State, message: { text: string, files?: File[] }) => State}
         */
        givenBack: (state: State, message: {
            text: string;
            files?: File[];
        }) => State;
        /** @type {(state: State, error: ChatError | null) => State} */
        noticed: (state: State, error: ChatError | null) => State;
        /** @type {(state: State, viewer: Pick<State, "session" | "lastViewer" | "draft" | "files">) => State} */
        viewerNamed: (state: State, viewer: Pick<State, "session" | "lastViewer" | "draft" | "files">) => State;
        /** @type {(state: State, nothing: null) => State} */
        viewerForgotten: (state: State, nothing: null) => State;
        /**
         * What this browser remembers for the viewer.
         * @type {(state: State, facts: Pick<State, "decisions" | "ratings" | "read" | "watched">) => State}
         */
        recalled: (state: State, facts: Pick<State, "decisions" | "ratings" | "read" | "watched">) => State;
        /** @type {(state: State, lost: { error?: ChatError, keepsBox?: boolean }) => State} */
        viewerLost: (state: State, lost: {
            error?: ChatError;
            keepsBox?: boolean;
        }) => State;
        /** Another conversation, or an empty one. @type {(state: State, conversation: Partial<State>) => State} */
        shown: (state: State, conversation: Partial<State>) => State;
        /** @type {(state: State, error: ChatError) => State} */
        loadFailed: (state: State, error: ChatError) => State;
        /** History has more than is on show. @type {(state: State, news: Partial<State>) => State} */
        refreshed: (state: State, news: Partial<State>) => State;
        /** @type {(state: State, outgoing: Outgoing) => State} */
        queued: (state: State, outgoing: Outgoing) => State;
        /**
         * The last of the messages is the empty answer.
         * @type {(state: State, sent: { key: string, own: boolean, messages: Message[] }) => State}
         */
        sent: (state: State, sent: {
            key: string;
            own: boolean;
            messages: Message[];
        }) => State;
        /** @type {(state: State, upload: { key: string, uploaded: number }) => State} */
        uploaded: (state: State, upload: {
            key: string;
            uploaded: number;
        }) => State;
        accepted(state: State, key: string): State;
        /** Takes a message back, with its empty answer. @type {(state: State, key: string) => State} */
        withdrawn: (state: State, key: string) => State;
        received(state: State, received: {
            key: string;
            frame: any;
        }): State;
        /** @type {(state: State, answer: Message) => State} */
        revised: (state: State, answer: Message) => State;
        /** @type {(state: State, turn: TurnState | null) => State} */
        followed: (state: State, turn: TurnState | null) => State;
        /** @type {(state: State, connected: boolean) => State} */
        connectionChanged: (state: State, connected: boolean) => State;
        ended(state: State, ended: {
            key: string;
            answer?: Message;
        }): State;
        /**
         * Gives a call a new status, unless it has already ended.
         * @type {(state: State, step: { id: string, status: CallStatus }) => State}
         */
        advanced: (state: State, step: {
            id: string;
            status: CallStatus;
        }) => State;
        /** @type {(state: State, decisions: State["decisions"]) => State} */
        decided: (state: State, decisions: State["decisions"]) => State;
    };
    /** Whether an answer keeps the visitor from sending. @param {State} state */
    export const isAnswering: ({ turn }: State) => boolean;
    /** What is worked out from the state. */
    export const DERIVED: {
        /** @param {State} state */
        busy: (state: State) => boolean;
        /** @param {State} state */
        signedIn: (state: State) => boolean;
        /** @param {State} state */
        question({ messages }: State): import("ago-asgi/core/types.js").ToolCall | undefined;
        /** @param {State} state */
        unread({ messages, read, conversationId }: State): number;
        /** @param {State} state */
        elsewhere: ({ watched, conversationId }: State) => string[];
        /** @param {State} state */
        leftBehind: ({ earlier, messages }: State) => boolean;
    };
    /** Whether the launcher has something to show, or soon may. @param {State} state */
    export const isWaiting: (state: State) => boolean;
}

declare module "ago-asgi/core/storage/json.js" {
    /** JSON in the browser's storage. Any access may throw, and what could not be stored then lasts as long as the page. */
    export type Area = "localStorage" | "sessionStorage";
    /** @typedef {"localStorage" | "sessionStorage"} Area */
    /** @param {Pick<Window, Area | "frameElement">} browser */
    export function storageOf(browser: Pick<Window, Area | "frameElement">): {
        /** @param {Area} area @param {string} key @returns {any} */
        read(area: Area, key: string): any;
        /**
         * Null removes the key. Returns whether the value will outlast the page.
         * @param {Area} area @param {string} key @param {unknown} value
         */
        write(area: Area, key: string, value: unknown): boolean;
    };
}

declare module "ago-asgi/core/answer/calls.js" {
    /**
     * Runs the browser functions that the agent calls, hands in their results, and continues the paused turn.
     *
     * The tab notes how far each call has come, so that the next page neither asks the visitor again nor runs again a
     * function that has returned.
     */
    import type { Turn } from "ago-asgi/core/answer/turn.js";
    export type Outcome = {
        result?: any;
        error?: string;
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
        departure?: {
            id: string;
            go: () => unknown;
        };
        departing?: Promise<void>;
        /**
         * The wait for the page to be ready, which the calls of one pause share.
         */
        gate?: Promise<void>;
    };
    export type Progress = {
        /**
         * The visitor has been asked to allow it.
         */
        asked?: boolean;
        /**
         * The visitor has allowed it.
         */
        approved?: boolean;
        /**
         * What it gave.
         */
        outcome?: Outcome;
        /**
         * It has yet to take the visitor to another page.
         */
        leaves?: boolean;
        /**
         * The address that it began to navigate from.
         */
        from?: string;
    };
    /** Runs a call once, if it is a browser function's and AGO still waits for it. @param {Turn} turn @param {string} id */
    export function takeOn(turn: Turn, id: string): void;
    /**
     * Opens the stream that follows a pause. It does not wait for `resume.ready`, which AGO may leave out.
     * Returns nothing when it is worth looking at the turn again first.
     * @param {Turn} turn
     */
    export function resume(turn: Turn): Promise<Response | undefined>;
}
