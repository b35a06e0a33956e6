/** The page API, served as `<mount>/client.js`. It shares one chat with the panel, and works without it. */

import { AgoClient } from "./ago.js";
import { chat } from "./chat.js";

export { createFormCollector, loadFormCollector } from "./forms.js";
export { createMessageStream } from "./message-stream.js";

export const ago = new AgoClient(chat);
