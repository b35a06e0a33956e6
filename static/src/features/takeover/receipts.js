/** Notes what the visitor has seen of a person's messages, and tells AGO, which emails those that stay unread. */

import { pathTo } from "../../core/http.js";
import { isOnShow } from "../../core/page.js";
import { DERIVED } from "../../core/state.js";

/** Returns the step to take when anything has changed. @param {import("../../core/internals.js").Core} core */
export function sendReceipts(core) {
  const { api, records, viewer } = core;
  /** The last staff message that a receipt covered since the chat came on show. @type {string | undefined} */
  let covered;

  return () => {
    const { conversationId, handoff, messages } = core.state;
    const hasUnread = DERIVED.unread(core.state) > 0;
    if (!isOnShow(core) || !(handoff || hasUnread)) return void (covered = undefined);
    const latest = messages.findLast(({ role }) => role === "staff")?.id ?? "";
    if (covered === latest) return;
    covered = latest;
    // A receipt is a courtesy, and some tenants have no such route.
    api.json(pathTo("conversations", conversationId, "/read"), { method: "PUT" }).catch(() => {});
    if (!hasUnread) return;
    records.read.set(viewer.last, conversationId, latest);
    viewer.recall();
  };
}
