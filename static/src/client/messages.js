/** Messages, and how AGO's frames build one. */

/** @import { ChatState } from "./chat.js" */
/** @import { Attachment, Message, Part, ToolCall, ToolPart } from "./types.js" */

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
export const isEmpty = (message) =>
  !(message.parts.length || message.followUpReplies.length || message.attachments.length);

/** @param {Message} message */
export const textOf = (message) => message.parts.map((part) => (part.type === "text" ? part.text : "")).join("");

/** @param {Message} message */
export const callsOf = (message) => message.parts.flatMap((part) => (part.type === "tool" ? part.call : []));

/**
 * A call's status once its answer has ended.
 * @param {ToolCall} call @param {Message} message
 */
export function lastStatus({ id, type, status }, message) {
  const needsTurn = type === "client_function" || id.startsWith("host-");
  if (status !== "running" && !(needsTurn && status.startsWith("waiting"))) return status;
  return needsTurn || message.status !== "DONE" ? "canceled" : "done";
}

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

/** Applies frames to a message and says what changed. A frame's keys each act on their own. */
export class Answer {
  /** The text from before the last pause, which a later `full_content` may lack. */
  beforePause = "";
  /** @type {Map<string, ToolPart>} */
  tools = new Map();

  /** @param {ChatState} chat @param {Message} message */
  constructor(chat, message) {
    this.chat = chat;
    this.message = message;
    this.#index();
  }

  get ids() {
    return { conversationId: this.message.conversationId, messageId: this.message.id };
  }

  /** @param {Partial<Message>} fields */
  update(fields) {
    Object.assign(this.message, fields);
    this.chat.notify({ type: "message", message: this.message });
  }

  /** @param {any} frame */
  apply(frame) {
    const { chat, message } = this;
    const conversationId = frame.thread?.id ?? message.conversationId;
    const isStart = frame.message_id && !message.id;
    if (isStart || conversationId !== message.conversationId) {
      this.update({ id: message.id || frame.message_id || "", conversationId });
      chat.set({ conversationId });
      if (isStart) chat.page.emit("message:start", this.ids);
    }
    // A tool frame's `status` is the tool's own.
    if (frame.tool_call_data === true) return this.putCall(toolCallFrom(frame));
    // AGO also announces a call without its id. Only the full frame can be answered.
    if (frame.type === "client_function") return;

    if (typeof frame.full_content === "string") {
      this.setText((frame.full_content.startsWith(this.beforePause) ? "" : this.beforePause) + frame.full_content);
    } else if (frame.content && typeof frame.content === "string") this.#append(frame.content);
    if (frame.agent && frame.agent.id !== message.agent?.id) {
      const { id, name, display_name, displayName = display_name } = frame.agent;
      this.update({ agent: { id, name, displayName } });
    }
    if (frame.knowledge_sources) {
      const documents = itemsOf(itemsOf(frame.knowledge_sources).map((source) => source.knowledge_document));
      const sources = documents.map(({ id, title, ...links }) => {
        return { id, title, url: links.use_external_link ? links.external_link_url : links.internal_link_url };
      });
      this.update({ sources });
    }
    if (frame.follow_up_replies) this.update({ followUpReplies: itemsOf(frame.follow_up_replies).map(String) });
    if (frame.attachments) this.update({ attachments: itemsOf(frame.attachments).map(attachmentFrom) });
    if (frame.title) {
      chat.set({ title: frame.title });
      chat.page.emit("conversation:title", { conversationId, title: frame.title });
    }
    this.setStatus(frame.status, frame.waiting_tool_call_ids);
  }

  /** @param {string} status @param {string[]} [waitingToolCallIds] */
  setStatus(status, waitingToolCallIds = []) {
    const { chat, message } = this;
    const known = ["IN_PROGRESS", "WAITING_CLIENT", "DONE", "CANCELED"];
    if (status === message.status || isFinal(message) || !known.includes(status)) return;
    this.update({ status });
    if (status === "WAITING_CLIENT") {
      this.beforePause = textOf(message);
      chat.page.emit("message:waiting-client", { ...this.ids, waitingToolCallIds });
    } else if (status === "DONE") {
      // Follow-ups and the title may still come, but the visitor need not wait for them.
      chat.set({ busy: false });
      chat.page.emit("message:answer-complete", snapshot(message));
    }
  }

  /** @param {ToolCall} call */
  putCall(call) {
    const part = this.tools.get(call.id);
    if (part) this.chat.updateCall(this.message, part, call);
    else this.#add({ type: "tool", call });
    this.chat.page.emit("toolCall:received", call);
    if (call.type === "form") this.chat.page.emit("toolCall:form", call);
  }

  /**
   * Keeps the parts that the new text still begins with.
   * @param {string} text
   */
  setText(text) {
    const sofar = textOf(this.message);
    if (text === sofar) return;
    if (text.startsWith(sofar)) return this.#append(text.slice(sofar.length));
    let rest = text;
    const kept = this.message.parts.filter((part) => {
      if (part.type !== "text") return true;
      if (!rest.startsWith(part.text)) return false;
      rest = rest.slice(part.text.length);
      return true;
    });
    this.replaceParts(rest ? [...kept, { type: "text", text: rest }] : kept);
  }

  /** @param {Part[]} parts */
  replaceParts(parts) {
    this.message.parts = parts;
    this.#index();
    this.chat.notify({ type: "parts", message: this.message });
  }

  /** @param {string} text */
  #append(text) {
    const { chat, message } = this;
    const part = message.parts.at(-1);
    if (part?.type === "text") {
      part.text += text;
      chat.notify({ type: "text", message, part, text });
    } else this.#add({ type: "text", text });
    chat.page.emit("message:chunk", { content: text, ...this.ids });
  }

  /** @param {Part} part */
  #add(part) {
    this.message.parts.push(part);
    if (part.type === "tool" && part.call.id) this.tools.set(part.call.id, part);
    this.chat.notify({ type: "part", message: this.message, part });
  }

  #index() {
    this.tools.clear();
    for (const part of this.message.parts) if (part.type === "tool" && part.call.id) this.tools.set(part.call.id, part);
  }
}
