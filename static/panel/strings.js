/** Every word of the panel, in English. A key in snake case is an error's code. */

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
  reasoning: "Reasoning",
  sources: "Sources",
  copy: "Copy answer",
  copyCode: "Copy code",
  copied: "Copied",
  helpful: "Helpful",
  notHelpful: "Not helpful",
  attach: "Attach files",
  uploading: "Uploading",
  running: "In progress",
  done: "Done",
  failed: "Failed",
  rejected: "Declined",
  expired: "Expired",
  canceled: "Canceled",
  handoffWaiting: "Waiting for a person to join.",
  handoffHuman: "A person has this conversation.",
  handoffNamed: "{name} has this conversation.",
  handoff_requested: "A person was asked to join",
  handoff_accepted: "A person joined",
  handoff_transferred: "Another person took over",
  handoff_ended: "The assistant is back",
  error: "Something went wrong.",
  retryIn: "You can try again {when}.",
  retryNow: "You can try again now.",
  network_error: "The chat cannot be reached. Check your connection.",
  stream_error: "The connection broke before the answer was complete.",
  answer_failed: "The assistant could not finish this answer.",
  answer_unfinished: "This answer ended before it was complete.",
  empty_reply: "The assistant sent no answer.",
  sign_in_required: "Please sign in to chat.",
  viewer_changed: "Someone else is signed in now, so the chat has started afresh.",
  forbidden: "You are not allowed to do this.",
  agent_not_allowed: "This assistant is not available here.",
  not_found: "This is no longer available.",
  too_large: "This is too large to send.",
  rate_limited: "You are going too fast.",
  overloaded: "The assistant is busy.",
  upstream_unreachable: "The assistant cannot be reached.",
  upstream_timeout: "The assistant took too long to answer.",
  upstream_error: "The assistant ran into a problem.",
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
