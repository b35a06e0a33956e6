/** Brings back, after a page load or a sign-in, what this browser was showing. */

import { isGone, justStarted, open, read, SEARCHES } from "./conversations.js";
import { AgoError } from "./errors.js";
import { conversationFrom, transcriptOf } from "./history.js";
import { hasArrivedIn } from "./in-doubt.js";
import { textOf } from "./messages.js";
import { joinTexts } from "./state.js";
import { settleDecisions } from "./unheard-decisions.js";
import { runningIn, unlessGone, whereItArrived } from "./unheard-messages.js";

/** @import { Core, SendNote } from "./internals.js" */
/** @import { ChatError, Session, Stored } from "./types.js" */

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
 * The conversation that ends with the tab's last message, and its running answer.
 * @param {Core} core @param {Stored} record @param {Session} session
 */
async function lookForSent(core, { conversationId, sent = "" }, session) {
  const { signal } = core;
  const running = runningIn(session, conversationId);
  /** @type {SendNote | undefined} */
  const note = core.records.sending.all(session.viewer)[sent];
  // The running answer may be an older one, in another conversation.
  const candidates = conversationId ? [conversationId] : [running?.conversation_id, await justStarted(core)];
  for (const id of new Set(candidates)) {
    const conversation = id && (await read(core, id, signal).catch(unlessGone));
    if (!conversation) continue;
    const itsTurn = running?.conversation_id === id ? running : undefined;
    const asked = conversation.messages.findLast(({ role }) => role === "user");
    // A hidden message's text is not kept.
    const arrived = asked ? (asked.hidden ? "" : textOf(asked).trim()) === String(sent).trim() : itsTurn;
    // The last message may be an earlier one with the same words.
    const isEarlier = asked && note && !hasArrivedIn(conversation, sent, note);
    if (arrived && !isEarlier) return { id, running: itsTurn };
  }
}

/**
 * The page was left before AGO had named the answer, so the message may still be on its way, or its answer unnamed.
 * @param {Core} core @param {Stored} record @param {Session} session
 */
async function findSent(core, record, session) {
  const { api, signal } = core;
  let found = await lookForSent(core, record, session);
  for (let attempt = 0; !found?.running && attempt < SEARCHES; attempt++) {
    await api.backOff(attempt);
    found = await lookForSent(core, record, await api.json("session", { signal }));
  }
  return found;
}

/**
 * The texts that were on their way to other conversations when the page went, and never arrived.
 * @param {Core} core
 * @param {Record<string, SendNote>} notes
 * @param {string} [sent] The one that went to the conversation on show.
 */
async function undelivered(core, notes, sent = "") {
  const texts = [];
  for (const [text, note] of Object.entries(notes)) {
    if (text.trim() === sent.trim()) continue;
    await core.api.backOff(1);
    if (!(await whereItArrived(core, text, note))) texts.push(text);
  }
  return texts;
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
  const notes = core.records.sending.all(session.viewer);
  // This page's own messages report for themselves, and one that is in the box is not lost.
  for (const [text, { isInBox }] of Object.entries(notes)) if (isInBox) delete notes[text];
  for (const { said, held } of core.state.outbox) if (!held) delete notes[said];
  const others = await undelivered(core, notes, record?.sent);
  const earlier = record?.earlier ? await readEarlier(core, record.earlier) : [];
  await settleDecisions(core);
  if (signal.aborted) return;

  const unsent = joinTexts(...others, !found && hasTurn ? record?.sent : "");
  for (const text of Object.keys(notes)) core.records.sending.set(session.viewer, text, null);
  if (!found) core.records.updateTab({ turn: false, sent: "" });
  if (unsent) core.box.giveBack(unsent);
  const how = { own: hasTurn && Boolean(found), runningId: found?.running?.message_id, earlier };
  const opened = id && (await open(core, id, how).then(() => true, unlessGone));
  if (!opened && !signal.aborted) core.show({ earlier });
  if (unsent && core.state.session?.viewer === session.viewer) {
    core.dispatch("noticed", new AgoError("The page was left before your message was sent.", "not_sent"));
  }
}
