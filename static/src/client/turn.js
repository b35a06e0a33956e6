/**
 * Follows one answer to its end: across pauses, by replay after a break, and from history when replay is gone.
 * It never sends the visitor's message again.
 */

import { AgoError, backOff, errorFrom, isTransient, load, pathTo, readFrames } from "./http.js";
import { Answer, isEmpty, isFinal, lastStatus, snapshot } from "./messages.js";

/** @import { ChatState } from "./chat.js" */
/** @import { Message } from "./types.js" */

/** About four minutes with no progress. Time spent offline is not counted. */
const MAX_ATTEMPTS = 60;

export class Turn {
  over = false;
  /** The server no longer has the turn, so only AGO's history has the rest. */
  gone = false;
  /** Only the tab that sent the message runs functions and continues. */
  own = true;
  /** Tries since the last progress. */
  attempts = 0;
  /** @type {import("./types.js").Calls | undefined} */
  calls;
  lastEventId = "";
  #stopOnceNamed = false;
  #abort = new AbortController();
  /** @type {(value: unknown) => void} */
  #resolve = () => {};
  ended = new Promise((resolve) => (this.#resolve = resolve));

  /** @param {ChatState} chat @param {Message} message */
  constructor(chat, message) {
    this.chat = chat;
    this.message = message;
    this.answer = new Answer(chat, message);
    this.signal = AbortSignal.any([chat.signal, this.#abort.signal]);
    this.signal.addEventListener("abort", () => {
      // The visitor went to another conversation or page. The answer goes on without us.
      if (!this.over && !isFinal(message)) message.status = "CANCELED";
      this.over = true;
      this.#resolve(undefined);
    });
  }

  get paused() {
    return this.message.status === "WAITING_CLIENT";
  }

  /** @param {Response} [response] The stream that a send opened. Without it, the turn is replayed. */
  async follow(response) {
    const { chat, message } = this;
    do {
      /** @type {AgoError | undefined} */
      let failure;
      try {
        const stream = response;
        response = undefined;
        const { lastEventId } = this;
        await (stream ? this.read(stream) : (await load("recovery")).reattach(this));
        if (this.over || isFinal(message)) break;
        if (this.paused && this.own) {
          response = await (await load("calls")).resume(this);
          if (response) continue;
        } else if (!this.paused && !this.gone && (!message.id || (!stream && lastEventId === this.lastEventId))) {
          // A proxy can make a break look like an end, so it takes a replay with nothing new to be sure.
          if (!message.id && !message.parts.length) break;
          throw new AgoError("The answer ended before it was finished.", "answer_unfinished");
        }
      } catch (error) {
        failure = /** @type {AgoError} */ (error);
        if (this.over || isFinal(message)) break;
        if (!isTransient(failure)) return this.end(failure);
        chat.setConnected(false);
      }
      if (navigator.onLine && this.attempts++ > MAX_ATTEMPTS) {
        return this.end(new AgoError("The connection broke before the answer was finished.", "stream_error"));
      }
      await backOff(navigator.onLine ? this.attempts - 1 : MAX_ATTEMPTS, failure);
    } while (!this.over);
    this.end();
  }

  /** @param {Response} response */
  async read(response) {
    if (!this.over) this.chat.setConnected(true);
    try {
      // After a pause, nothing more is owed on this stream.
      await readFrames(response, this.#take, () => (this.paused ? 2000 : 40_000));
    } catch (error) {
      if (!this.paused) throw error;
    }
  }

  #take = (/** @type {any} */ frame, /** @type {string} */ eventId) => {
    const { chat, message } = this;
    if (this.#stopOnceNamed && frame.message_id) {
      this.#stopOnceNamed = false;
      message.id = frame.message_id;
      if (frame.thread && !chat.conversationId) chat.set({ conversationId: frame.thread.id });
      this.#postStop();
    }
    if (this.over) return;
    this.lastEventId = eventId;
    this.attempts = 0;
    chat.page.emit("stream:message", frame);
    if (this.over) return;
    this.answer.apply(frame);
    if (frame.type === "client_function") {
      // If the module cannot load now, the pause takes the call on.
      load("calls").then(
        (calls) => calls.takeOn(this, frame.id),
        () => {},
      );
    }
    if (frame.tool_call_data) return;
    if (frame.handoff) chat.setHandoff(frame.handoff);
    if (frame.handoff_paused) {
      chat.remove(message);
      message.status = "DONE";
      this.#close();
    } else if ((frame.error || frame.status === "ERROR") && !isFinal(message)) {
      if (frame.error?.code === "overloaded" && message.id) this.gone = true;
      else if (frame.error) this.end(errorFrom(frame));
      else this.end(new AgoError("The assistant could not finish its answer.", "answer_failed"));
    }
  };

  /** Shows the stop at once, even if AGO has yet to name the answer that it must stop. */
  async stop() {
    const { chat, message } = this;
    this.#stopOnceNamed = !message.id && (chat.uploaded ?? 1) === 1;
    this.answer.setStatus("CANCELED");
    this.end();
    if (message.id) return this.#postStop();
    if (!this.#stopOnceNamed) this.#abort.abort();
    return null;
  }

  async #postStop(attempt = 0) {
    this.#abort.abort();
    try {
      const path = pathTo("messages", this.message.id, "/stop");
      const reply = await this.chat.api.json(path, { method: "POST", keepalive: true });
      return { status: reply.status, messageStatus: reply.message_status };
    } catch (caught) {
      const error = /** @type {AgoError} */ (caught);
      if (!isTransient(error) || (navigator.onLine && attempt > MAX_ATTEMPTS)) this.chat.set({ error });
      else backOff(attempt, error).then(() => this.#postStop(attempt + 1));
      return null;
    }
  }

  /** @param {AgoError} [error] */
  end(error) {
    if (this.over) return;
    const { answer, chat, message } = this;
    const stopped = message.status === "CANCELED";
    const empty = !error && !stopped && isEmpty(message);
    if (empty) error = new AgoError("The assistant sent no answer.", "empty_reply");
    if (error) answer.update({ status: "ERROR", error });
    for (const part of answer.tools.values()) {
      const status = lastStatus(part.call, message);
      // In placeholder mode, a function may outlast its answer.
      if (status === part.call.status || (status === "canceled" && !(error || stopped || this.gone))) continue;
      chat.updateCall(message, part, { ...part.call, status });
    }
    this.#close();
    if (error) this.#abort.abort();
    if (!error || empty || error.code === "answer_failed") chat.page.emit("message:complete", snapshot(message));
    if (error) chat.page.emit("message:error", { error: error.message, code: error.code, ...answer.ids });
    if (stopped) chat.page.emit("message:stopped", answer.ids);
    // As in the vendor's client, a page may subscribe to this one after `sendMessage` has resolved.
    if (empty) setTimeout(() => chat.page.emit("message:empty", answer.ids));
  }

  #close() {
    this.over = true;
    if (this.chat.turn === this) {
      this.chat.setConnected(true);
      this.chat.set({ busy: false, uploaded: null });
    }
    this.#resolve(undefined);
  }
}
