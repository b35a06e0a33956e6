/** The page API, served as `<mount>/client.js`. It shares one chat with the panel, and works without it. */

import { pageChat } from "../core/page-chat.js";
import { AgoClient } from "./client.js";

export { createFormCollector, loadFormCollector } from "../features/forms/collector.js";
export { createMessageStream } from "./message-stream.js";

/** The page's client. */
export const ago = new AgoClient(pageChat());

/**
 * Starts proactive nudges in place of any earlier ones, and returns their controller.
 * @param {AgoClient} client
 * @param {import("../features/nudges/types.js").ProactiveOptions} options
 */
export function createAgoProactive(client, options) {
  client.updateConfig({ proactive: options ?? {} });
  return client.proactive;
}
