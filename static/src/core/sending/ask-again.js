/** Sends again a question that was read from history. Its files are not in the browser any more. */

import { AgoError } from "../model/errors.js";
import { textOf } from "../model/messages.js";
import { isAnswering } from "../model/state.js";

/**
 * @param {import("../parts.js").Needs<"store">} parts
 * @param {string} key Its answer's.
 * @param {(text: string) => Promise<boolean>} send
 */
export function askAgain({ store }, key, send) {
  const { messages } = store.state;
  const place = messages.findIndex((message) => message.key === key);
  const asked = messages.findLast(({ role }, index) => role === "user" && index < place);
  if (!asked || isAnswering(store.state)) return false;
  if (!asked.attachments.length) return send(textOf(asked));
  if (!store.state.draft.includes(textOf(asked))) store.dispatch("givenBack", { text: textOf(asked) });
  store.dispatch("noticed", new AgoError("Attach your files again, then send.", "files_needed"));
  return false;
}
