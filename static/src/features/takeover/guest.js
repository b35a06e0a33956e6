/** Signing in takes a guest away from a person, so whoever signs in must be met and told. */

/**
 * Returns the step to take when anything has changed. A site that carries chats over notes every guest's anyway.
 * @param {import("../../core/parts.js").Needs<"records" | "store">} parts
 */
export function noteGuestWithStaff({ records, store }) {
  let hadStaff = false;
  return () => {
    const { handoff, session } = store.state;
    if (!session || session.signed_in || session.carry_guest_chat || hadStaff === Boolean(handoff)) return;
    hadStaff = !hadStaff;
    records.noteGuestChat(hadStaff ? session.viewer : null);
  };
}
