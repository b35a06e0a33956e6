/** The page's one chat, which the panel and the page API share. */

import { MOUNT } from "../chunks.js";
import { createChat } from "./chat.js";

/** It is kept on the window, since a retried download may run this file twice. */
export function pageChat() {
  const shared = /** @type {Record<symbol, ReturnType<typeof createChat>>} */ (/** @type {unknown} */ (window));
  return (shared[Symbol.for("ago.chat")] ??= createChat(window, MOUNT));
}
