/** Which conversational forms have gone, noted in the browser. AGO's history learns of it too late, or never. */

import { storageOf } from "../../core/storage/json.js";

/** @import { Chat } from "../../core/types.js" */

const SENT = "ago:v1:forms";
const MAX_SENT = 100;

const storage = storageOf(globalThis);

/** @returns {string[]} */
const entries = () => [storage.read("localStorage", SENT) ?? []].flat();

/** @type {(chat: Chat, name: string) => string} */
const entryFor = ({ session, conversationId }, name) =>
  `${session?.tenant ? `${session.tenant}/` : ""}${conversationId}/${name}`;

/** @type {(chat: Chat, name: string) => boolean} */
export const wasSent = (chat, name) => entries().includes(entryFor(chat, name));

/** @type {(chat: Chat, name: string, sent: boolean) => void} */
export function markSent(chat, name, sent) {
  if (!chat.conversationId || sent === wasSent(chat, name)) return;
  const entry = entryFor(chat, name);
  const others = entries().filter((other) => other !== entry);
  storage.write("localStorage", SENT, sent ? [...others, entry].slice(-MAX_SENT) : others);
}
