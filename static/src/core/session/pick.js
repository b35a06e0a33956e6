/** Goes to a conversation that the visitor or the page has picked. */

import { open } from "../answer/open.js";
import { isAnswering } from "../model/state.js";
import { isGone } from "../net/conversations.js";
import { showEarlier } from "./earlier.js";

/**
 * If it cannot be read now, the next start or send tries it again.
 * @param {import("../parts.js").Needs<"answers" | "api" | "page" | "records" | "store">} parts
 * @param {string} id
 * @param {boolean} own Whether to run the functions that it waits for.
 * @param {(opening: Promise<unknown>) => Promise<void>} load Makes sends wait for it.
 */
export async function pick(parts, id, own, load) {
  const { page, records, store } = parts;
  const { state } = store;
  if (id === state.conversationId && state.phase === "ready") {
    if (!isAnswering(state)) await open(parts, id, { own });
    return;
  }
  const { conversationId, earlier, guestId } = records.chat();
  const carried = records.carried.all(state.lastViewer)[id];
  store.show({ phase: "loading", earlier: [] });
  const { signal } = store;
  records.updateTab({ conversationId: id, agent: page.agent, turn: "", earlier: "", ...carried });
  if (carried) showEarlier(parts);
  const opening = open(parts, id, { own }).catch((error) => {
    if (isGone(error) && !signal.aborted) records.updateTab({ conversationId, earlier, guestId });
    throw error;
  });
  await load(opening);
  await opening;
}
