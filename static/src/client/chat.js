/** The page's one chat: its state, and all that the panel and the page can do with it. `types.js` has the contract. */

import { AgoError, API, Api, load } from "./http.js";
import { newMessage } from "./messages.js";
import { store, stored, UNSENT, updateTab, write } from "./storage.js";
import { Turn } from "./turn.js";
import { Viewer } from "./viewer.js";

/** @import { Change, Chat, ChatError, FeedbackDetails } from "./types.js" */
/** @import { Handoff, Message, Page, SendOptions, ToolCall, ToolPart } from "./types.js" */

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

/** @returns {Page} */
const newPage = () => ({
  config: {},
  functions: new Map(),
  context: new Map(),
  handlers: new Map(),
  changedAt: 0,
  get options() {
    return Reflect.get(globalThis, Symbol.for("ago.options")) ?? {};
  },
  get agent() {
    return this.config.agent ?? this.config.defaultAgentId ?? this.options.agent ?? "";
  },
  emit(event, data) {
    for (const handler of [...(this.handlers.get(event) ?? [])]) guarded(() => handler(data));
  },
});

/** @implements {Chat} */
export class ChatState {
  /** @type {Chat["phase"]} */
  phase = "loading";
  /** @type {Message[]} */
  messages = [];
  conversationId = "";
  title = "";
  draft = "";
  open = Boolean(stored().open);
  busy = false;
  connected = true;
  /** @type {number | null} */
  uploaded = null;
  /** @type {number | null} */
  uploadBytes = null;
  signedIn = false;
  /** @type {Handoff | null} */
  handoff = null;
  /** @type {ChatError | null} */
  error = null;

  page = newPage();
  /** @type {Api} */
  api = new Api((error) => this.viewer.lose(error));
  /** @type {Viewer} */
  viewer = new Viewer(this);
  /** The agent that this conversation belongs to. */
  agent = "";
  /** @type {Turn | undefined} */
  turn;
  /** Settles the browser function calls that wait for consent. @type {Map<string, (approved: boolean) => void>} */
  approvals = new Map();
  /** @type {Set<(change: Change) => void>} */
  #listeners = new Set();
  #conversation = new AbortController();
  /** @type {Promise<unknown> | undefined} */
  #live;
  /** @type {{ text: string, options: SendOptions } | undefined} */
  #lastSent;

  /** Aborted when the visitor leaves this conversation. */
  get signal() {
    return this.#conversation.signal;
  }

