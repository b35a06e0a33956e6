/** Finds out from AGO's history whether a message whose reply never came has arrived, so that it goes only once. */

import { isGone, list, open, read, SEARCHES } from "./conversations.js";
import { AgoError } from "./errors.js";
import { hasArrivedIn, holds, inDoubt } from "./in-doubt.js";

/** @import { Core, SendNote } from "./internals.js" */
/** @import { ChatError, Outgoing, Session } from "./types.js" */

/** A conversation that is gone is no reason to refuse a new one. @param {ChatError} error @returns {false} */
export function unlessGone(error) {
  if (!isGone(error)) throw error;
  return false;
}

/** @param {Session} session @param {string} [conversationId] */
export const runningIn = (session, conversationId) =>
  session.open_turns.findLast((turn) => !conversationId || turn.conversation_id === conversationId);

/**
 * The id of the conversation that a message reached, if it reached one.
 * @param {Core} core @param {string} text @param {SendNote} note
 */
export async function whereItArrived(core, text, note) {
  const newest = !note.conversationId && (await list(core, 1, SEARCHES).catch(unlessGone));
  for (const id of newest ? newest.data.map(({ id }) => id) : [note.conversationId].filter(Boolean)) {
    const conversation = await read(core, id).catch(unlessGone);
    if (conversation && hasArrivedIn(conversation, text, note)) return id;
  }
}

/**
 * If a queued message repeats one that has arrived unseen, opens that one's conversation, which takes it back.
 * @param {Core} core @param {Outgoing} outgoing
 * @param {AbortSignal} signal That of the conversation that it was written in.
 */
export async function holdBackRepeat(core, outgoing, signal) {
  const author = core.viewer.last;
  for (const [text, note] of inDoubt(core)) {
    const isRepeat = holds(outgoing, text, note);
    if (!isRepeat && holds({ said: core.state.draft, files: core.state.files }, text, note)) continue;
    const id = isRepeat && (await whereItArrived(core, text, note));
    if (!id) {
      core.records.sending.set(author, text, null);
      continue;
    }
    const runningId = runningIn(await core.api.json("session"), id)?.message_id;
    const earlier = note.conversationId === core.state.conversationId ? core.state.earlier : [];
    if (signal.aborted) break;
    await open(core, id, { own: true, runningId, earlier });
    // The visitor may have gone elsewhere before it opened.
    return core.outbox.takeBack((held) => held === outgoing);
  }
  if (signal.aborted) throw new AgoError("The conversation was left before your message was sent.", "not_sent");
}
