/** The chat as the page's own code sees it, under the names of the vendor's `AgoClient`. */

import { execute } from "./calls.js";
import { guarded } from "./chat.js";
import { AgoError, load, pathTo } from "./http.js";
import { newMessage, snapshot } from "./messages.js";
import { navigation } from "./navigation.js";
import { browserPage, contextSnapshot, schemas } from "./offer.js";
import { companionOf, pageState } from "./page-state.js";
import { guestId, store, stored, UNSENT, write } from "./storage.js";

/** @import { ChatState } from "./chat.js" */
/** @import { Control, PageStateOptions } from "./page-state.js" */
/** @import { Config, ContextEntry, ContextProvider, FeedbackDetails } from "./types.js" */
/** @import { FunctionDefinition, FunctionHandler, Renderer, Route, SendOptions } from "./types.js" */

/** @typedef {((data: any) => void) & { original?: (data: any) => void }} Handler */

const CONFIG_KEYS = [
  "getHeaders",
  "agent",
  "defaultAgentId",
  "metadata",
  "clientFunctionsMode",
  "approvalPolicy",
  "maxFunctionResultBytes",
];
const IDENTITY_KEYS = ["userEmail", "userJwt", "permission", "widgetId"];

/** @param {string} message */
const invalidRegistration = (message) => new AgoError(message, "function_invalid_registration");
const turnRunning = () => new AgoError("Wait for the answer, or stop it.", "turn_running");

export class AgoClient {
  #chat;
  #page;
  /** A check of the viewer that a change of headers or a reset set off. @type {Promise<unknown> | undefined} */
  #checking;
  /** A message that waits for the viewer or its conversation. @type {{ stopped: boolean } | undefined} */
  #held;