  /** @param {(change: Change) => void} listener */
  subscribe(listener) {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** @param {Change} change */
  notify(change) {
    for (const listener of this.#listeners) guarded(() => listener(change));
  }

  /** @param {Partial<ChatState>} fields @param {"state" | "reset"} [type] */
  set(fields, type = "state") {
    Object.assign(this, fields);
    this.#store();
    this.notify({ type });
  }

  /**
   * Leaves the conversation for an empty one, or for what `fields` holds.
   * @param {Partial<ChatState>} [fields]
   */
  show(fields) {
    this.#conversation.abort();
    this.#conversation = new AbortController();
    this.turn = this.#lastSent = this.#live = undefined;
    const empty = { messages: [], conversationId: "", title: "", handoff: null, error: null, uploaded: null };
    this.set({ ...empty, busy: false, connected: true, agent: this.page.agent, ...fields }, "reset");
  }

  #store() {
    if (this.phase !== "ready") return;
    const { agent, conversationId, draft, open } = this;
    const turn = this.busy && this.turn?.own && (this.turn.message.id || true);
    const sent = turn === true && !this.#lastSent?.options.hidden ? this.#lastSent?.text : "";
    store({ viewer: this.api.viewer, agent, conversationId, turn, sent, draft, open });
  }

  /** @param {Message} message */
  add(message) {
    this.messages.push(message);
    this.notify({ type: "message", message });
  }

  /** @param {Message} message */
  remove(message) {
    if (!this.messages.includes(message)) return;
    this.messages.splice(this.messages.indexOf(message), 1);
    this.notify({ type: "remove", message });
  }

  /** @param {Message} message @param {ToolPart} part @param {ToolCall} call */
  updateCall(message, part, call) {
    part.call = call;
    if (this.messages.includes(message)) this.notify({ type: "part", message, part });
  }

  /** @param {boolean} connected */
  setConnected(connected) {
    if (connected === this.connected) return;
    this.set({ connected });
    this.page.emit("connection:status", { connected });
  }

  /** @param {any} wire */
  setHandoff(wire) {
    const isHeld = ["waiting", "human"].includes(wire?.state);
    this.set({ handoff: isHeld ? { state: wire.state, agentName: wire.agent_name ?? undefined } : null });
    if (!isHeld || this.#live) return;
    const { signal } = this;
    this.#live = load("live")
      .then((live) => live.followStaff(this, signal))
      .catch((error) => signal.aborted || this.set({ error }))
      .finally(() => signal.aborted || (this.#live = undefined));
  }

  start() {
    return this.viewer.start();
  }

  /** @param {boolean} open */
  setOpen(open) {
    updateTab({ open });
    this.set({ open });
  }

  /** @param {string} draft */
  setDraft(draft) {
    this.draft = draft;
    this.#store();
    if (this.phase === "unavailable") write("sessionStorage", UNSENT, { viewer: this.viewer.last, draft });
  }

  newChat() {
    if (this.api.viewer) this.show({ phase: "ready" });
  }

  /** @param {string} id */
  openConversation(id) {
    return this.switchTo(id).catch((error) => this.set({ error }));
  }

  /** @param {string} id @param {boolean} [own] */
  async switchTo(id, own) {
    await this.viewer.ready();
    await (await load("history")).pick(this, id, own);
  }

  /** @param {number} [page] @param {number} [pageSize] */
  async listConversations(page, pageSize) {
    await this.viewer.ready();
    return (await load("history")).list(this.api, page, pageSize);
  }

  /** @param {string} text @param {File[]} [files] */
  send(text, files) {
    return this.#sendForVisitor(text, { files });
  }

  async retry() {
    const last = this.#lastSent;
    return last ? this.#sendForVisitor(last.text, last.options) : (await load("history")).askAgain(this);
  }

  /** @param {string} text @param {SendOptions} options */
  async #sendForVisitor(text, options) {
    const typed = this.draft.trim() === text.trim() ? this.draft : "";
    const viewer = this.viewer.last;
    if (typed) this.set({ draft: "" });
    try {
      await this.ask(text, options);
      return true;
    } catch (caught) {
      const error = /** @type {ChatError} */ (caught);
      const returned = options.hidden ? "" : typed || (this.draft ? "" : text);
      const draft = [returned, this.draft].filter(Boolean).join("\n");
      if (["viewer_changed", "sign_in_required"].includes(error.code)) {
        write("sessionStorage", UNSENT, { viewer, draft });
        updateTab({ turn: false, sent: "" });
      }
      // One person's words never go into another's draft.
      this.set(error.code === "viewer_changed" ? { error } : { error, draft });
      return false;
    }
  }

  /**
   * Resolves with the turn once the server has taken the message.
   * @param {string} text
   * @param {SendOptions} options
   */
  async ask(text, options) {
    const { page } = this;
    const { files = [], hidden } = options;
    /** @type {Turn | undefined} */
    let turn;
    const question = newMessage("user", {
      parts: text ? [{ type: "text", text }] : [],
      attachments: files.map(({ name, type, size }) => ({
        id: "",
        name,
        contentType: type,
        fileSize: size,
        isSafeImage: false,
      })),
    });
    try {
      if (this.phase !== "ready") await this.viewer.ready();
      if (!text.trim() && !files.length) throw new AgoError("Write a message first.", "invalid_request");
      if (this.busy) throw new AgoError("Wait for the answer, or stop it.", "turn_running");
      const { conversationId } = this;
      question.conversationId = conversationId;
      turn = this.turn = new Turn(this, newMessage("assistant", { conversationId, status: "IN_PROGRESS" }));
      this.#lastSent = { text, options };
      if (!hidden) this.add(question);
      this.add(turn.message);
      this.set({ busy: true, error: null, uploaded: files.length ? 0 : null });

      const offers =
        page.functions.size || page.context.size || page.options.routes?.length || page.options.pageContext;
      const body = {
        content: text,
        conversation_id: conversationId || undefined,
        agent_id: options.agentId || page.agent || undefined,
        hidden: hidden || undefined,
        metadata: page.config.metadata ?? page.options.metadata,
        ...(offers && (await (await load("offer")).forMessage(page, options.clientFunctionsMode))),
      };
      const request = files.length ? (await load("upload")).withFiles(this, body, files) : { body };
      const response = await this.api.request(`${API}/messages`, { ...request, signal: turn.signal });
      if (this.turn === turn && files.length) this.set({ uploaded: null });
      turn.follow(response);
      return turn;
    } catch (caught) {
      const error = /** @type {ChatError} */ (caught);
      // A stop, or leaving the conversation, is no failure.
      if (turn?.over && error.code === "network_error") return turn;
      if (turn && this.turn === turn) {
        turn.over = true;
        this.remove(turn.message);
        this.remove(question);
        this.set({ busy: false, uploaded: null });
      }
      page.emit("message:error", { error: error.message, code: error.code, conversationId: this.conversationId });
      throw error;
    }
  }

  async stop() {
    return this.busy && this.turn ? this.turn.stop() : null;
  }

  /** @param {string} callId @param {object} values */
  async submitForm(callId, values) {
    return (await load("decisions")).submitForm(this, callId, values);
  }

  /** @param {string} callId @param {boolean} approved */
  async decide(callId, approved) {
    const settle = this.approvals.get(callId);
    return settle ? settle(approved) : (await load("decisions")).decide(this, callId, approved);
  }

  /** @param {string} messageId @param {"positive" | "negative"} rating @param {FeedbackDetails} [details] */
  async feedback(messageId, rating, details) {
    await (await load("decisions")).feedback(this, messageId, rating, details);
  }

  /** @param {ToolCall} call */
  render(call) {
    return this.page.render?.(call);
  }
}

// After a deploy, a page that was left open can load this file a second time, under another hash.
const shared = /** @type {Record<symbol, ChatState>} */ (/** @type {unknown} */ (globalThis));
export const chat = (shared[Symbol.for("ago.chat")] ??= new ChatState());
