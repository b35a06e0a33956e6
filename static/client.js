/** The page API, served as `<mount>/client.js`. It shares one chat with the panel, and works without it. */

import { AgoClient } from "./client/ago.js";
import { chat } from "./client/chat.js";

export { createFormCollector, loadFormCollector } from "./client/forms.js";
export { createMessageStream } from "./client/message-stream.js";

export const ago = new AgoClient(chat);
