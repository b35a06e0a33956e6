/** Finds out who is at the browser before anything is shown, and empties the chat when that changes. */

import { load, viewerChanged } from "./http.js";
import { CHAT, read, stored, UNSENT, updateTab, write } from "./storage.js";

/** @import { ChatState } from "./chat.js" */
/** @import { AgoError } from "./http.js" */

/** The page's own scripts have run, so its options and `getHeaders` are set. */
const scriptsRan = new Promise((resolve) => {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (document.readyState === "complete" || timing?.domContentLoadedEventStart) resolve(undefined);
  else document.addEventListener("DOMContentLoaded", resolve);
});

export class Viewer {
  /** The viewer that this page last showed a chat to. */
  last = "";
  #wanted = false;
  /** What a send waits for. @type {Promise<void> | undefined} */
  starting;

  /** @param {ChatState} chat */
  constructor(chat) {
    this.chat = chat;
    // Back shows the page as it was left, perhaps to someone else. So it is left empty.
    addEventListener("pagehide", () => this.#blank({ draft: "" }));
    addEventListener("pageshow", (event) => {
      if (!event.persisted) return;
      chat.set({ open: Boolean(stored().open) });
      if (this.#wanted || stored().turn) this.start();
    });
    addEventListener("online", () => this.check());
    addEventListener("focus", () => this.check());
    addEventListener(
      "storage",
      ({ key }) => key === CHAT && stored("localStorage").viewer !== this.last && this.check(),
    );
    document.addEventListener("visibilitychange", () => document.hidden || this.check());
    document.addEventListener("ago:options", () => this.check());
    if (stored().turn) scriptsRan.then(() => this.start());
  }

  start() {
    this.#wanted = true;
    return this.chat.phase === "ready" ? Promise.resolve() : (this.starting ??= this.#restore());
  }

  /** Rejects unless the chat is usable, by the same person as before. */
  async ready() {
    const before = this.last;
    await this.start();
    if (before && before !== this.last) throw viewerChanged();
    if (this.chat.phase !== "ready") throw this.chat.error ?? viewerChanged();
  }

  /** Asks again who is here, unless the chat has not been used on this page. */
  async check() {
    const { chat } = this;
    if (chat.phase === "unavailable") return this.start();
    if (chat.phase === "loading") await this.starting;
    if (chat.phase !== "ready") return;
    if (chat.agent !== chat.page.agent) chat.newChat();
    try {
      const { viewer } = await chat.api.json("session");
      if (chat.phase !== "ready") return;
      if (viewer !== chat.api.viewer) return this.restart();
      const wasCut = chat.messages.at(-1)?.error?.code === "stream_error";
      if (wasCut && chat.conversationId) await chat.switchTo(chat.conversationId, chat.turn?.own);
    } catch (caught) {
      const error = /** @type {AgoError} */ (caught);
      if (error.code === "sign_in_required") this.#blank({ phase: "unavailable", error, draft: "" });
    }
  }

  restart() {
    this.#blank({ draft: "" });
    return this.start();
  }

  /**
   * The server refused a request because of who sent it.
   * @param {AgoError} error
   */
  lose(error) {
    if (error.code === "sign_in_required") this.#blank({ phase: "unavailable", error });
    else this.restart().then(() => this.chat.set({ error: this.chat.error ?? error }));
  }

  /**
   * Storage is left alone, so that the same viewer gets their chat back.
   * @param {Partial<ChatState>} fields
   */
  #blank(fields) {
    this.starting = undefined;
    if (this.chat.phase === "ready") updateTab({ left: true });
    this.chat.api.viewer = "";
    this.chat.show({ phase: "loading", signedIn: false, ...fields });
  }

  async #restore() {
    const { chat } = this;
    const { signal } = chat;
    await scriptsRan;
    try {
      const session = await chat.api.json("session", { signal });
      const { viewer } = session;
      if (signal.aborted) return;
      if (this.last && this.last !== viewer) chat.draft = "";
      this.last = chat.api.viewer = viewer;
      const record = [stored(), stored("localStorage")].find((record) => record.viewer === viewer);
      chat.signedIn = session.signed_in;
      chat.uploadBytes = session.upload_bytes;
      const unsent = read("sessionStorage", UNSENT);
      if (unsent && (unsent.viewer ?? viewer) === viewer) chat.draft ||= String(unsent.draft ?? "");
      if (unsent && (chat.draft || chat.signedIn)) write("sessionStorage", UNSENT, null);
      chat.draft ||= String(record?.draft ?? "");
      const sameAgent = (record?.agent ?? "") === chat.page.agent;
      const canStore = updateTab({});
      if (record ? sameAgent && (record.conversationId || record.turn) : !canStore && session.open_turns.length) {
        await (await load("history")).restore(chat, record, session);
      } else chat.newChat();
    } catch (error) {
      if (signal.aborted) return;
      this.starting = undefined;
      chat.set({ phase: "unavailable", error: /** @type {AgoError} */ (error) });
    }
  }
}
