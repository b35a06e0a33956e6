/** Finds out from AGO's history whether a message whose reply never came has arrived, so that it goes only once. */

import { hasArrivedIn, holds, inDoubt } from "../answer/in-doubt.js";
import { open } from "../answer/open.js";
import { AgoError } from "../model/errors.js";
import { list, read, SEARCHES, unlessGone } from "../net/conversations.js";

/** @import { Needs, SendNote } from "../parts.js" */
/** @import { Outgoing, Session } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "page" | "records" | "store">} Parts */

/** @param {Session} session @param {string} [conversationId] */
export const runningIn = (session, conversationId) =>
  session.open_turns.findLast((turn) => !conversationId || turn.conversation_id === conversationId);

/**
 * The id of the conversation that a message reached, if it reached one.
 * @param {Parts} parts @param {string} text @param {SendNote} note
 */
export async function whereItArrived(parts, text, note) {
  const newest = !note.conversationId && (await list(parts, 1, SEARCHES).catch(unlessGone));
  for (const id of newest ? newest.data.map(({ id }) => id) : [note.conversationId].filter(Boolean)) {
    const conversation = await read(parts, id).catch(unlessGone);
    if (conversation && hasArrivedIn(conversation, text, note)) return id;
  }
}

/**
 * If a queued message repeats one that has arrived unseen, opens that one's conversation, which takes it back.
 * @param {Parts} parts @param {Outgoing} outgoing
 * @param {AbortSignal} signal That of the conversation that it was written in.
 */
export async function holdBackRepeat(parts, outgoing, signal) {
  const { api, records, store } = parts;
  const author = store.state.lastViewer;
  for (const [text, note] of inDoubt(parts)) {
    const isRepeat = holds(outgoing, text, note);
    if (!isRepeat && holds({ said: store.state.draft, files: store.state.files }, text, note)) continue;
    const id = isRepeat && (await whereItArrived(parts, text, note));
    if (!id) {
      records.sending.set(author, text, null);
      continue;
    }
    const runningId = runningIn(await api.json("session"), id)?.message_id;
    if (signal.aborted) break;
    await open(parts, id, { own: true, runningId });
    // The visitor may have gone elsewhere before it opened.
    if (!store.state.outbox.includes(outgoing)) return;
    store.dispatch("withdrawn", outgoing.key);
    return store.dispatch("givenBack", outgoing);
  }
  if (signal.aborted) throw new AgoError("The conversation was left before your message was sent.", "not_sent");
}
