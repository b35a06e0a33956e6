/** The shapes of messages and tool calls. */

/** @import { Attachment, Message, ToolCall } from "./types.js" */

/** @param {Message["role"]} role @param {Partial<Message>} fields @returns {Message} */
export const newMessage = (role, fields) => ({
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
 * A copy for the page's own code, with the fields of the vendor's `AgoMessage`.
 * @param {Message} message
 */
export const snapshot = (message) => ({
  ...message,
  parts: message.parts.map((part) => ({ ...part })),
  content: textOf(message),
  toolCalls: callsOf(message),
});

/** @param {any} wire @returns {ToolCall} */
export const toolCallFrom = (wire) => ({
  id: wire.id ?? "",
  type: wire.type ?? "status_message",
  status: String(wire.status ?? "").toLowerCase(),
  toolName: wire.tool_name ?? "",
  toolDisplayName: wire.tool_display_name,
  message: wire.message,
  formSchema: wire.form_schema,
  data: wire.data,
  functionName: wire.function_name,
  arguments: wire.arguments,
});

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
 * The items of what should be a list.
 * @param {unknown} value
 * @returns {any[]}
 */
export const itemsOf = (value) => (Array.isArray(value) ? value.filter(Boolean) : []);
