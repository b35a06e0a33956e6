/** A message whose reply was lost goes back to the box. It is taken out again if history turns out to have it. */

import { timesSaid } from "../model/messages.js";

/** @import { Conversation } from "../model/history.js" */
/** @import { Needs, SendNote } from "../parts.js" */

/** @typedef {Needs<"records" | "store">} Parts */

/** How far the browser's clock may be ahead of AGO's. */
const CLOCKS_DIFFER_MS = 600_000;

/** @param {Parts} parts @returns {[string, SendNote][]} */
export const inDoubt = ({ records, store }) =>
  Object.entries(records.sending.all(store.state.lastViewer)).filter(([, note]) => note.isInBox);

/** Whether a message is in this conversation. @param {Conversation} conversation @param {string} text @param {SendNote} note */
export function hasArrivedIn({ id, messages, lastMessageDate }, text, note) {
  if (note.conversationId) return id === note.conversationId && timesSaid(messages, text) > note.timesBefore;
  const isOlder = note.knownIds.includes(id) || lastMessageDate.getTime() < note.at - CLOCKS_DIFFER_MS;
  const asked = messages.filter(({ role, hidden }) => role === "user" && !hidden);
  return !isOlder && asked.length === 1 && timesSaid(asked, text) === 1;
}

/**
 * A draft without a text that opens it, on lines of its own. One that the visitor has changed is a new message.
 * @param {string} draft @param {string} text
 */
function without(draft, text) {
  const rest = draft.trim().slice(text.trim().length);
  return text && draft.trim().startsWith(text.trim()) && /^[ \t]*(\n|$)/.test(rest) ? rest.trim() : draft;
}

/**
 * Whether what the visitor has written still holds a message.
 * @param {{ said: string, files: File[] }} written @param {string} text @param {SendNote} note
 */
export const holds = (written, text, { fileNames }) =>
  text ? without(written.said, text) !== written.said : written.files.some(({ name }) => fileNames.includes(name));

/** Empties the box of what a conversation that has come on show has. @param {Parts} parts @param {Conversation} conversation */
export function dropArrived(parts, conversation) {
  const { records, store } = parts;
  for (const [text, note] of inDoubt(parts)) {
    if (!hasArrivedIn(conversation, text, note)) continue;
    records.sending.set(store.state.lastViewer, text, null);
    for (const outgoing of store.state.outbox.filter((entry) => entry.held && holds(entry, text, note))) {
      store.dispatch("withdrawn", outgoing.key);
      store.dispatch("givenBack", outgoing);
    }
    const { draft, files } = store.state;
    store.dispatch("edited", {
      draft: without(draft, text),
      files: files.filter(({ name }) => !note.fileNames.includes(name)),
    });
  }
}