  /** @param {ChatState} chat */
  constructor(chat) {
    this.#chat = chat;
    this.#page = chat.page;
    // What a page that draws its own chat must also know of.
    let handoff = "null";
    chat.subscribe((change) => {
      if (change.type === "message" && change.message.role === "staff") {
        chat.page.emit("message:staff", snapshot(change.message));
      }
      if (change.type === "reset") chat.page.emit("conversation:changed", this.#shown());
      if (change.type === "text" || handoff === JSON.stringify(chat.handoff)) return;
      handoff = JSON.stringify(chat.handoff);
      chat.page.emit("handoff:changed", chat.handoff);
    });
  }

  // Messages

  /**
   * Resolves when the whole turn is over, pauses included.
   * @param {string} content
   * @param {SendOptions} [options]
   */
  async sendMessage(content, options = {}) {
    const chat = this.#chat;
    const { conversationId } = options;
    const held = { stopped: false };
    try {
      if (this.#held && !this.#held.stopped) throw turnRunning();
      this.#held = held;
      await this.#ready();
      if (conversationId && conversationId !== chat.conversationId && !held.stopped) {
        if (chat.busy) throw turnRunning();
        await chat.switchTo(conversationId);
        if (conversationId !== chat.conversationId) throw new AgoError("That conversation was left.", "not_found");
      }
    } catch (caught) {
      const error = /** @type {AgoError} */ (caught);
      this.#page.emit("message:error", { error: error.message, code: error.code, conversationId: chat.conversationId });
      throw error;
    } finally {
      if (this.#held === held) this.#held = undefined;
    }
    if (held.stopped) {
      return snapshot(newMessage("assistant", { conversationId: chat.conversationId, status: "CANCELED" }));
    }
    const turn = await chat.ask(String(content ?? ""), { ...options, files: [...(options.files ?? [])] });
    return this.#outcome(turn);
  }

  stop() {
    if (this.#held) this.#held.stopped = true;
    return this.#chat.stop();
  }

  /** @param {string} messageId */
  async stopMessage(messageId) {
    const chat = await this.#ready();
    if (chat.busy && chat.turn?.message.id === messageId) return chat.stop();
    const reply = await chat.api.json(pathTo("messages", messageId, "/stop"), { method: "POST" });
    return { status: reply.status, messageStatus: reply.message_status };
  }

  isGenerating() {
    return this.#chat.busy || this.#held?.stopped === false;
  }

  /**
   * A paused turn continues by itself, so this only waits for it.
   * @param {string} messageId
   */
  async continueMessage(messageId) {
    const { turn } = await this.#ready();
    if (turn?.message.id !== messageId) throw new AgoError("That answer is not the one being followed.", "not_found");
    return this.#outcome(turn);
  }

  /**
   * Opens the conversation, which runs the functions that it is waiting for.
   * @param {{ id: string }} conversation
   */
  async resumePendingClientFunctions({ id }) {
    const chat = await this.#checked();
    await chat.switchTo(id, true);
    return chat.busy && chat.turn ? this.#outcome(chat.turn) : null;
  }

  /** @param {(turn: { conversationId: string, messageId: string }) => unknown} gate */
  registerResumeGate(gate) {
    this.#page.resumeGate = gate;
    return () => {
      if (this.#page.resumeGate === gate) this.#page.resumeGate = undefined;
    };
  }

  // Conversations

  /** The one that the panel shows and `sendMessage` adds to. */
  async getCurrentConversation() {
    await this.#ready();
    return this.#shown();
  }

  /** @param {{ page?: number, pageSize?: number }} [options] */
  async getConversations({ page, pageSize } = {}) {
    return (await this.#checked()).listConversations(page, pageSize);
  }

  /** @param {string} conversationId */
  async getConversation(conversationId) {
    const { api } = await this.#ready();
    const history = await load("history");
    const conversation = history.forPage(await history.read(api, conversationId));
    this.#page.emit("conversation:loaded", conversation);
    return conversation;
  }

  /** @param {string} conversationId */
  async getMessages(conversationId) {
    return (await this.getConversation(conversationId)).messages;
  }

  // Tool calls, forms and feedback

  /** @param {string} toolCallId @param {object} formData */
  submitToolCallForm(toolCallId, formData) {
    return this.#chat.submitForm(toolCallId, formData);
  }

  /** @param {string} toolCallId */
  confirmToolCall(toolCallId) {
    return this.#chat.decide(toolCallId, true);
  }

  /** @param {string} toolCallId */
  rejectToolCall(toolCallId) {
    return this.#chat.decide(toolCallId, false);
  }

  /** @param {string} invocationId */
  async approveFunction(invocationId) {
    this.#chat.approvals.get(invocationId)?.(true);
  }

  /** @param {string} invocationId */
  async rejectFunction(invocationId) {
    this.#chat.approvals.get(invocationId)?.(false);
  }

  /** @param {string} name */
  async getFormCollector(name) {
    return (await this.#ready()).api.json(pathTo("forms", name));
  }

  /** @param {string} name @param {object} values */
  async submitFormCollector(name, values) {
    const { api, conversationId } = await this.#ready();
    return api.json(pathTo("forms", "submit"), {
      body: { name, values, conversation_id: conversationId || undefined },
    });
  }

  /** @param {string} messageId @param {"positive" | "negative"} rating @param {FeedbackDetails} [details] */
  submitFeedback(messageId, rating, details) {
    return this.#chat.feedback(messageId, rating, details);
  }

  /**
   * Rates the conversation's last answer, and returns that answer's id.
   * @param {string} conversationId @param {"positive" | "negative"} rating
   * @param {FeedbackDetails & { lastMessageId?: string }} [details]
   */
  async submitConversationFeedback(conversationId, rating, details = {}) {
    const id =
      details.lastMessageId ??
      (await this.getMessages(conversationId)).findLast(({ role, hidden }) => role === "assistant" && !hidden)?.id;
    if (!id) throw new AgoError("This conversation has no answer to rate.", "feedback_no_message");
    await this.submitFeedback(id, rating, details);
    return id;
  }

  // Functions

  /**
   * @param {FunctionDefinition | string} nameOrDefinition
   * @param {FunctionHandler} [handler]
   * @param {Omit<FunctionDefinition, "name" | "handler">} [schema]
   */
  registerFunction(nameOrDefinition, handler, schema) {
    const definition = /** @type {FunctionDefinition} */ (
      typeof nameOrDefinition === "string" ? { ...schema, name: nameOrDefinition, handler } : { ...nameOrDefinition }
    );
    const { name } = definition;
    if (
      typeof name !== "string" ||
      !name.trim() ||
      typeof definition.handler !== "function" ||
      !definition.parameters
    ) {
      throw invalidRegistration("A function needs a name, parameters and a handler.");
    }
    if (/^\s*host__/i.test(name)) throw invalidRegistration(`Rename "${name}": the prefix host__ is the server's.`);
    this.#page.functions.set(name, { ...definition, description: definition.description ?? "" });
    this.#page.changedAt = performance.now();
  }

  /** @param {FunctionDefinition | FunctionDefinition[]} definitions */
  register(definitions) {
    for (const definition of [definitions].flat()) this.registerFunction(definition);
  }

  /** @param {string} name */
  unregisterFunction(name) {
    return this.#page.functions.delete(name);
  }

  getRegisteredFunctions() {
    return schemas(this.#page);
  }

  /**
   * Runs a function here and now, and tells AGO nothing.
   * @param {string} name
   * @param {Record<string, unknown>} [values]
   */
  async executeClientFunction(name, values = {}) {
    return execute(this.#page, name, values, (go) => void go());
  }

  /** @param {(path: string) => unknown} navigate @param {Route[]} routes */
  registerNavigationFunction(navigate, routes) {
    const { definition, context } = navigation(routes, navigate);
    this.registerFunction(definition);
    this.addDynamicContext("current-page", context);
  }

  unregisterNavigationFunction() {
    this.unregisterFunction("navigateToPage");
    this.removeDynamicContext("current-page");
  }

  /** @param {Control[]} controls @param {PageStateOptions} [options] */
  registerPageStateFunction(controls, options = {}) {
    const name = options.functionName ?? "setPageState";
    const { definitions, context } = pageState(this.#page, name, controls, options);
    this.unregisterFunction(companionOf(name));
    this.register(definitions);
    this.addDynamicContext(`page-state:${name}`, context);
  }

  unregisterPageStateFunction(name = "setPageState") {
    this.unregisterFunction(name);
    this.unregisterFunction(companionOf(name));
    this.removeDynamicContext(`page-state:${name}`);
  }

  // Context

  /** @param {string} key @param {ContextEntry} entry */
  setContext(key, entry) {
    this.addDynamicContext(key, () => entry);
  }

  /** @param {string} key */
  removeContext(key) {
    return this.removeDynamicContext(key);
  }

  /** @param {string} key @param {ContextProvider} provider */
  addDynamicContext(key, provider) {
    this.#page.context.set(key, provider);
    this.notifyContextChanged();
  }

  /** @param {string} key */
  removeDynamicContext(key) {
    const removed = this.#page.context.delete(key);
    if (removed) this.notifyContextChanged();
    return removed;
  }

  enableAutoPageContext() {
    this.addDynamicContext("browser-page", browserPage);
  }

  getContextSnapshot() {
    return contextSnapshot(this.#page);
  }

  notifyContextChanged() {
    // A provider may not be ready to run until a message is sent, so none runs unless someone listens.
    if (this.#page.handlers.get("context:changed")?.size) this.#page.emit("context:changed", this.getContextSnapshot());
  }

  // Events

  /** @param {string} event @param {Handler} handler */
  on(event, handler) {
    const { handlers } = this.#page;
    handlers.set(event, (handlers.get(event) ?? new Set()).add(handler));
  }

  /** @param {string} event @param {Handler} handler */
  off(event, handler) {
    /** @type {Set<Handler>} */
    const handlers = this.#page.handlers.get(event) ?? new Set();
    for (const known of handlers) if (known === handler || known.original === handler) handlers.delete(known);
  }

  /** @param {string} event @param {Handler} handler */
  once(event, handler) {
    /** @type {Handler} */
    const single = (data) => {
      this.off(event, single);
      handler(data);
    };
    single.original = handler;
    this.on(event, single);
  }

  /** @param {string} event @param {{ timeout?: number }} [options] @returns {Promise<any>} */
  waitFor(event, { timeout } = {}) {
    return new Promise((resolve, reject) => {
      this.once(event, resolve);
      if (!timeout) return;
      setTimeout(() => {
        this.off(event, resolve);
        reject(new AgoError(`No "${event}" came within ${timeout} ms.`, "timeout"));
      }, timeout);
    });
  }

  // The panel and the visitor

  open() {
    this.#chat.setOpen(true);
    document.dispatchEvent(new Event("ago:open"));
  }

  close() {
    this.#chat.setOpen(false);
  }

  /**
   * Empties the chat and asks again who is here.
   * @param {{ forgetGuest?: boolean }} [options]
   */
  async reset({ forgetGuest } = {}) {
    const chat = this.#chat;
    if (forgetGuest) guestId(true);
    store({ viewer: stored().viewer ?? stored("localStorage").viewer, open: chat.open });
    write("sessionStorage", UNSENT, null);
    chat.viewer.last = "";
    await (this.#checking = chat.viewer.restart());
  }

  /**
   * Returns the way to unregister.
   * @param {string | { type?: string, tool?: string }} target
   * @param {Renderer} renderer
   */
  registerRenderer(target, renderer) {
    const renderers = (this.#page.renderers ??= new Map());
    const { type, tool } = typeof target === "string" ? { type: target, tool: target } : target;
    const keys = [type && `type:${type}`, tool && `tool:${tool}`].filter((key) => typeof key === "string");
    if (!keys.length || typeof renderer !== "function") {
      throw invalidRegistration("A renderer needs a type or a tool's name, and a function.");
    }
    for (const key of keys) renderers.set(key, renderer);
    this.#page.render = (call) => this.#render(call);
    for (const message of this.#chat.messages) {
      for (const part of message.parts)
        if (part.type === "tool") this.#chat.updateCall(message, part, { ...part.call });
    }
    return () => {
      for (const key of keys) if (renderers.get(key) === renderer) renderers.delete(key);
    };
  }

  /**
   * A key that is left out, or undefined, keeps its value.
   * @param {Config} config
   */
  updateConfig(config) {
    const chat = this.#chat;
    const { agent } = this.#page;
    for (const [key, value] of Object.entries(config)) {
      if (value === undefined) continue;
      if (CONFIG_KEYS.includes(key)) Object.assign(this.#page.config, { [key]: value });
      else if (IDENTITY_KEYS.includes(key))
        console.warn(`ago: "${key}" is ignored. Identity comes from the server's identify.`);
      else console.warn(`ago: "${key}" is ignored. The settings are ${CONFIG_KEYS.join(", ")}.`);
    }
    chat.api.getHeaders = this.#page.config.getHeaders;
    if (config.getHeaders !== undefined || agent !== this.#page.agent) this.#checking = chat.viewer.check();
  }

  /** @param {import("./types.js").ToolCall} call */
  #render(call) {
    const { renderers } = this.#page;
    const renderer =
      renderers?.get(`tool:${call.functionName ?? call.toolName}`) ?? renderers?.get(`type:${call.type}`);
    const node = guarded(() =>
      renderer?.(call, {
        submit: (values) => this.submitToolCallForm(call.id, values),
        confirm: () => this.confirmToolCall(call.id),
        reject: () => this.rejectToolCall(call.id),
      }),
    );
    return node instanceof Node ? node : undefined;
  }

  #shown() {
    const { conversationId: id, title, handoff, messages } = this.#chat;
    return { id, title, handoff, messages: messages.map(snapshot) };
  }

  async #checked() {
    await this.#checking;
    return this.#chat;
  }

  async #ready() {
    const chat = await this.#checked();
    await chat.viewer.ready();
    return chat;
  }

  /**
   * As in the vendor's client, an answer that AGO itself ended badly resolves.
   * @param {import("./turn.js").Turn} turn
   */
  async #outcome({ ended, message }) {
    await ended;
    if (message.error && !["answer_failed", "empty_reply"].includes(message.error.code)) throw message.error;
    return snapshot(message);
  }
}
