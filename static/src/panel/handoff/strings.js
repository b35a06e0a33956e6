/** A key in snake case is an event in AGO's history. */

import { translator } from "../strings.js";

export const ENGLISH = {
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
};
export const t = translator(ENGLISH);
