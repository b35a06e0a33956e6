/** What the page around the chat provides: options, functions, context, renderers and event handlers. */

import { load } from "./http.js";

/** @import { Config, ContextEntry, ContextProvider, FunctionDefinition, Options, Renderer } from "./types.js" */

/**
 * Runs someone else's callback, whose failure must not break the chat.
 * @template T
 * @param {() => T} callback
 */
export function guarded(callback) {
  try {
    return callback();
  } catch (error) {
    reportError(error);
  }
}

/** @type {ContextProvider} */
export const browserPage = () => ({ name: "Browser page", data: { url: location.href, title: document.title } });

export class Page {
  /** @type {Config} */
  config = {};
  /** @type {Map<string, FunctionDefinition>} */
  functions = new Map();
  /** @type {Map<string, ContextProvider>} */
  context = new Map();
  /** @type {Map<string, Renderer>} */
  renderers = new Map();
  /** @type {Map<string, Set<(data: any) => void>>} */
  handlers = new Map();
  /** @type {((turn: { conversationId: string, messageId: string }) => unknown) | undefined} */
  resumeGate;
  /** When a function was last registered. */
  changedAt = 0;
  /** @type {{ definition: FunctionDefinition, context: ContextProvider } | undefined} */
  #routed;

  /** @returns {Options} */
  get options() {
    return Reflect.get(globalThis, Symbol.for("ago.options")) ?? {};
  }

  get agent() {
    return this.config.agent ?? this.config.defaultAgentId ?? this.options.agent ?? "";
  }

  /** @param {string} event @param {unknown} data */
  emit(event, data) {
    for (const handler of [...(this.handlers.get(event) ?? [])]) guarded(() => handler(data));
  }

  async loadRoutes() {
    const { routes } = this.options;
    this.#routed = routes?.length ? (await load("navigation")).navigation(routes) : undefined;
  }

  /** The page's own navigation function wins over the `routes` option's. */
  get definitions() {
    const routed = this.#routed?.definition;
    return [...this.functions.values(), ...(routed && !this.functions.has(routed.name) ? [routed] : [])];
  }

  schemas() {
    return this.definitions.map(({ name, description, parameters }) => ({ name, description, parameters }));
  }

  contextSnapshot() {
    const providers = new Map([
      ["current-page", this.#routed?.context],
      ["browser-page", this.options.pageContext ? browserPage : undefined],
      ...this.context,
    ]);
    /** @type {Record<string, ContextEntry>} */
    const entries = {};
    for (const [key, provider] of providers) {
      // Copying here finds an entry that has no JSON form, before it can fail the whole message.
      const entry = guarded(() => JSON.parse(JSON.stringify(provider?.() ?? null)));
      if (entry) entries[key] = entry;
    }
    return Object.keys(entries).length ? { entries } : null;
  }

  /** What AGO is told of this page, with each message and each continue. */
  async describe() {
    await this.loadRoutes();
    const functions = this.schemas();
    return {
      client_functions: functions.length ? functions : undefined,
      client_context: this.contextSnapshot() ?? undefined,
    };
  }
}
