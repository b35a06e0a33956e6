/**
 * Puts the questions of server functions back into history. AGO never sees them, and keeps only the call that each was
 * about, so their wording comes from the tab's notes.
 */

import { callsOf, isOpen } from "./messages.js";

/** @import { CallStatus, Message, Part, State, ToolCall } from "../types.js" */

/** @typedef {ToolCall & { leadsOn?: boolean }} Noted `leadsOn` says that its function asked another question next. */

/** What a server function shows besides its questions. */
const NOT_QUESTIONS = ["status_message", "progress_indicator", "card"];
/** How history shows the call, by how its question ended. @type {Partial<Record<CallStatus, CallStatus[]>>} */
const CALL_STATUSES = {
  confirmed: ["running", "done", "failed", "in_doubt", "canceled"],
  rejected: ["rejected"],
  expired: ["failed", "expired"],
  canceled: ["canceled"],
};

/** @param {ToolCall} call */
const isAsked = ({ id, type }) => id.startsWith("host-") && !NOT_QUESTIONS.includes(type);

/**
 * What the tab keeps of an answer's questions. A schema is left out, since it holds the visitor's details as defaults.
 * @param {Message} answer
 * @returns {Noted[]}
 */
export function questionsIn(answer) {
  const calls = callsOf(answer);
  return calls.flatMap((call, index) => {
    if (!isAsked(call)) return [];
    const next = calls.slice(index + 1).find(({ toolName }) => toolName === call.toolName);
    const raw = { ...call.raw, form_schema: undefined };
    return { ...call, raw, formSchema: undefined, leadsOn: next && isAsked(next) };
  });
}

/**
 * As while the answer ran, a question stands before its call if it was answered, and otherwise in place of it.
 * @param {Message} answer @param {Noted[]} questions @param {State["decisions"]} decisions
 * @returns {Message}
 */
export function withQuestions(answer, questions, decisions) {
  /** @type {Part[]} */
  const parts = [];
  const rest = [...answer.parts];
  let key = answer.lastPartKey ?? 0;
  for (const { leadsOn, ...question } of questions) {
    const ending = decisions[question.id] ?? (isOpen(question) ? "canceled" : question.status);
    // The browser records a submitted form as `done`, where the server says `confirmed`.
    const status = ending === "done" ? "confirmed" : ending;
    // A later question, which this tab may not have seen, can end the call in any way.
    const mayLeadOn = status === "confirmed" && question.type !== "confirmation_input";
    /** @param {ToolCall} call */
    const isItsCall = (call) =>
      call.type !== "card" &&
      call.toolName === question.toolName &&
      (mayLeadOn || CALL_STATUSES[status]?.includes(call.status));
    const place = rest.findIndex((part) => part.type === "tool" && isItsCall(part.call));
    // Leave out a question whose ending is unknown: it may still be open, or have been answered in another browser. The
    // exception is a stopped answer whose call `Display` hides, since history will never show that call.
    const isHidden =
      answer.status === "CANCELED" && !callsOf(answer).some((call) => call.toolName === question.toolName);
    if (status === "canceled" && place < 0 && !isHidden) continue;
    const before = rest.splice(0, place + 1);
    const call = before.pop();
    parts.push(...before, { type: "tool", key: ++key, call: { ...question, status } });
    if (call && mayLeadOn && leadsOn) rest.unshift(call);
    else if (call && status === "confirmed") parts.push(call);
  }
  return { ...answer, lastPartKey: key, parts: [...parts, ...rest] };
}
