/** One reply, as an async iterator. */

/** @import { AgoClient } from "./client.js" */
/** @import { SendOptions } from "../core/types.js" */

const EVENTS = /** @type {const} */ ({ start: "message:start", chunk: "message:chunk", toolCall: "toolCall:received" });

/**
 * Sends a message and yields what follows, ending with one `complete` or one `error`.
 * Leaving the loop early stops listening, not the answer.
 * @param {AgoClient} client @param {string} content @param {SendOptions} [options]
 * @returns {AsyncGenerator<{ type: string, data: any }>}
 */
export async function* createMessageStream(client, content, options) {
  /** @type {{ type: string, data: any }[]} */
  const queue = [];
  let wake = () => {};
  /** @param {string} type */
  const enqueue = (type) => (/** @type {any} */ data) => {
    queue.push({ type, data });
    wake();
  };
  const listeners = Object.entries(EVENTS).map(([type, event]) => ({ event, listener: enqueue(type) }));
  for (const { event, listener } of listeners) client.on(event, listener);
  client
    .sendMessage(content, options)
    .then((message) => (message.error ? Promise.reject(message.error) : message))
    .then(enqueue("complete"), (error) => enqueue("error")({ error: error.message, code: error.code }));
  try {
    for (;;) {
      if (!queue.length) await new Promise((resolve) => (wake = () => resolve(undefined)));
      for (const item of queue.splice(0)) {
        yield item;
        if (item.type === "complete" || item.type === "error") return;
      }
    }
  } finally {
    for (const { event, listener } of listeners) client.off(event, listener);
  }
}
