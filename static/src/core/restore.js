/** Brings back, after a page load or a sign-in, what this browser was showing. */

import { isGone, justStarted, open, read, SEARCHES } from "./conversations.js";
import { AgoError } from "./errors.js";
import { conversationFrom, transcriptOf } from "./history.js";
import { textOf } from "./messages.js";

/** @import { Core } from "./internals.js" */
/** @import { ChatError, Session, Stored } from "./types.js" */

/** A conversation that is gone is no reason to refuse a new one. @param {ChatError} error */
function unlessGone(error) {
  if (!isGone(error)) throw error;
  return false;
}

/** @param {Session} session @param {string} [conversationId] */
const runningIn = (session, conversationId) =>
  session.open_turns.findLast((turn) => !conversationId || turn.conversation_id === conversationId);

/**
 * What was said as a guest before signing in. The chat works without it, so a failure only leaves it out.
 * @param {Core} core @param {string} id
 */
async function readEarlier(core, id) {
  const { signal } = core;
  try {
    const reply = await core.api.json(`guest-conversations/${encodeURIComponent(id)}`, { signal });
    return transcriptOf(conversationFrom(reply, id));
  } catch (error) {
    if (isGone(/** @type {ChatError} */ (error)) && !signal.aborted) core.records.updateTab({ earlier: "" });
    return [];
  }
}

/**
 * The page was left before AGO had named the answer. Finds the conversation that got the message, if one did.
 * @param {Core} core @param {Stored} record @param {Session} session
 */
async function findSent(core, { conversationId, sent = "" }, session) {
  const { api, signal } = core;
  let running = runningIn(session, conversationId);
  for (let attempt = 0; !running && attempt < SEARCHES; attempt++) {
    await api.backOff(attempt);
    running = runningIn(await api.json("session", { signal }), conversationId);
  }
  const id = conversationId || (running?.conversation_id ?? (await justStarted(core)));
  const conversation = id && (await read(core, id, signal).catch(unlessGone));
  if (!conversation || conversation === true) return undefined;
  const asked = conversation.messages.findLast(({ role }) => role === "user");
  // A hidden message's text is not kept.
  const arrived = asked ? (asked.hidden ? "" : textOf(asked).trim()) === String(sent).trim() : running;
  return arrived ? { id, running } : undefined;
}

/**
 * @param {Core} core
 * @param {Stored | undefined} record Without one, as where storage is blocked, a running answer is brought back.
 * @param {Session} session
 */
export async function restore(core, record, session) {
  const { browser, signal } = core;
  // A tab that was opened from another gets a copy of its record. Only a page that has gone hands its turn on.
  const hasTurn = !record || Boolean(record.turn && (record.left || Reflect.get(browser.document, "wasDiscarded")));
  const running = runningIn(session, record?.conversationId);
  const found =
    record?.turn === true
      ? await findSent(core, record, session)
      : { id: record ? record.conversationId : running?.conversation_id, running };
  const id = found?.id ?? record?.conversationId;
  const earlier = record?.earlier ? await readEarlier(core, record.earlier) : [];
  if (signal.aborted) return;

  const unsent = !found && hasTurn && String(record?.sent ?? "");
  if (unsent) {
    core.records.updateTab({ turn: false, sent: "" });
    core.box.giveBack(unsent);
  }
  const how = { own: hasTurn && Boolean(found), runningId: found?.running?.message_id, earlier };
  const opened = id && (await open(core, id, how).then(() => true, unlessGone));
  if (!opened && !signal.aborted) core.show({ earlier });
  if (unsent && core.state.session?.viewer === session.viewer) {
    core.dispatch("noticed", new AgoError("The page was left before your message was sent.", "not_sent"));
  }
}
