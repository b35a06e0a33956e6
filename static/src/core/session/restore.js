/** Brings back, after a page load or a sign-in, what this browser was showing. */

import { settleDecisions } from "../answer/lost-decisions.js";
import { open } from "../answer/open.js";
import { unlessGone } from "../net/conversations.js";
import { showArrived, sortOut } from "../sending/settle.js";
import { randomId } from "../storage/records.js";
import { showEarlier } from "./earlier.js";

/** @import { Needs } from "../parts.js" */
/** @import { Session, Stored } from "../types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "outbox" | "page" | "records" | "store">} Parts */

/**
 * The first release kept messages by their text. The server has no record of the keys that they get here, so they go
 * back to the box, and the visitor is told that they may have been sent.
 * @param {Parts} parts @param {string} viewer
 */
function adoptKeylessMessages({ records }, viewer) {
  const { sent, conversationId = "" } = records.chat();
  const notes = { ...(sent && { [sent]: {} }), ...records.sending.all(viewer) };
  for (const [text, { fileNames = [], isInBox }] of Object.entries(notes)) {
    records.outbox.set(viewer, randomId(), { text, fileNames, conversationId, returned: isInBox });
    records.sending.set(viewer, text, null);
  }
  if (sent) records.updateTab({ sent: "" });
}

/**
 * @param {Parts} parts
 * @param {Stored | undefined} record Without one, as where storage is blocked, a running answer is brought back.
 * @param {Session} session
 */
export async function restore(parts, record, session) {
  const { browser, outbox, records, store } = parts;
  const { signal } = store;
  // A tab that was opened from another gets a copy of its record. So the turn is ours only if its page has unloaded.
  // Without storage, nothing says that this is the tab that sent the message.
  const hasTurn = Boolean(record?.turn && (record.left || Reflect.get(browser.document, "wasDiscarded")));
  const key = String(record?.turn);
  const isUnnamed = key in outbox.entries();
  if (!hasTurn) outbox.update(key, { copied: true });
  // The tab's last message may have gone to another page's agent.
  if (!record?.turn) records.updateTab({ turn: "" });
  adoptKeylessMessages(parts, session.viewer);

  const { arrived, notice } = await sortOut(parts);
  if (record?.earlier && !signal.aborted) await showEarlier(parts);
  await settleDecisions(parts);
  if (signal.aborted) return;

  if (arrived) await showArrived(parts, arrived);
  else {
    const known = record?.conversationId;
    const running = session.open_turns.findLast((turn) => !known || turn.conversation_id === known);
    // The first release wrote `true` for an answer that had no name yet.
    const id = known ?? (!record || record.turn === true ? running?.conversation_id : undefined);
    const how = { own: hasTurn && !isUnnamed, runningId: running?.message_id };
    const opened = id && (await open(parts, id, how).catch(unlessGone));
    if (!opened && !signal.aborted) store.show({});
  }
  if (notice && store.state.session === session) store.dispatch("noticed", notice);
}
