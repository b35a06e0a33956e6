/**
 * Settles the messages whose reply was lost, by asking the server what became of their keys.
 *
 * One that has arrived is shown with its answer. Any other goes back to the box, and is never sent from here.
 */

import { open, refresh } from "../answer/open.js";
import { postStop } from "../answer/turn.js";
import { AgoError } from "../model/errors.js";
import { isAnswering, messageWithKey } from "../model/state.js";
import { unlessGone } from "../net/conversations.js";
import { LOOKS_FOR_NAME, lookUpMessage } from "../net/once.js";

/** @import { Outcome } from "../net/once.js" */
/** @import { Needs } from "../parts.js" */
/** @import { ChatError } from "../types.js" */
/** @import { Entry } from "./outbox.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "outbox" | "page" | "records" | "store">} Parts */
/** @typedef {Outcome & { key: string, entry: Entry }} Found */

/** A request from the previous page may still be on its way. Ask this many times, within a second, if it arrived. */
const LOOKS_FOR_ARRIVAL = 3;
/** A server that cannot be reached is asked again for about twenty seconds, and then at the next check. */
const MOST_ROUNDS = 8;
/** Failures that do not say whether the mount got the message. */
const LOST_REPLY = ["network_error", "http_error", "already_sent", "maybe_sent"];

const unconfirmed = () => new AgoError("Your message may have been sent.", "unconfirmed");
const notSent = () => new AgoError("Your message was not sent.", "not_sent");

/**
 * Removes a returned message from the start of the draft. A text that the visitor has changed is a new message.
 * @param {string} draft @param {string} text
 */
function without(draft, text) {
  const rest = draft.trim().slice(text.trim().length);
  return text && draft.trim().startsWith(text.trim()) && /^[ \t]*(\n|$)/.test(rest) ? rest.trim() : draft;
}

/** Whether what the visitor has written still holds a returned message. @type {(written: string, files: File[], entry: Entry) => boolean} */
const holds = (written, files, { text, fileNames }) =>
  text ? without(written, text) !== written : files.some(({ name }) => fileNames.includes(name));

/** Keeps a returned message from going a second time, and says whether it was about to. @param {Parts} parts @param {Entry} entry */
function holdBack({ store }, entry) {
  const repeat =
    entry.returned && store.state.outbox.find(({ held, said, files }) => held && holds(said, files, entry));
  if (!repeat) return false;
  store.dispatch("withdrawn", repeat.key);
  store.dispatch("givenBack", repeat);
  return true;
}

/** @param {Parts} parts @param {Found} found */
function takeOutOfBox({ outbox, store }, { key, entry }) {
  const { draft, files } = store.state;
  outbox.update(key, { returned: false, checked: false });
  store.dispatch("edited", {
    draft: without(draft, entry.text),
    files: files.filter(({ name }) => !entry.fileNames.includes(name)),
  });
  store.dispatch("noticed", null);
}

/**
 * Deals with a message that is not known to have arrived, and returns what the visitor is to be told.
 * @param {Parts} parts @param {Found} found
 */
function returnToBox(parts, { key, entry, state }) {
  const { outbox, store } = parts;
  const { text, fileNames, returned, checked } = entry;
  if (!returned) store.dispatch("givenBack", { text });
  if (state === "in_doubt") holdBack(parts, entry);
  const { draft, files, error, outbox: queued } = store.state;
  // It may yet arrive, so sending it again must use the same key.
  const keepsKey = state === "unknown" && (!checked || queued.length || holds(draft, files, entry));
  outbox.update(key, keepsKey ? { returned: true, checked: true } : null);
  if (!text && !fileNames.length) return undefined;
  if (state === "refused") return returned ? undefined : notSent();
  const isNews = !returned || state === "in_doubt" || (!checked && (!error || LOST_REPLY.includes(error.code)));
  return isNews ? unconfirmed() : undefined;
}

/** @param {Parts} parts @param {string} key @param {Entry} entry */
async function lookUp(parts, key, { checked }) {
  for (let look = 1; ; look++) {
    const outcome = await lookUpMessage(parts, key);
    if (outcome.state !== "unknown" || checked || look === LOOKS_FOR_ARRIVAL) return outcome;
    await parts.api.backOff(look - 1);
  }
}

/**
 * Sends a stop that had to wait for the answer's id. Returns whether there is more to wait for.
 * @param {Parts} parts @param {Found} found @param {number} round
 */
async function passOnStop(parts, { key, state, ids }, round) {
  if (!ids.message_id) return state === "under_way" || round < LOOKS_FOR_NAME;
  parts.store.dispatch("received", { key, frame: { message_id: ids.message_id } });
  await postStop(parts, ids.message_id, ids.conversation_id);
  return false;
}

