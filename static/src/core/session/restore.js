/** Brings back, after a page load or a sign-in, what this browser was showing. */

import { hasArrivedIn } from "../answer/in-doubt.js";
import { settleDecisions } from "../answer/lost-decisions.js";
import { open } from "../answer/open.js";
import { AgoError } from "../model/errors.js";
import { textOf } from "../model/messages.js";
import { joinTexts } from "../model/state.js";
import { justStarted, read, SEARCHES, unlessGone } from "../net/conversations.js";
import { runningIn, whereItArrived } from "../sending/unheard-messages.js";
import { showEarlier } from "./earlier.js";

/** @import { Needs, SendNote } from "../parts.js" */
/** @import { Session, Stored } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "page" | "records" | "store">} Parts */

/**
 * The conversation that ends with the tab's last message, and its running answer.
 * @param {Parts} parts @param {Stored} record @param {Session} session
 */
async function lookForSent(parts, { conversationId, sent = "" }, session) {
  const { records, store } = parts;
  const { signal } = store;
  const running = runningIn(session, conversationId);
  /** @type {SendNote | undefined} */
  const note = records.sending.all(session.viewer)[sent];
  // The running answer may be an older one, in another conversation.
  const candidates = conversationId ? [conversationId] : [running?.conversation_id, await justStarted(parts)];
  for (const id of new Set(candidates)) {
    const conversation = id && (await read(parts, id, signal).catch(unlessGone));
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
 * @param {Parts} parts @param {Stored} record @param {Session} session
 */
async function findSent(parts, record, session) {
  const { api, store } = parts;
  const { signal } = store;
  let found = await lookForSent(parts, record, session);
  for (let attempt = 0; !found?.running && attempt < SEARCHES; attempt++) {
    await api.backOff(attempt);
    found = await lookForSent(parts, record, await api.json("session", { signal }));
  }
  return found;
}

/**
 * The texts that were on their way to other conversations when the page went, and never arrived.
 * @param {Parts} parts
 * @param {Record<string, SendNote>} notes
 * @param {string} [sent] The one that went to the conversation on show.
 */
async function undelivered(parts, notes, sent = "") {
  const texts = [];
  for (const [text, note] of Object.entries(notes)) {
    if (text.trim() === sent.trim()) continue;
    await parts.api.backOff(1);
    if (!(await whereItArrived(parts, text, note))) texts.push(text);
  }
  return texts;
}

/**
 * @param {Parts} parts
 * @param {Stored | undefined} record Without one, as where storage is blocked, a running answer is brought back.
 * @param {Session} session
 */
export async function restore(parts, record, session) {
  const { browser, records, store } = parts;
  const { signal } = store;
  // A tab that was opened from another gets a copy of its record. Only a page that has gone hands its turn on.
  // Without storage, nothing says that this is the tab that sent the message.
  const hasTurn = Boolean(record?.turn && (record.left || Reflect.get(browser.document, "wasDiscarded")));
  const running = runningIn(session, record?.conversationId);
  const found =
    record?.turn === true
      ? await findSent(parts, record, session)
      : { id: record ? record.conversationId : running?.conversation_id, running };
  const id = found?.id ?? record?.conversationId;
  const notes = records.sending.all(session.viewer);
  // This page's own messages report for themselves, and one that is in the box is not lost.
  for (const [text, { isInBox }] of Object.entries(notes)) if (isInBox) delete notes[text];
  for (const { said, held } of store.state.outbox) if (!held) delete notes[said];
  const others = await undelivered(parts, notes, record?.sent);
  if (record?.earlier && !signal.aborted) await showEarlier(parts);
  await settleDecisions(parts);
  if (signal.aborted) return;

  const unsent = joinTexts(...others, !found && hasTurn ? record?.sent : "");
  for (const text of Object.keys(notes)) records.sending.set(session.viewer, text, null);
  if (!found) records.updateTab({ turn: false, sent: "" });
  if (unsent) store.dispatch("givenBack", { text: unsent });
  const how = { own: hasTurn && Boolean(found), runningId: found?.running?.message_id };
  const opened = id && (await open(parts, id, how).then(() => true, unlessGone));
  if (!opened && !signal.aborted) store.show({});
  if (unsent && store.state.session?.viewer === session.viewer) {
    store.dispatch("noticed", new AgoError("The page was left before your message was sent.", "not_sent"));
  }
}
