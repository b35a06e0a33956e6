/** Lists and reads the visitor's conversations. */

import { conversationFrom, summaryFrom } from "../model/history.js";
import { itemsOf } from "../model/messages.js";
import { API, pathTo } from "./http.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, ConversationPage } from "../types.js" */

/** @param {ChatError} error */
export const isGone = (error) => [403, 404].includes(error.statusCode ?? 0) && error.code !== "refused";

/** @param {Needs<"api">} parts @param {string} id @param {string} [guestId] If it is not the tab's. */
export async function readAsGuest({ api }, id, guestId) {
  const headers = guestId ? { "x-user-anon-id": guestId } : undefined;
  return conversationFrom(await api.json(`guest-conversations/${encodeURIComponent(id)}`, { headers }), id);
}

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

/**
 * As `list`, but a conversation that began as a guest's has the title that it had then.
 * @param {Needs<"api" | "records" | "store">} parts @param {number} [page] @param {number} [pageSize]
 */
export async function listForViewer(parts, page, pageSize) {
  const listed = await list(parts, page, pageSize);
  const carried = parts.records.carried.all(parts.store.state.lastViewer);
  const titled = listed.data.map(async (summary) => {
    const { earlier, guestId } = carried[summary.id] ?? {};
    const guests = earlier && (await readAsGuest(parts, earlier, guestId).catch(() => {}));
    return { ...summary, title: guests?.title || summary.title };
  });
  return { ...listed, data: await Promise.all(titled) };
}

/** @param {Needs<"api">} parts @param {string} id @param {AbortSignal} [signal] */
export async function read({ api }, id, signal) {
  return conversationFrom(await api.json(pathTo("conversations", id), { signal }), id);
}

/** For `catch`: a conversation that is gone is no failure. @param {ChatError} error @returns {false} */
export function unlessGone(error) {
  if (!isGone(error)) throw error;
  return false;
}
