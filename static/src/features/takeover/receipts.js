/** Notes what the visitor has seen of a person's messages, and tells AGO, which emails those that stay unread. */

import { DERIVED } from "../../core/model/state.js";
import { pathTo } from "../../core/net/http.js";
import { remember } from "../../core/storage/recall.js";
import { isOnShow } from "./on-show.js";

/** Returns the step to take when anything has changed. @param {import("../../core/parts.js").Needs<"api" | "browser" | "page" | "records" | "store">} parts */
export function sendReceipts(parts) {
  const { api, store } = parts;
  /** The last staff message that a receipt covered since the chat came on show. @type {string | undefined} */
  let covered;

  return () => {
    const { conversationId, handoff, messages } = store.state;
    const hasUnread = DERIVED.unread(store.state) > 0;
    if (!isOnShow(parts) || !(handoff || hasUnread)) return void (covered = undefined);
    const latest = messages.findLast(({ role }) => role === "staff")?.id ?? "";
    if (covered === latest) return;
    covered = latest;
    // A receipt is a courtesy, and some tenants have no such route.
    api.json(pathTo("conversations", conversationId, "/read"), { method: "PUT" }).catch(() => {});
    if (hasUnread) remember(parts, "read", conversationId, latest);
  };
}
