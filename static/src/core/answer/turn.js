/**
 * Follows one answer to its end: across pauses, by replay after a break, and from history when replay is gone.
 * It never sends the visitor's message again. The answer and the turn's phase are in the state; this only drives them.
 */

import { AgoError, answerFailed, emptyReply, errorFrom, isTransient } from "../model/errors.js";
import { isBlank, isFinal, lastStatus, needsTurn, withStatuses } from "../model/messages.js";
import { messageWithKey } from "../model/state.js";
import { readFrames, SILENCE_MS } from "../net/event-stream.js";
import { pathTo } from "../net/http.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, Message, State, TurnState } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "page" | "records" | "store">} Parts */

/** About four minutes with no progress. Time spent offline is not counted. */
const MAX_ATTEMPTS = 60;
/** No more frames are expected after a pause, so a much shorter silence ends the stream. */
const PAUSED_SILENCE_MS = 2000;

export class Turn {
  /** Tries since the last progress. */
  attempts = 0;
  lastEventId = "";
  /** The answer as history had it when this page began to follow it. @type {Message | undefined} */
  saved;
  /** @type {import("./calls.js").Calls | undefined} */
  calls;
  /** Called when AGO names the answer. @type {(conversationId?: string) => void} */
  onNamed = () => {};
  /** How it ended. `stopping` waits for AGO to name the answer that it must stop. @type {"" | "stopping" | "over"} */
  #ending = "";
  #answer;
  #work = new AbortController();
  #request = new AbortController();
  /** Aborted when nothing more should be done for this answer. */
  signal = this.#work.signal;
  /** Aborts only the request that sends the message, which goes on if the visitor opens another conversation. */
  requestSignal = this.#request.signal;
  /** @type {(answer: Message) => void} */
  #resolve = () => {};
  /** @type {Promise<Message>} */
  ended = new Promise((resolve) => (this.#resolve = resolve));

  /** @param {Parts} parts @param {Message} answer @param {boolean} own Whether this tab runs its functions. */
  constructor(parts, answer, own) {
    this.parts = parts;
    this.key = answer.key;
    this.own = own;
    this.#answer = answer;
    parts.store.signal.addEventListener("abort", () => this.abandon(), { signal: this.signal });
  }

  get answer() {
    if (!this.signal.aborted) this.#answer = messageWithKey(this.parts.store.state, this.key) ?? this.#answer;
    return this.#answer;
  }

  get over() {
    return Boolean(this.#ending);
  }

  get paused() {
    return this.answer.status === "WAITING_CLIENT";
  }

  /** Where the rest of the answer comes from. @returns {TurnState["source"]} */
  get source() {
    return this.#state?.source ?? "stream";
  }

  set source(source) {
    if (this.#state) this.parts.store.dispatch("followed", { ...this.#state, source });
  }

  get #state() {
    const { turn } = this.parts.store.state;
    return turn?.key === this.key && !this.over ? turn : undefined;
  }

  /** @param {boolean} connected */
  setConnected(connected) {
    if (!this.#state || connected === this.parts.store.state.connected) return;
    this.parts.store.dispatch("connectionChanged", connected);
    this.parts.page.emit("connection:status", { connected });
  }

  /** @param {Response} [response] The stream that a send opened. Without it, the turn is replayed. */
  async follow(response) {
    const { api, browser } = this.parts;
    if (this.#ending === "stopping" && response) return this.read(response).catch(() => {});
    if (this.over) return this.#request.abort();
    this.signal.addEventListener("abort", () => this.#request.abort());
    while (!this.over) {
      /** @type {ChatError | undefined} */
      let failure;
      try {
        const stream = response;
        response = undefined;
        await (stream ? this.read(stream) : (await import("./recovery.js")).reattach(this));
        const { answer } = this;
        const isUnnamedAndEmpty = !answer.id && !answer.parts.length;
        if (this.over || isFinal(answer) || isUnnamedAndEmpty) break;
        if (this.paused && this.own) response = await (await import("./calls.js")).resume(this);
        if (response) continue;
      } catch (error) {
        failure = /** @type {ChatError} */ (error);
        if (this.over || isFinal(this.answer)) break;
        if (!isTransient(failure)) return this.end(failure);
        this.setConnected(false);
      }
      if (browser.navigator.onLine && this.attempts++ > MAX_ATTEMPTS) {
        return this.end(new AgoError("The connection broke before the answer was finished.", "stream_error"));
      }
      await api.backOff(this.attempts - 1, failure);
    }
    this.end();
  }

  /** @param {Response} response */
  async read(response) {
    this.setConnected(true);
    try {
      await readFrames(this.parts.browser, response, this.#take, () => (this.paused ? PAUSED_SILENCE_MS : SILENCE_MS));
    } catch (error) {
      if (!this.paused) throw error;
    }
  }

  /** @type {(frame: any, eventId: string) => void} */
  #take = (frame, eventId) => {
    const { answers, page, store } = this.parts;
    if (!this.over) page.emit("stream:message", frame);
    if (this.#ending === "stopping" && frame.message_id) {
      this.#ending = "over";
      this.onNamed(frame.thread?.id);
      if (answers.turn === this)
        store.dispatch("received", { key: this.key, frame: { message_id: frame.message_id, thread: frame.thread } });
      this.#postStop(frame.message_id, frame.thread?.id);
    }
    if (this.over) return;
    this.lastEventId = eventId;
    this.attempts = 0;
    this.apply(frame);
    if (frame.tool_call_data || this.over) return;
    if (frame.handoff_paused) this.handOver();
    else if ((frame.error || frame.status === "ERROR") && !isFinal(this.answer)) {
      // The mount has stopped relaying the answer, but AGO is still writing it.
      if (frame.error?.code === "overloaded" && this.answer.id) this.source = "history";
      else this.end(frame.error ? errorFrom(frame) : answerFailed());
    }
  };

  /** @param {any} frame */
  apply(frame) {
    const { key, answer: before } = this;
    const { answers, page, store } = this.parts;
    if (frame.message_id && !before.id) this.onNamed(frame.thread?.id ?? before.conversationId);
    store.dispatch("received", { key, frame }, (old, next) => (isOnlyText(old, next, key) ? "text" : "state"));
    page.announcer?.changed(before, this.answer, frame);
    if (!this.own) return;
    answers.ownAnswerId = this.answer.id;
    if (frame.type !== "client_function") return;
    // If the module cannot load now, the call is run when the turn pauses.
    import("./calls.js").then(
      ({ takeOn }) => takeOn(this, String(frame.id)),
      () => {},
    );
  }

  /** Shows the stop at once, even if AGO has yet to name the answer that it must stop. */
  async stop() {
    const { id } = this.answer;
    const isUploading = (this.parts.store.state.uploaded ?? 1) < 1;
    this.parts.store.dispatch("revised", { ...this.answer, status: "CANCELED" });
    this.end();
    if (id) return this.#postStop(id);
    if (isUploading) this.#request.abort();
    else this.#ending = "stopping";
    return null;
  }

  /** @param {string} id */
  #postStop(id, conversationId = this.answer.conversationId) {
    this.#work.abort();
    this.#request.abort();
    return postStop(this.parts, id, conversationId);
  }

  /** A person replies in place of the agent. */
  handOver() {
    this.#close({ ...this.answer, status: "DONE" }, false);
  }

  /** @param {ChatError} [failure] */
  end(failure) {
    if (this.over) return;
    const { page, store } = this.parts;
    const stopped = this.answer.status === "CANCELED";
    const empty = !failure && !stopped && !store.state.handoff && isBlank(this.answer);
    const error = empty ? emptyReply() : failure;
    const ending = error ? { ...this.answer, status: "ERROR", error } : this.answer;
    // In placeholder mode, a function may outlast its answer.
    const callsGoOn = !error && !stopped && this.source === "stream";
    const answer = withStatuses(ending, (call) =>
      callsGoOn && needsTurn(call) ? call.status : lastStatus(call, ending),
    );
    this.#close(answer, true);
    if (error) this.#work.abort();
    page.announcer?.ended(answer);
  }

  /**
   * The visitor has gone to another conversation or page, or the message was refused. Any answer goes on without us.
   */
  abandon() {
    const { answer } = this;
    this.#ending ||= "over";
    this.#work.abort();
    this.#resolve(isFinal(answer) ? answer : { ...answer, status: "CANCELED" });
  }

  /** @param {Message} answer @param {boolean} staysOnShow */
  #close(answer, staysOnShow) {
    this.setConnected(true);
    this.#ending = "over";
    this.#answer = answer;
    this.parts.store.dispatch("ended", { key: this.key, answer: staysOnShow ? answer : undefined });
    this.#resolve(answer);
  }
}

/**
 * Tells AGO to stop an answer. After a passing failure it resolves with null, and goes on trying.
 * @param {Needs<"api" | "browser" | "store">} parts @param {string} id @param {string} [conversationId]
 * @returns {Promise<{ status: string, messageStatus?: string } | null>}
 */
export async function postStop(parts, id, conversationId, attempt = 0) {
  const { api, browser, store } = parts;
  try {
    const reply = await api.json(pathTo("messages", id, "/stop"), { method: "POST", keepalive: true, conversationId });
    return { status: reply.status, messageStatus: reply.message_status };
  } catch (caught) {
    const error = /** @type {ChatError} */ (caught);
    const triesAgain = isTransient(error) && (attempt <= MAX_ATTEMPTS || !browser.navigator.onLine);
    if (triesAgain) api.backOff(attempt, error).then(() => postStop(parts, id, conversationId, attempt + 1));
    else store.dispatch("noticed", error);
    return null;
  }
}

/** @type {(before: any, after: any, name: string | number) => boolean} */
const differOnlyIn = (before, after, name) =>
  Object.keys({ ...before, ...after }).every((key) => key === String(name) || before?.[key] === after?.[key]);

/**
 * Whether a frame has done no more than lengthen the last part of an answer. This compares states and not the frame's
 * keys, since AGO may add keys that mean nothing here.
 * @param {State} before @param {State} after @param {string} key The answer's.
 */
function isOnlyText(before, after, key) {
  const [old, answer] = [messageWithKey(before, key), messageWithKey(after, key)];
  return (
    answer?.parts.at(-1)?.type === "text" &&
    differOnlyIn(before, after, "messages") &&
    differOnlyIn(old, answer, "parts") &&
    differOnlyIn(old?.parts, answer.parts, answer.parts.length - 1)
  );
}
