/** Messages and tool calls: making them from AGO's wire, and asking about them. Everything here is pure. */

/** @import { Attachment, CallStatus, Handoff, Message, ToolCall } from "../types.js" */

/**
 * Each pattern is looked for in the status that AGO sent, in this order. Anchored ones match the mount's own statuses.
 * @type {[RegExp, CallStatus][]}
 */
const STATUSES = [
  [/reject/, "rejected"],
  [/error|fail/, "failed"],
  [/done|complet/, "done"],
  [/waiting|pending/, "waiting_input"],
  [/^confirmed$/, "confirmed"],
  [/^expired$/, "expired"],
  [/^in_doubt$/, "in_doubt"],
  [/^cancell?ed$/, "canceled"],
];
const STATUS_LINES = ["status_message", "progress_indicator", "reasoning"];

/** @param {string} key @param {Message["role"]} role @param {Partial<Message>} [fields] @returns {Message} */
export const newMessage = (key, role, fields) => ({
  key,
  id: "",
  conversationId: "",
  role,
  status: "DONE",
  parts: [],
  sources: [],
  followUpReplies: [],
  attachments: [],
  createdAt: new Date(),
  ...fields,
});

/** @param {Message} message */
export const isFinal = (message) => ["DONE", "ERROR", "CANCELED"].includes(message.status);

/** @param {Message} message */
export const textOf = (message) => message.parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** @param {Message} message */
export const callsOf = (message) => message.parts.flatMap((part) => (part.type === "tool" ? part.call : []));

/**
 * Whether an answer gives the visitor nothing: blanks and status lines at most. A server function's call looks like
 * a status line, but it is an action, and asking again would repeat it.
 * @param {Message} message
 */
export const isBlank = (message) =>
  !(textOf(message).trim() || message.followUpReplies.length || message.attachments.length) &&
  callsOf(message).every((call) => STATUS_LINES.includes(call.type) && !needsTurn(call));

/** Whether a call has yet to reach its outcome. @param {Pick<ToolCall, "status">} call */
export const isOpen = ({ status }) => status === "running" || status.startsWith("waiting");

/** Whether a call wants the visitor's answer. @param {ToolCall} call */
export const isQuestion = ({ type, status }) =>
  status === (type === "client_function" ? "waiting_approval" : "waiting_input");

/**
 * Whether a call lives only as long as its answer runs: a browser function, or a server function's.
 * @param {ToolCall} call
 */
export const needsTurn = ({ id, type }) => type === "client_function" || id.startsWith("host-");

/** Whether a server function is at work. It runs on even if its answer ends. @param {ToolCall} call */
const isActing = ({ id, status }) => id.startsWith("host-") && status === "running";

/** The server functions that are at work although their answer has ended. @param {Message[]} messages */
export const runningOn = (messages) => messages.filter(isFinal).flatMap(callsOf).filter(isActing);

/**
 * The message with each call's status as `statusOf` gives it. If none changes, it is the same object.
 * @param {Message} message
 * @param {(call: ToolCall) => CallStatus} statusOf
 * @returns {Message}
 */
export function withStatuses(message, statusOf) {
  const parts = message.parts.map((part) => {
    if (part.type !== "tool") return part;
    const status = statusOf(part.call);
    return status === part.call.status ? part : { ...part, call: { ...part.call, status } };
  });
  return parts.some((part, index) => part !== message.parts[index]) ? { ...message, parts } : message;
}

/**
 * A call's status once its answer has ended. AGO's own questions stay open.
 * @param {ToolCall} call
 * @param {Message} answer
 */
export function lastStatus(call, answer) {
  if (!isOpen(call) || isActing(call)) return call.status;
  if (needsTurn(call)) return "canceled";
  if (isQuestion(call)) return call.status;
  return answer.status === "DONE" && STATUS_LINES.includes(call.type) ? "done" : "canceled";
}

/**
 * How a browser function's call went. AGO marks it `done`, whatever its result says.
 * @param {{ result?: any, error?: string }} outcome
 * @returns {CallStatus}
 */
export function statusOfOutcome({ result, error }) {
  if (result?.approved === false && result.reason === "user_rejected") return "rejected";
  const wasNotSent = result?.submitError || (result?.submitted === false && result.error);
  return error || wasNotSent || result?.success === false || result?.ok === false ? "failed" : "done";
}

/** @param {any} wire @returns {ToolCall} */
export function toolCallFrom(wire) {
  const word = String(wire.status).toLowerCase();
  let status = STATUSES.find(([pattern]) => pattern.test(word))?.[1] ?? "running";
  const type = wire.type ?? "status_message";
  if (status === "waiting_input" && STATUS_LINES.includes(type)) status = "running";
  if (status === "done" && type === "client_function") status = statusOfOutcome(wire.data ?? {});
  return {
    id: String(wire.id ?? ""),
    type,
    status,
    toolName: wire.tool_name ?? "",
    toolDisplayName: wire.tool_display_name,
    message: wire.message,
    formSchema: wire.form_schema,
    data: wire.data,
    functionName: wire.function_name,
    arguments: wire.arguments,
    raw: wire,
  };
}

/** @param {any} wire @returns {Attachment} */
export const attachmentFrom = (wire) => ({
  id: wire.id,
  name: wire.name,
  contentType: wire.content_type,
  fileSize: wire.file_size,
  url: wire.file_url,
  isSafeImage: wire.is_safe_image === true,
});

/**
 * Null, or a state such as `ai`, means that the agent has the conversation.
 * @param {any} wire
 * @returns {Handoff | null}
 */
export const handoffFrom = (wire) =>
  ["waiting", "human"].includes(wire?.state) ? { state: wire.state, agentName: wire.agent_name ?? undefined } : null;

/** The items of what should be a list. @param {unknown} value @returns {any[]} */
export const itemsOf = (value) => (Array.isArray(value) ? value.filter(Boolean) : []);
