/** While a person has the conversation, AGO's live stream says when to read the history again. */

import { backOff, isTransient, load, pathTo, readFrames } from "./http.js";

/** @import { ChatState } from "./chat.js" */
/** @import { AgoError } from "./http.js" */

/**
 * Returns when the agent has the conversation back.
 * @param {ChatState} chat
 * @param {AbortSignal} signal
 */
export async function followStaff(chat, signal) {
  const id = chat.conversationId;
  for (let attempt = 0; chat.handoff && !signal.aborted; attempt++) {
    const connection = new AbortController();
    /** @type {AgoError | undefined} */
    let failure;
    let reading = Promise.resolve();
    let queued = false;
    // Updates that come during a read share the next one.
    const onUpdate = () => {
      if (queued) return;
      queued = true;
      reading = reading.then(async () => {
        queued = false;
        await showNews(chat, id, signal).then(
          () => (attempt = 0),
          (error) => (failure ??= error),
        );
        if (failure || !chat.handoff) connection.abort();
      });
    };
    try {
      const request = { signal: AbortSignal.any([signal, connection.signal]) };
      // The first frame, `ready`, covers whatever was said while we were away.
      await readFrames(await chat.api.request(pathTo("conversations", id, "/live"), request), onUpdate);
    } catch (error) {
      failure ??= /** @type {AgoError} */ (error);
    }
    await reading;
    if (failure && !isTransient(failure)) throw failure;
    if (chat.handoff) await backOff(attempt + 1, failure);
  }
}

/** @param {ChatState} chat @param {string} id @param {AbortSignal} signal */
async function showNews(chat, id, signal) {
  const history = await load("history");
  const conversation = await history.read(chat.api, id, signal);
  if (signal.aborted) return;
  const shown = new Set(chat.messages.map((message) => message.id));
  const news = conversation.messages.filter((message) => {
    return ["staff", "system"].includes(message.role) && history.isShown(message) && !shown.has(message.id);
  });
  for (const message of news) chat.add(message);
  chat.setHandoff(conversation.handoff);
  const isOnShow = chat.open || chat.page.options.placement === "inline";
  if (isOnShow && !document.hidden && news.some((message) => message.role === "staff")) {
    // A read receipt is a courtesy, and some tenants have no such route.
    chat.api.json(pathTo("conversations", id, "/read"), { method: "PUT" }).catch(() => {});
  }
}
