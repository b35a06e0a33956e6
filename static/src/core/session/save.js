/** Writes what the next page needs to go on from here. */

import { DERIVED, isAnswering, isWaiting, messageWithKey } from "../model/state.js";

/** @param {import("../parts.js").Needs<"box" | "outbox" | "records" | "store">} parts */
export function save({ box, outbox, records, store: { state } }) {
  const { session, phase, turn, agent, conversationId, open } = state;
  box.saveUnsent();
  if (!session) return;
  const draft = box.text();
  // Save only the draft until the conversation is restored, or the record of what to restore would be lost.
  if (phase !== "ready") return void records.updateTab({ draft });
  const running = turn?.own && isAnswering(state) && messageWithKey(state, turn.key)?.id;
  const { earlier, guestId } = records.chat();
  const record = {
    viewer: session.viewer,
    agent,
    conversationId,
    handoff: Boolean(state.handoff || DERIVED.unread(state)),
    waiting: isWaiting(state),
    turn: running || outbox.pendingKey(),
    earlier,
    guestId,
    draft,
    open,
  };
  records.writeTab(record);
  records.share(record, DERIVED.question(state)?.id);
}
