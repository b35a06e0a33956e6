/** Sends what the visitor decides: a form's values, a confirmation, a rating. */

import { pathTo } from "./http.js";

/** @import { ChatState } from "./chat.js" */

/**
 * A later frame may already have said more.
 * @param {ChatState} chat
 * @param {string} id
 * @param {string} status
 */
function settle(chat, id, status) {
  for (const message of chat.messages) {
    for (const part of message.parts) {
      if (part.type !== "tool" || part.call.id !== id || part.call.status !== "waiting_input") continue;
      chat.updateCall(message, part, { ...part.call, status });
    }
  }
}

/** @param {ChatState} chat @param {string} id @param {object} formData */
export async function submitForm(chat, id, formData) {
  await chat.viewer.ready();
  const reply = await chat.api.json(pathTo("tool-calls", id, "/submit"), { body: { formData } });
  settle(chat, id, "done");
  return reply;
}

/** @param {ChatState} chat @param {string} id @param {boolean} approved */
export async function decide(chat, id, approved) {
  await chat.viewer.ready();
  // These two routes are outside the SDK's prefix, and end with a slash.
  const path = `api/tool-calls/${encodeURIComponent(id)}/${approved ? "confirm" : "reject"}/`;
  await chat.api.json(path, { method: "POST" });
  settle(chat, id, approved ? "confirmed" : "rejected");
}

/**
 * @param {ChatState} chat @param {string} messageId @param {"positive" | "negative"} rating
 * @param {import("./types.js").FeedbackDetails} [details]
 */
export async function feedback(chat, messageId, rating, { reasons, comment } = {}) {
  await chat.viewer.ready();
  const body = { rating, reasons: reasons?.length ? reasons : undefined, comment: comment?.trim() || undefined };
  await chat.api.json(pathTo("messages", messageId, "/feedback"), { body });
}
