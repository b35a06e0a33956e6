/**
 * The chat as the page's own code sees it, under the names of the vendor's `AgoClient`. It keeps no state of the
 * chat's.
 */

import { AgoError } from "../core/model/errors.js";
import { newMessage } from "../core/model/messages.js";
import { isAnswering } from "../core/model/state.js";
import { pathTo } from "../core/net/http.js";
import { navigation } from "../core/page/navigation.js";
import { browserPage, contextSnapshot, definitionOf, execute, loadRoutes, schemas } from "../core/page/offer.js";
import { CHANNEL } from "../core/session/lifecycle.js";
import { ledgerOf } from "../features/activity/ledger.js";
import { PAGE_STATE_PREFIX, StateChanges } from "../features/activity/state-changes.js";
import { followViewer } from "../features/activity/viewers.js";
import { controllerOf, startNudges } from "../features/nudges/controller.js";
import { announceChanges, announcerFor, isEndedByAgo } from "./announcements.js";
import { companionOf, pageState } from "./page-state.js";
import { Renderers } from "./renderers.js";
import { currentConversation, savedConversation, snapshot } from "./snapshots.js";
import { WidgetChanges } from "./widget.js";

/** @import { Turn } from "../core/answer/turn.js" */
/** @import { WholeChat } from "../core/chat.js" */
/** @import { Config, ContextEntry, ContextProvider, FeedbackDetails, FunctionDefinition } from "../core/types.js" */
/** @import { FunctionHandler, Rating, Renderer, Route, SendOptions } from "../core/types.js" */
/** @import { Events } from "./events.js" */
/** @import { Control, PageStateOptions } from "./page-state.js" */
/** @import { Role, TextRenderer } from "./renderers.js" */
/** @import { WidgetOptions } from "./widget.js" */

/** @typedef {((data: any) => void) & { original?: (data: any) => void }} Handler */

const CONFIG_KEYS = [
  "getHeaders",
  "agent",
  "defaultAgentId",
  "metadata",
  "clientFunctionsMode",
  "approvalPolicy",
  "maxFunctionResultBytes",
  "maxActivityEntries",
  "proactive",
];
const IDENTITY_KEYS = ["userEmail", "userJwt", "permission", "widgetId"];

/** @param {string} message */
const invalidRegistration = (message) => new AgoError(message, "function_invalid_registration");

/** @param {Turn} turn */
async function outcomeOf(turn) {
  const answer = await turn.ended;
  if (answer.error && !isEndedByAgo(answer.error)) throw answer.error;
  return snapshot(answer);
}

/** A method that fails rejects with an error that has a `code`. docs/reference/page-api.md lists them. */
export class AgoClient {
  #chat;
  #parts;
  #page;
  #renderers;
  #widget;
  #ledger;
  #stateChanges = new StateChanges();

