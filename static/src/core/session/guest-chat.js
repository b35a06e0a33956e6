/**
 * With `carry_guest_chat`, a guest's chat goes to the person who signs in next, and to nobody after.
 *
 * The browser notes that a guest has written something. The first page to meet a signed-in viewer gives them the guest
 * id and makes a new one. Other tabs may wake much later, so each looks in the ledger `guests` for who its guest signed
 * in as.
 */

import { newMessage } from "../model/messages.js";
import { joinTexts, LEFT_BEHIND } from "../model/state.js";

/** @import { Needs } from "../parts.js" */
/** @import { Session, Stored } from "../types.js" */

/** @typedef {Needs<"api" | "page" | "records" | "store">} Parts */

/** In the ledger `carried`, the id of the conversation that the viewer's next message will start. */
const NOT_BEGUN = "";
/** In the tab's notes, the messages that the viewer had on their way as a guest. */
const ON_THEIR_WAY = "guest-outbox";

/** The guest id that each guest had, by the viewer who signed in after them. @param {Parts["records"]} records */
const guestsIn = (records) => records.ledger("localStorage", "guests");

/**
 * Calls `step` after each change, from when the session's viewer is named until they go.
 * @param {Parts["store"]} store @param {Session} session @param {() => void} step
 */
function during(store, session, step) {
  const stop = store.subscribe(({ type }) => {
    if (store.state.session !== session) stop();
    else if (type !== "text") step();
  });
}

/** @param {Parts} parts @param {Session} session @param {string} guestId The id that the session was named for. */
function noteGuestChat({ records, store }, session, guestId) {
  during(store, session, () => {
    const { conversationId, draft, messages } = store.state;
    const hasWritten = conversationId || draft || messages.length;
    // If storage has another guest id, this guest's chat has already been given to someone who signed in.
    if (hasWritten && !records.guestChat() && records.guestId() === guestId) records.noteGuestChat(session.viewer);
  });
}

/** Gives the waiting guest's chat, if there is one, to this viewer. @param {Parts} parts @param {string} viewer */
function handOver({ records }, viewer) {
  // The id is read first. If another tab has renewed it, that tab has removed the note too.
  const guestId = records.guestId();
  const tab = records.chat();
  // The first release made no note, and flagged the tab's record.
  const guest = records.guestChat() ?? (tab.guest && !guestsIn(records).entries().length && tab.viewer);
  if (!guest) return;
  const earlier = [tab, records.chat("localStorage")].find((record) => record.viewer === guest)?.conversationId;
  guestsIn(records).set(viewer, guest, guestId);
  records.carried.set(viewer, NOT_BEGUN, earlier ? { earlier, guestId } : null);
  records.guestId(true);
}

/**
 * The viewer's record, with what they wrote as a guest.
 * @param {Parts} parts @param {string} viewer @param {Stored} own
 * @returns {Stored}
 */
function withGuestChat({ page, records }, viewer, own) {
  const tab = records.chat();
  const carried = records.carried.all(viewer);
  const guestId = guestsIn(records).all(viewer)[tab.viewer ?? ""];
  // Each tab carries over the guest conversation that it showed, unless another tab has already continued it.
  const isNews = guestId && tab.conversationId && carried[own.conversationId ?? ""]?.earlier !== tab.conversationId;
  const ownTab = tab.viewer === viewer ? tab : {};
  const isBusy = ownTab.conversationId || ownTab.turn;
  // A sign-in may end on any page, so until the first message the guest's chat is shown whatever the page's agent.
  const waiting = ownTab.earlier ? { earlier: ownTab.earlier, guestId: ownTab.guestId } : carried[NOT_BEGUN];
  const fresh = isNews ? { earlier: tab.conversationId, guestId } : !isBusy && waiting;
  const record = fresh
    ? { ...fresh, agent: page.agent, draft: own.draft }
    : { ...own, ...(own.conversationId && carried[own.conversationId]) };
  return guestId ? { ...record, viewer: tab.viewer, draft: joinTexts(own.draft, tab.draft) } : record;
}

