/** Finds out who is at the browser before anything is shown, and empties the chat when that changes. */

import { viewerChanged } from "../model/errors.js";
import { isAnswering } from "../model/state.js";
import { recall } from "../storage/recall.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, Session, Stored } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "box" | "browser" | "outbox" | "page" | "records" | "store">} Parts */

/** Resolves once the page's own scripts have run, so that its options and `getHeaders` are set. @param {Parts["browser"]} browser */
function scriptsRan({ document, performance }) {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (document.readyState === "complete" || timing?.domContentLoadedEventStart) return undefined;
  return new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));
}

/** @param {Parts} parts */
export function createViewer(parts) {
  const { answers, api, box, browser, outbox, page, records, store } = parts;
  /** The loading that a send waits for. @type {Promise<void> | undefined} */
  let loading;
  /** A check that the page asked for, which its next call waits for. @type {Promise<unknown> | undefined} */
  let checking;

  /**
   * Empties the chat. Storage keeps it, so that the same viewer gets it back.
   * @param {ChatError} [error] Why nobody can chat now.
   * @param {boolean} [keepsBox] The visitor is still here, and has only to sign in again.
   */
  function blank(error, keepsBox) {
    const { session, phase, draft, files } = store.state;
    loading = undefined;
    if (phase === "ready") records.updateTab({ left: true });
    // Text that stays in the box, or is still queued, now belongs to the unsent texts. Take it out of the tab's record.
    if (keepsBox || (session && box.text() !== draft)) records.updateTab({ draft: keepsBox ? "" : draft });
    if (!keepsBox) box.park(store.state.lastViewer, session ? "" : draft, files);
    store.leave();
    store.dispatch("viewerLost", { error, keepsBox }, "reset");
  }

  /**
   * Makes the tab's record this viewer's. Returns whether it will outlast the page.
   * @param {Session} session @param {Stored} record
   */
  function name(session, record) {
    const isStored = records.writeTab({ ...record, viewer: session.viewer, open: store.state.open });
    if (session.signed_in) records.keepOnly(session.viewer);
    const theirBox = box.claim(session, record);
    store.dispatch("viewerNamed", { session, lastViewer: session.viewer, ...theirBox });
    recall(parts);
    return isStored;
  }

  /**
   * Each agent has its own conversation. The tab keeps the previous agent's, for a return to its page.
   * @param {string} name
   */
  function followAgent(name) {
    const { agent = "", conversationId, turn, left, earlier } = records.chat();
    if (agent === page.agent) return;
    records.notes.set(name, `agent:${agent}`, conversationId || turn ? { conversationId, turn, left, earlier } : null);
    const kept = records.notes.all(name)[`agent:${page.agent}`];
    records.updateTab({ conversationId: "", turn: "", earlier: "", ...kept, agent: page.agent });
  }

  /** @param {Session} [given] What the server has just said, if it has been asked. */
  async function restore(given) {
    const { signal } = store;
    await scriptsRan(browser);
    const guestId = records.guestId();
    /** @type {Session} */
    const session = given ?? (await api.json("session", { signal }));
    const guests = (session.carry_guest_chat || records.guestChat()) && (await import("./guest-chat.js"));
    if (signal.aborted) return;
    const known = store.state.session;
    if (known && known.viewer !== session.viewer) return viewer.restart();
    let isStored = true;
    if (!known) {
      const own = records.findChat(session) ?? {};
      isStored = name(session, guests ? guests.recordFor(parts, session, own, guestId) : own);
    }
    followAgent(session.viewer);
    const record = records.chat();
    const hasChat = record.conversationId || record.turn || record.earlier;
    const hasUnanswered = [records.outbox, records.sending, records.deciding].some(
      (each) => Object.keys(each.all(session.viewer)).length,
    );
    if (!hasChat && !hasUnanswered && (isStored || !session.open_turns.length)) return viewer.newChat();
    const restoring = await import("./restore.js");
    if (!signal.aborted) await restoring.restore(parts, hasChat ? record : isStored ? {} : undefined, session);
  }

  /** What a guest wrote is for whoever signs in next, so even a page that never shows the chat checks for a sign-in. */
  async function lookForSignIn() {
    const { signal } = store;
    await scriptsRan(browser);
    const hasWritten = records.guestChat() || records.chat().guest || records.unsent().some((entry) => !entry.viewer);
    if (viewer.wanted || !hasWritten) return;
    /** @type {Session | undefined} */
    const session = await api.json("session").catch(() => {});
    if (!session?.signed_in || viewer.wanted || signal.aborted) return;
    viewer.wanted = true;
    await viewer.load(restore(session));
  }

  const viewer = {
    /** Whether the chat has been used on this page. */
    wanted: false,

    /** @returns {Promise<void>} */
    start() {
      viewer.wanted = true;
      return store.state.phase === "ready" ? Promise.resolve() : (loading ?? viewer.load(restore()));
    },

    /**
     * Makes sends wait while a conversation loads, and fail if it does not, so that none lands in another conversation.
     * @param {Promise<unknown>} work
     * @returns {Promise<void>}
     */
    load(work) {
      const { signal } = store;
      const finished = work.then(
        () => {},
        (error) => {
          if (signal.aborted) return;
          if (error.code === "sign_in_required" && store.state.session) blank(error, true);
          else store.dispatch("loadFailed", error);
        },
      );
      /** @type {Promise<void>} */
      const own = finished.then(() => {
        // Another loading may have taken over, as when a second conversation is picked.
        if (loading !== own) return loading;
        loading = undefined;
      });
      return (loading = own);
    },

    /**
     * Rejects unless the chat is usable, by the same person as before.
     * @param {string} [expected] Who that is, if not whoever the page's latest settings lead to.
     */
    async ready(expected) {
      await checking;
      const before = expected ?? store.state.lastViewer;
      await viewer.start();
      if (before && before !== store.state.lastViewer) throw viewerChanged();
      if (store.state.phase !== "ready") throw store.state.error ?? viewerChanged();
    },

    /** Whether `ready` would have nothing to wait for. */
    isReady: () => !checking && store.state.phase === "ready",

    /** Holds the page's next calls until this is over. @param {Promise<unknown>} work */
    holdFor(work) {
      const own = work.finally(() => checking === own && (checking = undefined));
      checking = own;
      return work;
    },

    /** Asks again who is here. @returns {Promise<void>} */
    async check() {
      if (!viewer.wanted) return lookForSignIn();
      if (store.state.phase === "unavailable") return viewer.start();
      if (store.state.phase === "loading") await loading;
      const { session, agent, phase } = store.state;
      if (phase !== "ready") return;
      if (agent !== page.agent) return viewer.restart();
      try {
        const now = await api.json("session");
        if (store.state.session !== session) return;
        if (now.viewer !== session?.viewer) return viewer.restart();
        const { error, messages, conversationId } = store.state;
        if (error?.code === "network_error") store.dispatch("noticed", null);
        if (Object.keys(records.deciding.all(now.viewer)).length)
          (await import("../answer/decisions.js")).catchUp(parts);
        outbox.settle();
        const wasCut = messages.at(-1)?.error?.code === "stream_error" && !isAnswering(store.state);
        if (wasCut && conversationId) await viewer.pick(conversationId, answers.turn?.own);
      } catch (caught) {
        const error = /** @type {ChatError} */ (caught);
        if (error.code === "sign_in_required" && store.state.session === session) blank(error);
      }
    },

    blank,

    restart() {
      blank();
      return viewer.start();
    },

    /** The server refused a request because of who sent it. @param {ChatError} error */
    lose(error) {
      if (error.code === "sign_in_required") blank(error, true);
      else viewer.restart().then(() => store.dispatch("noticed", store.state.error ?? error));
    },

    newChat() {
      if (!store.state.session) return;
      records.updateTab({ earlier: "" });
      store.show({ earlier: [] });
    },

    /** Goes to a conversation. @param {string} id @param {boolean} [own] Whether to run the functions that it waits for. */
    async pick(id, own = false) {
      await (await import("./pick.js")).pick(parts, id, own, viewer.load);
    },
  };
  return viewer;
}
