/** A key in snake case is an error's code. */

import { translator } from "../strings.js";

export const ENGLISH = {
  error: "Something went wrong.",
  retryIn: "You can try again {when}.",
  retryNow: "You can try again now.",
  stream_error: "The connection broke before the answer was complete.",
  answer_failed: "The assistant could not finish this answer.",
  answer_unfinished: "This answer ended before it was complete.",
  empty_reply: "The assistant sent no answer.",
  sign_in_required: "Please sign in to chat.",
  viewer_changed: "Someone else is signed in now, so the chat has started afresh.",
  signedOut: "You were signed out, so the chat has started afresh.",
  not_sent: "Your message was not sent.",
  unconfirmed: "Your message may have been sent. Check the conversation before you send it again.",
  files_needed: "Attach your files again, then send.",
  file_unreadable: "{name} cannot be read. It may be a folder, or have changed. Remove it, and attach it again.",
  already_decided: "This has already been answered.",
  already_sent: "This had arrived the first time, so any changes since then were not sent.",
  maybe_sent: "This may have arrived already, so it was not sent again. Please ask the assistant.",
  action_done: "The action was done, but the assistant could not finish its answer.",
  action_in_doubt: "The action may have been done. Please check before you ask for it again.",
  action_not_done:
    "The server restarted, so the action that was waiting for your answer was not done. You can ask for that action again.",
  unverified: "The assistant could not verify your account. Please try again later.",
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
export const t = translator(ENGLISH);
