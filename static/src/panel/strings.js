/** The panel's words, in English. A key in snake case is the server's own name for something. */

export const ENGLISH = {
  title: "Assistant",
  placeholder: "Write a message…",
  empty: "How can we help?",
  message: "Message",
  transcript: "Conversation",
  close: "Close chat",
  newChat: "New chat",
  history: "History",
  send: "Send",
  stop: "Stop",
  retry: "Try again",
  latest: "Go to the latest message",
  loading: "Loading…",
  you: "You",
  staff: "Support team",
  working: "Writing an answer…",
  reconnecting: "Reconnecting…",
  stopped: "Stopped",
  sources: "Sources",
  copy: "Copy answer",
  copyCode: "Copy code",
  copied: "Copied",
  helpful: "Helpful",
  notHelpful: "Not helpful",
  attach: "Attach files",
  uploading: "Uploading",
  handoffWaiting: "Waiting for a person to join.",
  handoffHuman: "A person has this conversation.",
  handoffNamed: "{name} has this conversation.",
  handoffOffline: "The team is offline. Leave a message, and they will reply here.",
  handoff_offline: "The team is offline at the moment",
  handoff_requested: "A person was asked to join",
  handoff_accepted: "A person joined",
  handoff_transferred: "Another person took over",
  handoff_ended: "The assistant is back",
  joined: "{name} joined",
  tookOver: "{name} took over",
  reload: "Reload",
  network_error: "The chat cannot be reached. Check your connection.",
};

/** @type {{ locale: string, chosen: Record<string, string> }} */
export const wording = { locale: "en", chosen: {} };

/**
 * A part that loads on demand brings its own English.
 * @template {Record<string, string>} Table
 * @param {Table} english
 * @returns {(key: keyof Table & string, values?: Record<string, unknown>) => string}
 */
export const translator = (english) => (key, values) =>
  String(wording.chosen[key] ?? english[key]).replace(/\{(\w+)\}/g, (whole, name) => String(values?.[name] ?? whole));

export const t = translator(ENGLISH);

/** The words for a code or status from the server, if we have any. */
export const known = (key = "") => (Object.hasOwn(ENGLISH, key) ? t(/** @type {any} */ (key)) : "");
