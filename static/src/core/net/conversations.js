/** Lists and reads the visitor's conversations. */

import { conversationFrom, summaryFrom } from "../model/history.js";
import { itemsOf } from "../model/messages.js";
import { API, pathTo } from "./http.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, ConversationPage } from "../types.js" */

/** How often to look for an answer that AGO had not named yet. */
export const SEARCHES = 3;
const JUST_SENT_MS = 60_000;

/** @param {ChatError} error */
export const isGone = (error) => [403, 404].includes(error.statusCode ?? 0) && error.code !== "refused";

/** @param {Needs<"api">} parts @param {number} [page] @param {number} [pageSize] @returns {Promise<ConversationPage>} */
export async function list({ api }, page, pageSize) {
  const query = new URLSearchParams();
  if (page) query.set("page", String(page));
  if (pageSize) query.set("page_size", String(pageSize));
  const reply = await api.json(`${API}/conversations?${query}`);
  // Older tenants send `items`, unpaged.
  const data = itemsOf(reply.data ?? reply.items).map(summaryFrom);
  return { data, hasMore: Boolean(reply.has_more), total: reply.total ?? data.length };
}

/** @param {Needs<"api">} parts @param {string} id @param {AbortSignal} [signal] */
export async function read({ api }, id, signal) {
  return conversationFrom(await api.json(pathTo("conversations", id), { signal }), id);
}

/** The id of a conversation that began a moment ago, if there is one. @param {Needs<"api">} parts */
export async function justStarted(parts) {
  const [newest] = (await list(parts, 1, 1)).data;
  return newest && Date.now() - newest.lastMessageDate.getTime() < JUST_SENT_MS ? newest.id : undefined;
}

/** For `catch`: a conversation that is gone is no failure. @param {ChatError} error @returns {false} */
export function unlessGone(error) {
  if (!isGone(error)) throw error;
  return false;
}