  /** @param {WholeChat} chat */
  constructor(chat) {
    this.#chat = chat;
    this.#parts = chat.parts;
    this.#page = chat.page;
    this.#renderers = new Renderers(chat);
    this.#widget = new WidgetChanges(chat.parts.browser);
    chat.page.announcer = announcerFor(chat.parts);
    announceChanges(chat);
    this.#ledger = ledgerOf(chat);
    this.on("function:invoke", (call) => this.#ledger.recordCall(call));
    this.on("function:result", (outcome) => this.#ledger.recordOutcome(outcome));
    followViewer(chat, (_, before) => before && this.#stateChanges.forget());
  }

  // Messages

  /**
   * Adds a message to the current conversation, and resolves with the answer when the whole turn is over.
   * @param {string} content
   * @param {SendOptions} [options]
   */
  async sendMessage(content, options = {}) {
    const turn = await this.#parts.sender.ask(String(content ?? ""), { ...options, files: [...(options.files ?? [])] });
    if (turn) return outcomeOf(turn);
    return snapshot(newMessage("", "assistant", { conversationId: this.#chat.conversationId, status: "CANCELED" }));
  }

  /** Stops the running answer, here and at AGO. A message that still waits for the viewer is not sent. */
  stop() {
    return this.#parts.sender.stop();
  }

  /**
   * Stops any answer.
   * @param {string} messageId
   * @returns {Promise<{ status: string, messageStatus?: string } | null>}
   */
  async stopMessage(messageId) {
    const { answers, store } = await this.#ready();
    const { turn } = answers;
    if (isAnswering(store.state) && turn?.answer.id === messageId) return turn.stop();
    const reply = await this.#chat.json(pathTo("messages", messageId, "/stop"), { method: "POST" });
    return { status: reply.status, messageStatus: reply.message_status };
  }

  /** True from a send until the answer is done, pauses included. */
  isGenerating() {
    return this.#chat.busy;
  }

  /**
   * Waits for a paused turn, which continues by itself.
   * @param {string} messageId
   */
  async continueMessage(messageId) {
    const { turn } = (await this.#ready()).answers;
    if (turn?.answer.id !== messageId) throw new AgoError("That answer is not the one being followed.", "not_found");
    return outcomeOf(turn);
  }

  /**
   * Opens a conversation and runs the functions that it waits for. Resolves with its answer, or null if none is
   * running.
   * @param {{ id: string }} conversation
   */
  async resumePendingClientFunctions({ id }) {
    const { answers, store, viewer } = await this.#ready();
    await viewer.pick(id, true);
    return isAnswering(store.state) && answers.turn ? outcomeOf(answers.turn) : null;
  }

  /**
   * Holds the agent's calls, and the turn that waits for them, until the page is ready. Returns the way to undo it.
   * @param {(turn: { conversationId: string, messageId: string }) => unknown} gate May return a promise.
   */
  registerResumeGate(gate) {
    this.#page.resumeGate = gate;
    return () => {
      if (this.#page.resumeGate === gate) this.#page.resumeGate = undefined;
    };
  }

  // Conversations

  /** The conversation that the panel shows and `sendMessage` adds to. */
  async getCurrentConversation() {
    await this.#ready();
    return currentConversation(this.#chat);
  }

  /**
   * Lists the visitor's conversations, newest first.
   * @param {{ page?: number, pageSize?: number }} [options] Pages count from 1.
   */
  getConversations({ page, pageSize } = {}) {
    return this.#chat.listConversations(page, pageSize);
  }

  /**
   * Reads a conversation without showing it.
   * @param {string} conversationId
   */
  async getConversation(conversationId) {
    const parts = await this.#ready();
    const { read } = await import("../core/net/conversations.js");
    const conversation = savedConversation(await read(parts, conversationId));
    this.#page.emit("conversation:loaded", conversation);
    return conversation;
  }

  /**
   * Reads a conversation's messages without showing them.
   * @param {string} conversationId
   */
  async getMessages(conversationId) {
    return (await this.getConversation(conversationId)).messages;
  }

  // Tool calls, forms and feedback

  /**
   * Answers a form of the agent's.
   * @param {string} toolCallId
   * @param {object} formData
   */
  submitToolCallForm(toolCallId, formData) {
    return this.#chat.submitForm(toolCallId, formData);
  }

  /**
   * Says yes to a confirmation, a server function's included.
   * @param {string} toolCallId
   */
  confirmToolCall(toolCallId) {
    return this.#chat.decide(toolCallId, true);
  }

  /**
   * Says no to a confirmation, a server function's included.
   * @param {string} toolCallId
   */
  rejectToolCall(toolCallId) {
    return this.#chat.decide(toolCallId, false);
  }

  /**
   * Lets a page function run that waits for the visitor's consent.
   * @param {string} invocationId
   */
  async approveFunction(invocationId) {
    this.#page.approvals.get(invocationId)?.(true);
  }

  /**
   * Refuses a page function that waits for the visitor's consent.
   * @param {string} invocationId
   */
  async rejectFunction(invocationId) {
    this.#page.approvals.get(invocationId)?.(false);
  }

  /**
   * Fetches the definition of a form that is kept at AGO.
   * @param {string} name
   */
  getFormCollector(name) {
    return this.#chat.json(pathTo("forms", name));
  }

  /**
   * Sends a form to the destination that is set at AGO.
   * @param {string} name
   * @param {object} values
   */
  async submitFormCollector(name, values) {
    const { conversationId } = (await this.#ready()).store.state;
    const body = { name, values, conversation_id: conversationId || undefined };
    return this.#chat.json(pathTo("forms", "submit"), { body });
  }

  /**
   * Rates an answer.
   * @param {string} messageId
   * @param {Rating} rating
   * @param {FeedbackDetails} [details]
   */
  submitFeedback(messageId, rating, details) {
    return this.#chat.feedback(messageId, rating, details);
  }

  /**
   * Rates a conversation's last answer, and resolves with that answer's id.
   * @param {string} conversationId
   * @param {Rating} rating
   * @param {FeedbackDetails & { lastMessageId?: string }} [details]
   */
  async submitConversationFeedback(conversationId, rating, details = {}) {
    const id =
      details.lastMessageId ??
      (await this.getMessages(conversationId)).findLast(({ role, hidden }) => role === "assistant" && !hidden)?.id;
    if (!id) throw new AgoError("This conversation has no answer to rate.", "feedback_no_message");
    await this.#chat.feedback(id, rating, details, conversationId);
    return id;
  }

  // Functions

  /**
   * Offers the agent a function that runs in the page. It replaces one of the same name.
   * @param {FunctionDefinition | string} nameOrDefinition
   * @param {FunctionHandler} [handler] Goes with a name.
   * @param {Omit<FunctionDefinition, "name" | "handler">} [schema] Goes with a name.
   */
  registerFunction(nameOrDefinition, handler, schema) {
    const definition = /** @type {FunctionDefinition} */ (
      typeof nameOrDefinition === "string" ? { ...schema, name: nameOrDefinition, handler } : { ...nameOrDefinition }
    );
    const { name } = definition;
    const hasName = typeof name === "string" && name.trim();
    if (!hasName || typeof definition.handler !== "function" || !definition.parameters) {
      throw invalidRegistration("A function needs a name, parameters and a handler.");
    }
    if (/^\s*host__/i.test(name)) throw invalidRegistration(`Rename "${name}": the prefix host__ is the server's.`);
    this.#page.functions.set(name, { ...definition, description: definition.description ?? "" });
    this.#page.changedAt = this.#parts.browser.performance.now();
  }

  /**
   * Offers the agent one function, or several.
   * @param {FunctionDefinition | FunctionDefinition[]} definitions
   */
  register(definitions) {
    for (const definition of [definitions].flat()) this.registerFunction(definition);
  }

  /**
   * Takes a function back, and returns whether there was one.
   * @param {string} name
   */
  unregisterFunction(name) {
    return this.#page.functions.delete(name);
  }

  /** The functions as the agent is told of them. */
  getRegisteredFunctions() {
    return schemas(this.#page);
  }

  /**
   * Runs a function here and now, and tells AGO nothing.
   * @param {string} name
   * @param {Record<string, unknown>} [values]
   */
  async executeClientFunction(name, values = {}) {
    await loadRoutes(this.#page);
    return execute(this.#page, name, definitionOf(this.#page, name), values, (go) => void go());
  }

  /**
   * Lets the agent take the visitor to these pages, through the site's own router.
   * @param {(path: string) => unknown} navigate
   * @param {Route[]} routes
   */
  registerNavigationFunction(navigate, routes) {
    const { definition, context } = navigation(routes, navigate);
    this.registerFunction(definition);
    this.addDynamicContext("current-page", context);
  }

  /** Undoes `registerNavigationFunction`. */
  unregisterNavigationFunction() {
    this.unregisterFunction("navigateToPage");
    this.removeDynamicContext("current-page");
  }

  /**
   * Lets the agent see and set the page's filters and the like.
   * @param {Control[]} controls
   * @param {PageStateOptions} [options]
   */
  registerPageStateFunction(controls, options = {}) {
    const name = options.functionName ?? "setPageState";
    const { definitions, context } = pageState(this.#parts, name, controls, options);
    this.unregisterFunction(companionOf(name));
    this.register(definitions);
    this.addDynamicContext(`page-state:${name}`, context);
  }

  /**
   * Undoes `registerPageStateFunction`.
   * @param {string} [name] Its `functionName`, if it was given one.
   */
  unregisterPageStateFunction(name = "setPageState") {
    this.unregisterFunction(name);
    this.unregisterFunction(companionOf(name));
    this.removeDynamicContext(`page-state:${name}`);
  }

  // Context

  /**
   * Sends a fixed entry with every message and continue.
   * @param {string} key
   * @param {ContextEntry} entry
   */
  setContext(key, entry) {
    this.addDynamicContext(key, () => entry);
  }

  /**
   * Takes an entry back, and returns whether there was one.
   * @param {string} key
   */
  removeContext(key) {
    return this.removeDynamicContext(key);
  }

  /**
   * Sends what the provider returns at each message and continue. One that throws is left out.
   * @param {string} key
   * @param {ContextProvider} provider
   */
  addDynamicContext(key, provider) {
    this.#page.context.set(key, provider);
    if (key.startsWith(PAGE_STATE_PREFIX)) this.#page.contextFilters.add(this.#stateChanges.addTo);
    this.notifyContextChanged();
  }

  /**
   * Takes a provider back, and returns whether there was one.
   * @param {string} key
   */
  removeDynamicContext(key) {
    const removed = this.#page.context.delete(key);
    if (removed) this.notifyContextChanged();
    return removed;
  }

  /** Sends the page's address, query included, and its title. */
  enableAutoPageContext() {
    this.addDynamicContext("browser-page", browserPage);
  }

  /** The context that would be sent now, or null if there is none. */
  getContextSnapshot() {
    return contextSnapshot(this.#page);
  }

  /** Fires `context:changed`. */
  notifyContextChanged() {
    // A provider may not be ready to run until a message is sent, so none runs unless someone listens.
    if (this.#page.handlers.get("context:changed")?.size) this.#page.emit("context:changed", this.getContextSnapshot());
  }

  // Activity and nudges

  /**
   * Tells the agent, with the next messages, of something that happened on the page.
   * @param {import("../features/activity/ledger.js").NewActivity} activity
   */
  recordActivity(activity) {
    this.#ledger.record(activity);
  }

  /** The events that would be sent now, oldest first. */
  getRecentActivity() {
    return structuredClone(this.#ledger.events);
  }

  /** Forgets the recorded events. */
  clearActivity() {
    this.#ledger.clear();
  }

  /** The controller of this page's nudges, or null if it has none. */
  get proactive() {
    return controllerOf(this.#chat);
  }

  // Events

  /**
   * Listens to an event.
   * @template {keyof Events} Name
   * @param {Name} event
   * @param {(data: Events[Name]) => void} handler
   */
  on(event, handler) {
    const { handlers } = this.#page;
    handlers.set(event, (handlers.get(event) ?? new Set()).add(handler));
  }

  /**
   * Undoes `on` or `once`.
   * @template {keyof Events} Name
   * @param {Name} event
   * @param {(data: Events[Name]) => void} handler
   */
  off(event, handler) {
    /** @type {Set<Handler>} */
    const handlers = this.#page.handlers.get(event) ?? new Set();
    for (const known of handlers) if (known === handler || known.original === handler) handlers.delete(known);
  }

  /**
   * Listens to the next such event only.
   * @template {keyof Events} Name
   * @param {Name} event
   * @param {(data: Events[Name]) => void} handler
   */
  once(event, handler) {
    /** @type {Handler} */
    const single = (data) => {
      this.off(event, single);
      handler(data);
    };
    single.original = handler;
    this.on(event, single);
  }

  /**
   * Resolves with the data of the next such event.
   * @template {keyof Events} Name
   * @param {Name} event
   * @param {{ timeout?: number }} [options] After `timeout` milliseconds, it rejects.
   * @returns {Promise<Events[Name]>}
   */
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

  /** Opens the panel. */
  open() {
    this.#chat.setOpen(true);
    this.#parts.browser.document.dispatchEvent(new Event("ago:open"));
  }

  /** Closes the panel. */
  close() {
    this.#chat.setOpen(false);
  }

  /** Takes the widget off the page. The chat is kept, and a running answer goes on. */
  hide() {
    this.#widget.setHidden(true);
  }

  /** Undoes `hide`. */
  show() {
    this.#widget.setHidden(false);
  }

  /**
   * Changes the widget's look and words. A key that is left out, or undefined, keeps its value.
   * @param {WidgetOptions} options
   */
  updateWidget(options) {
    this.#widget.update(options);
  }

  /**
   * Starts an empty chat, drops the draft, and has every tab ask again who is here.
   * @param {{ forgetGuest?: boolean }} [options] `forgetGuest` also parts a guest from their history.
   */
  async reset({ forgetGuest } = {}) {
    const { box, browser, records, store, viewer } = this.#parts;
    viewer.blank();
    box.forget();
    this.#ledger.clear();
    this.#stateChanges.forget();
    store.dispatch("viewerForgotten", null);
    if (forgetGuest) records.guestId(true);
    const record = { viewer: records.chat().viewer ?? records.chat("localStorage").viewer, open: store.state.open };
    records.writeTab(record);
    records.share(record);
    records.writeUnsent([]);
    records.keepOnly("");
    await viewer.holdFor(viewer.start());
    const channel = new browser.BroadcastChannel(CHANNEL);
    channel.postMessage("reset");
    channel.close();
  }

  /**
   * Draws tool calls, or the text of a role's messages, in the page's own way. Returns the way to undo it.
   * @template {string | { type?: string, tool?: string } | { role: Role }} Target
   * @param {Target} target A string matches a type or a tool. A tool wins over a type.
   * @param {Target extends { role: Role } ? TextRenderer : Renderer} renderer
   */
  registerRenderer(target, renderer) {
    return this.#renderers.add(typeof target === "string" ? { type: target, tool: target } : target, renderer);
  }

  /**
   * Changes settings. A key that is left out, or undefined, keeps its value.
   * @param {Config} config
   */
  updateConfig(config) {
    const { viewer } = this.#parts;
    const { agent } = this.#page;
    for (const [key, value] of Object.entries(config)) {
      if (value === undefined) continue;
      if (CONFIG_KEYS.includes(key)) Object.assign(this.#page.config, { [key]: value });
      else if (IDENTITY_KEYS.includes(key))
        console.warn(`ago: "${key}" is ignored. Identity comes from the server's identify.`);
      else console.warn(`ago: "${key}" is ignored. The settings are ${CONFIG_KEYS.join(", ")}.`);
    }
    if (config.proactive) startNudges(this.#chat, config.proactive);
    if (config.getHeaders !== undefined || agent !== this.#page.agent) viewer.holdFor(viewer.check());
  }

  async #ready() {
    await this.#parts.viewer.ready();
    return this.#parts;
  }
}
