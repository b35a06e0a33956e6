/** Staff may write in a conversation that the visitor has left, as for a new chat. So those are read from time to time. */

import { DERIVED } from "../../core/model/state.js";
import { isGone, read } from "../../core/net/conversations.js";
import { recall, remember } from "../../core/storage/recall.js";
import { ageOf, pauseAfter } from "./idle.js";
import { UNDER_WAY_MS } from "./under-way.js";

/** @typedef {import("../../core/parts.js").Needs<"api" | "browser" | "config" | "records" | "store">} Parts */

/**
 * Notes the conversation on show in the ledger `watched`, for when it is left. Returns the step to take when anything
 * has changed.
 * @param {Parts} parts
 */
export function noteForLater(parts) {
  let noted = "";
  return () => {
    const { state } = parts.store;
    const unread = DERIVED.unread(state);
    // Two tabs may count differently for a moment, and must not go on correcting each other.
    const news = [unread, state.messages.length].join();
    if (news === noted) return;
    noted = news;
    remember(parts, "watched", state.conversationId, unread);
  };
}

/**
 * Counts a conversation's unread messages, or stops watching it. Returns the age of its last message.
 * @param {Parts} parts @param {string} id
 */
async function look(parts, id) {
  const { config, records, store } = parts;
  const viewer = store.state.lastViewer;
  /** @type {number | null} */
  let unread = null;
  let age = Infinity;
  try {
    const { messages, handoff } = await read(parts, id);
    const count = DERIVED.unread({ ...store.state, conversationId: id, messages });
    age = ageOf(messages);
    if (count || handoff || (age < UNDER_WAY_MS && (await config()).live_handoff?.enabled)) unread = count;
  } catch (/** @type {any} */ error) {
    // The next look may fare better, and the visitor asked for none.
    if (!isGone(error)) return 0;
  }
  if (id !== store.state.conversationId && unread !== store.state.watched[id]) {
    records.watched.set(viewer, id, unread);
    recall(parts);
  }
  return age;
}

/** Lasts until the viewer goes. @param {Parts} parts */
export function watchOthers(parts) {
  const { browser, store } = parts;
  const { session } = store.state;
  const others = () => (store.state.phase === "ready" ? DERIVED.elsewhere(store.state) : []);
  /** @type {string[]} */
  let seen = [];
  let timer = 0;

  async function lookAtAll() {
    if (store.state.session !== session) return;
    seen = others();
    if (browser.document.hidden || !seen.length) return;
    const ages = await Promise.all(seen.map((id) => look(parts, id)));
    browser.clearTimeout(timer);
    timer = browser.setTimeout(lookAtAll, pauseAfter(Math.min(...ages)));
  }

  const stop = store.subscribe(({ type }) => {
    if (store.state.session !== session) {
      stop();
      browser.document.removeEventListener("visibilitychange", lookAtAll);
    } else if (type !== "text" && others().some((id) => !seen.includes(id))) lookAtAll();
  });
  browser.document.addEventListener("visibilitychange", lookAtAll);
  lookAtAll();
}
