/** Shows what the viewer said as a guest above their own conversation, which takes its title. */

import { transcriptOf } from "../model/history.js";
import { isFinal, newMessage, textOf } from "../model/messages.js";
import { LEFT_BEHIND } from "../model/state.js";
import { isGone, readAsGuest } from "../net/conversations.js";

/** @import { Conversation } from "../model/history.js" */

/** About four minutes. */
const MOST_READS = 60;

/** Whether the agent is still writing. AGO may not list an answer until it is finished. @param {Conversation} guests */
function isUnfinished({ handoff, messages }) {
  const last = messages.at(-1);
  return last?.status === "IN_PROGRESS" || (last?.role === "user" && !handoff);
}

/** @param {Conversation} conversation */
function earlierFrom(conversation) {
  const messages = transcriptOf(conversation, conversation.messages.at(-1)?.id).map((message) =>
    // History may rewrite an unfinished answer, and a message on show can only grow.
    isFinal(message) ? message : { ...message, key: `${message.key}:${textOf(message).length}` },
  );
  return conversation.handoff ? [...messages, newMessage(LEFT_BEHIND, "system", { event: LEFT_BEHIND })] : messages;
}

/**
 * Reads the guest's conversation that the tab's record names. Resolves after the first read, and reads again until its
 * last answer is whole. The chat works without it, so a failure only leaves it out.
 * @param {import("../parts.js").Needs<"api" | "records" | "store">} parts
 */
export async function showEarlier(parts) {
  const { api, records, store } = parts;
  const { session } = store.state;
  const { earlier = "", guestId } = records.chat();
  let isOnShow = true;
  let title = "";

  // AGO names a conversation after its first message, which here is a word such as "done".
  const stop = store.subscribe(({ type }) => {
    if (type === "text") return;
    isOnShow = store.state.session === session && records.chat().earlier === earlier;
    if (!isOnShow) stop();
    else if (title && store.state.title !== title) store.dispatch("refreshed", { title });
  });

  /** Says whether to read again. */
  async function read() {
    try {
      const conversation = await readAsGuest(parts, earlier, guestId);
      title = conversation.title;
      if (isOnShow) store.dispatch("refreshed", { earlier: earlierFrom(conversation) });
      return isUnfinished(conversation);
    } catch (/** @type {any} */ error) {
      if (isGone(error) && isOnShow) records.updateTab({ earlier: "" });
      return !isGone(error);
    }
  }

  async function readToTheEnd() {
    for (let attempt = 1; attempt < MOST_READS; attempt++) {
      await api.backOff(attempt);
      if (!isOnShow || !(await read())) return;
    }
  }

  if (await read()) readToTheEnd();
}
