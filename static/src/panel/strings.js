/** The panel's words, in English. A key in snake case is an error's code. */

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
