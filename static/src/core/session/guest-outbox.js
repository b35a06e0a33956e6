/** Finds the messages that a guest had on their way when they left the page to sign in. */

import { AgoError } from "../model/errors.js";
import { isGone } from "../net/conversations.js";
import { showEarlier } from "./earlier.js";

/** @import { Outcome } from "../net/once.js" */

/** @typedef {import("../parts.js").Needs<"api" | "records" | "store">} Parts */

/** About a minute, for AGO to name the conversation. */
const MOST_LOOKS = 18;

/** @param {Parts} parts @param {string} key @param {string} guestId @returns {Promise<Outcome>} */
async function lookUp({ api }, key, guestId) {
  for (let look = 1; ; look++) {
    /** @type {Outcome} */
    const outcome = await api
      .json(`once/guest_message/${key}`, { headers: { "x-user-anon-id": guestId } })
      .catch((error) => {
        if (!isGone(error)) throw error;
        return { state: "unknown", ids: {} };
      });
    if (outcome.state !== "under_way" || look === MOST_LOOKS) return outcome;
    await api.backOff(look);
  }
}

/**
 * One that has arrived is shown in the guest's conversation, and any other goes back to the box.
 * @param {Parts} parts
 * @param {{ key: string, text: string, guestId: string }[]} messages
 * @param {(carried: { earlier: string, guestId: string }) => void} carry Lets other tabs find the conversation.
 */
export async function settleGuestOutbox(parts, messages, carry) {
  const { records, store } = parts;
  const { signal, state: before } = store;
  for (const { key, text, guestId } of messages) {
    const { ids } = await lookUp(parts, key, guestId);
    const earlier = ids.conversation_id;
    if (store.state.session !== before.session) return;
    const shown = records.chat().earlier;
    if (earlier && !signal.aborted && (shown ? shown === earlier : !before.conversationId)) {
      if (!store.state.conversationId) carry({ earlier, guestId });
      records.updateTab({ earlier, guestId });
      await showEarlier(parts);
    } else if (!earlier && text) {
      store.dispatch("givenBack", { text });
      store.dispatch("noticed", new AgoError("Your message may have been sent.", "unconfirmed"));
    }
  }
}