/**
 * Settles every message except the one that should now be shown. If that one has arrived, it is returned.
 * @param {Parts} parts
 * @param {number} [round] How often this has been done, for messages that AGO has yet to begin on.
 * @returns {Promise<{ arrived?: Found, notice?: ChatError }>}
 */
export async function sortOut(parts, round = 0) {
  const { outbox, records, store } = parts;
  const { session, lastViewer } = store.state;
  const unfollowed = Object.entries(outbox.entries()).filter(([key]) => !outbox.isFollowed(key));
  const outcomes = await Promise.all(unfollowed.map(([key, entry]) => lookUp(parts, key, entry)));
  let arrived, notice, waits;
  for (const [index, [key]] of unfollowed.entries()) {
    const entry = outbox.entries()[key];
    // It may have been settled or sent again meanwhile.
    if (session !== store.state.session || !entry || outbox.isFollowed(key)) continue;
    const found = { ...outcomes[index], key, entry };
    const { conversation_id: id, message_id: answerId } = found.ids;
    if (found.state !== "done" && found.state !== "under_way") {
      notice = returnToBox(parts, found) ?? notice;
      continue;
    }
    const { turn, conversationId = "" } = records.chat();
    const isWanted =
      holdBack(parts, entry) || turn === key || (entry.returned && entry.conversationId === conversationId);
    if (entry.returned) takeOutOfBox(parts, found);
    if (entry.agentId && id) records.agents.set(lastViewer, id, entry.agentId);
    const isOnShow = messageWithKey(store.state, key);
    const stopWaits = entry.stopped && (await passOnStop(parts, found, round));
    if (isWanted && !isAnswering(store.state) && (answerId || !isOnShow)) arrived = found;
    else if (stopWaits || found.state === "under_way") waits = true;
    else {
      outbox.update(key, null, lastViewer);
      if (id === store.state.conversationId) refresh(parts).catch(() => {});
    }
  }
  if (waits) settleLater(parts, round);
  return { arrived, notice };
}

/**
 * Shows a message that has arrived, in its conversation, and goes on with its answer as the page that sent it would.
 * @param {Parts} parts @param {Found} found
 */
export async function showArrived(parts, { key, entry, ids }) {
  const { outbox, store } = parts;
  const { lastViewer } = store.state;
  const { conversation_id: id = "", message_id: runningId } = ids;
  if (runningId) {
    const own = !entry.copied && !entry.stopped && runningId;
    const shown = await open(parts, id, { own, runningId }).catch(unlessGone);
    // The visitor has gone to another conversation, so the next round settles this message without showing it.
    if (shown === undefined) return outbox.settle();
    outbox.update(key, null, lastViewer);
    if (!shown) store.show({});
    return;
  }
  // The message cannot be recognised in history until its answer has an id. To avoid showing it twice, show history
  // only up to the message before it.
  const shown =
    entry.conversationId &&
    (await open(parts, entry.conversationId, { own: false, upTo: entry.after ?? "" }).catch(unlessGone));
  if (shown === undefined) return outbox.settle();
  if (!shown) store.show({});
  const turn = outbox.show(key, { ...entry, returned: false, checked: false });
  if (entry.stopped) turn.stop();
  outbox.follow(turn);
}

/**
 * Settles the outbox of a chat that is on show. If that opens a conversation, returns its id.
 * @param {Parts} parts @param {number} [round]
 */
async function settle(parts, round) {
  const { store } = parts;
  const { signal } = store;
  const { arrived, notice } = await sortOut(parts, round);
  if (notice) store.dispatch("noticed", notice);
  if (!arrived || signal.aborted) return undefined;
  await showArrived(parts, arrived);
  return arrived.ids.conversation_id ?? arrived.entry.conversationId;
}

/** @param {Parts} parts @param {number} round */
const settleLater = (parts, round) => parts.api.backOff(round).then(() => keepSettling(parts, round + 1));

/** Settles the outbox in the background. @param {Parts} parts @returns {Promise<void>} */
export async function keepSettling(parts, round = 0) {
  const { phase, session } = parts.store.state;
  if (phase === "ready")
    await settle(parts, round).catch(() => (round < MOST_ROUNDS ? settleLater(parts, round) : undefined));
  else if (session && phase === "loading") settleLater(parts, round);
}

/**
 * Checks that a queued message is not a repeat of one that arrived although its reply was lost. A repeat is not sent:
 * it returns to the box or is dropped.
 * @param {Parts} parts
 * @param {string} conversationId The one that it was written in.
 */
export async function settleBeforeSending(parts, conversationId) {
  const expected = (await settle(parts)) ?? conversationId;
  if (parts.store.state.phase !== "ready" || parts.store.state.conversationId !== expected) throw notSent();
}