/**
 * Gives the viewer the messages that they were sending as a guest, and settles them once the chat is ready.
 * @param {Parts} parts @param {Session} session
 */
function adoptOutbox(parts, session) {
  const { records, store } = parts;
  const { viewer } = session;
  const guest = records.chat().viewer ?? "";
  const guestId = guestsIn(records).all(viewer)[guest];
  const adopted = Object.entries(guestId ? records.outbox.all(guest) : {}).flatMap(([key, { text, returned }]) =>
    returned ? [] : { key, text, guestId },
  );
  if (adopted.length) records.notes.set(viewer, ON_THEIR_WAY, adopted);
  const messages = records.notes.all(viewer)[ON_THEIR_WAY];
  if (!messages) return;

  async function settle() {
    const { settleGuestOutbox } = await import("./guest-outbox.js");
    await settleGuestOutbox(parts, messages, (carried) => records.carried.set(viewer, NOT_BEGUN, carried));
    if (store.state.session === session) records.notes.set(viewer, ON_THEIR_WAY, null);
  }

  /** If it fails, the next page tries again. @type {Promise<void> | undefined} */
  let settling;
  during(store, session, () => store.state.phase === "ready" && (settling ??= settle().catch(() => {})));
}

/**
 * Records which guest conversation belongs above each of the viewer's own.
 * @param {Parts} parts @param {Session} session
 */
function keepTogether(parts, session) {
  const { records, store } = parts;
  const { viewer } = session;
  /** The guest's conversation that was last on show. */
  let shown = "";
  during(store, session, () => {
    const { conversationId, phase } = store.state;
    if (phase !== "ready") return;
    const { earlier = "", guestId } = records.chat();
    const carried = records.carried.all(viewer);
    const begins = earlier && conversationId && !carried[conversationId];
    const wasLeft = shown && shown !== earlier;
    if (begins) records.carried.set(viewer, conversationId, { earlier, guestId });
    if ((begins || wasLeft) && carried[NOT_BEGUN]?.earlier === (begins ? earlier : shown)) {
      records.carried.set(viewer, NOT_BEGUN, null);
    }
    shown = earlier;
  });
}

/**
 * On a site that carries nothing over, a guest is noted only while a person has their conversation. Whoever signs in
 * then is told that it was left behind, on each page until they write or go to another conversation.
 * @param {Parts} parts @param {Session} session
 */
function tellOfLostStaff({ records, store }, session) {
  const { viewer, signed_in: signedIn } = session;
  const both = [records.chat(), records.chat("localStorage")];
  const hasStaff = both.some((record) => record.viewer === records.guestChat() && record.handoff);
  if (hasStaff && !signedIn) return;
  const end = () => {
    records.notes.set(viewer, LEFT_BEHIND, null);
    records.noteGuestChat(null);
  };
  if (!hasStaff && !records.notes.all(viewer)[LEFT_BEHIND]) return end();
  records.notes.set(viewer, LEFT_BEHIND, true);
  let isTold = false;
  during(store, session, () => {
    const { earlier, messages, phase } = store.state;
    if (isTold && (messages.length || !earlier.length)) end();
    if (isTold || phase !== "ready") return;
    isTold = true;
    store.dispatch("refreshed", { earlier: [newMessage(LEFT_BEHIND, "system", { event: LEFT_BEHIND })] });
  });
}

/**
 * The record to go on from, for a viewer who is about to be named. If they were the tab's guest, it has that guest as
 * its `viewer`.
 * @param {Parts} parts
 * @param {Session} session
 * @param {Stored} own What the tab or the browser holds for this viewer.
 * @param {string} guestId The id that the session was named for.
 */
export function recordFor(parts, session, own, guestId) {
  if (!session.carry_guest_chat) tellOfLostStaff(parts, session);
  else if (!session.signed_in) noteGuestChat(parts, session, guestId);
  else {
    handOver(parts, session.viewer);
    adoptOutbox(parts, session);
    keepTogether(parts, session);
    return withGuestChat(parts, session.viewer, own);
  }
  return own;
}
