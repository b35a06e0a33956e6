/** Tells AGO what became of each nudge. Reports go in batches, and one that fails is not sent again. */

/** @import { WholeChat } from "../../core/chat.js" */
/** @import { Chat } from "../../core/types.js" */
/** @import { Nudge } from "./types.js" */

const BATCH_MS = 5000;

export class Reports {
  /** @type {object[]} */
  #events = [];
  #timer = 0;
  #chat;

  /**
   * @param {Chat} chat
   * @param {AbortSignal} signal Sends what is left, and ends the reporting.
   */
  constructor(chat, signal) {
    this.#chat = chat;
    const flush = () => this.#flush();
    const unsubscribe = chat.subscribe(({ type }) => type === "hide" && flush());
    document.addEventListener("visibilitychange", () => document.hidden && flush(), { signal });
    signal.addEventListener("abort", unsubscribe);
    signal.addEventListener("abort", flush);
  }

  /**
   * @param {"shown" | "dismissed" | "accepted" | "converted"} type
   * @param {Nudge} nudge
   */
  add(type, nudge) {
    this.#events.push({
      client_nudge_id: nudge.id,
      trigger_id: nudge.triggerId,
      source: nudge.source,
      type,
      message: type === "shown" ? nudge.message : undefined,
      agent: this.#chat.page.agent || undefined,
      occurred_at: new Date().toISOString(),
    });
    this.#timer ||= setTimeout(() => this.#flush(), BATCH_MS);
  }

  /** Forget what has not been sent, so that it does not go under another visitor's name. */
  discard() {
    this.#events = [];
  }

  #flush() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    const events = this.#events.splice(0);
    if (!events.length) return;
    // `chat.json` would first wait for the viewer, and a page that is being left cannot wait.
    const { api } = /** @type {WholeChat} */ (this.#chat).parts;
    api.request("api/sdk/v1/proactive/events", { body: { events }, keepalive: true }).catch(() => {});
  }
}
