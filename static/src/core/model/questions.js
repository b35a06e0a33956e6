/**
 * Puts the questions of server functions back into history. AGO never sees them, and keeps only the call that each was
 * about, so their wording comes from the tab's notes.
 */

import { callsOf, isOpen } from "./messages.js";

/** @import { CallStatus, Message, Part, State, ToolCall } from "../types.js" */

/** How history shows the call, by how its question ended. @type {Partial<Record<CallStatus, CallStatus[]>>} */
const CALL_STATUSES = {
  confirmed: ["running", "done", "failed", "in_doubt", "canceled"],
  rejected: ["rejected"],
  expired: ["failed", "expired"],
  canceled: ["canceled"],
};

/**
 * As while the answer ran, a question stands before its call if that was confirmed, and otherwise in place of it.
 * @param {Message} answer @param {ToolCall[]} questions @param {State["decisions"]} decisions
 * @returns {Message}
 */
export function withQuestions(answer, questions, decisions) {
  /** @type {Part[]} */
  const parts = [];
  const rest = [...answer.parts];
  let key = answer.lastPartKey ?? 0;
  for (const question of questions) {
    const status = decisions[question.id] ?? (isOpen(question) ? "canceled" : question.status);
    /** @param {ToolCall} call */
    const isItsCall = (call) => call.toolName === question.toolName && CALL_STATUSES[status]?.includes(call.status);
    const place = rest.findIndex((part) => part.type === "tool" && isItsCall(part.call));
    // It may still be open, or have been answered in another browser. Only a hidden call leaves history silent.
    const isHidden =
      answer.status === "CANCELED" && !callsOf(answer).some((call) => call.toolName === question.toolName);
    if (status === "canceled" && place < 0 && !isHidden) continue;
    const before = rest.splice(0, place + 1);
    const call = before.pop();
    parts.push(...before, { type: "tool", key: ++key, call: { ...question, status } });
    if (call && status === "confirmed") parts.push(call);
  }
  return { ...answer, lastPartKey: key, parts: [...parts, ...rest] };
}
