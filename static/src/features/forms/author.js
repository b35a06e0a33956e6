/** @import { Chat } from "../../core/types.js" */

/**
 * Returns a test of whether nobody else has signed in since now. A reply may come after they have, and what it
 * brings must not be kept under their name.
 * @param {Chat} chat
 */
export function watchAuthor(chat) {
  const author = chat.session?.viewer;
  return () => !chat.session || chat.session.viewer === author;
}
