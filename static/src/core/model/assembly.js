/** How AGO's frames build an answer. It is pure. `tests/assembly_cases` checks that the server does the same. */

import { attachmentFrom, isFinal, itemsOf, textOf, toolCallFrom } from "./messages.js";

/** @import { Message, Part, ToolCall } from "../types.js" */

/** The statuses that a frame can set. `ERROR` is left to `Turn`, which also records the reason. */
const STATUSES = ["IN_PROGRESS", "WAITING_CLIENT", "DONE", "CANCELED"];

/** @param {string} text */
const withoutSpacing = (text) => text.replace(/\s/g, "");

/** @param {Message} answer @param {{ type: "text", text: string } | { type: "tool", call: ToolCall }} part */
function addPart(answer, part) {
  const key = (answer.lastPartKey ?? 0) + 1;
  return { ...answer, lastPartKey: key, parts: [...answer.parts, { ...part, key }] };
}

/** @param {Message} answer @param {number} index @param {Part} part */
const replacePart = (answer, index, part) => ({ ...answer, parts: answer.parts.with(index, part) });

/** @param {Message} answer @param {string} text @returns {Message} */
function appendText(answer, text) {
  if (!text) return answer;
  const last = answer.parts.at(-1);
  if (last?.type !== "text") return addPart(answer, { type: "text", text });
  return replacePart(answer, -1, { ...last, text: last.text + text });
}

/**
 * Text parts that the new text still begins with stay in their places, and the rest of it goes last.
 * @param {Message} answer @param {string} text @returns {Message}
 */
export function withText(answer, text) {
  let kept = 0;
  let matches = true;
  const parts = answer.parts.filter((part) => {
    if (part.type !== "text") return true;
    matches &&= text.startsWith(part.text, kept);
    if (matches) kept += part.text.length;
    return matches;
  });
  return appendText(matches ? answer : { ...answer, parts }, text.slice(kept));
}

/**
 * A call replaces the one with its id, or goes last.
 * @param {Message} answer
 * @param {ToolCall} call
 * @returns {Message}
 */
export function withCall(answer, call) {
  const index = answer.parts.findIndex((part) => part.type === "tool" && call.id && part.call.id === call.id);
  if (index < 0) return addPart(answer, { type: "tool", call });
  return replacePart(answer, index, { type: "tool", key: answer.parts[index].key, call });
}

/**
 * A rewrite after a pause may or may not repeat the earlier text, and may tidy its spacing.
 * @param {Message} answer
 * @param {string} text
 */
function rewrite(answer, text) {
  const { beforePause = "" } = answer;
  const holdsEarlierText = !beforePause || withoutSpacing(text).startsWith(withoutSpacing(beforePause));
  return withText(answer, holdsEarlierText ? text : beforePause + text);
}

/** @param {any} document */
const sourceFrom = ({ id, title, ...links }) => ({
  id,
  title,
  url: links.use_external_link ? links.external_link_url : links.internal_link_url,
});

/** The fields that a frame changes, other than the parts. @param {Message} answer @param {any} frame */
function fieldsFrom(answer, frame) {
  /** @type {Partial<Message>} */
  const fields = {};
  const { thread, agent, status } = frame;
  if (frame.message_id && !answer.id) fields.id = frame.message_id;
  if (thread?.id && thread.id !== answer.conversationId) fields.conversationId = thread.id;
  // A tool frame's other keys, `status` among them, are the tool's own.
  if (frame.tool_call_data === true) return fields;
  if (agent && agent.id !== answer.agent?.id) {
    fields.agent = { id: agent.id, name: agent.name, displayName: agent.displayName ?? agent.display_name };
  }
  if (Array.isArray(frame.knowledge_sources)) {
    fields.sources = itemsOf(
      frame.knowledge_sources.map((/** @type {any} */ source) => source?.knowledge_document),
    ).map(sourceFrom);
  }
  if (Array.isArray(frame.follow_up_replies)) fields.followUpReplies = itemsOf(frame.follow_up_replies).map(String);
  if (Array.isArray(frame.attachments)) fields.attachments = itemsOf(frame.attachments).map(attachmentFrom);
  if (status !== answer.status && STATUSES.includes(status) && !isFinal(answer)) {
    fields.status = status;
    if (status === "WAITING_CLIENT") fields.beforePause = textOf(answer);
  }
  return fields;
}

/**
 * The answer after one more frame. Each of a frame's keys acts on its own.
 * @param {Message} answer @param {any} frame @returns {Message}
 */
export function applyFrame(answer, frame) {
  // AGO also announces a browser function's call without an id. Only the full frame can be answered.
  const isAnnouncement = frame.type === "client_function" && !(frame.id && frame.tool_call_data);
  if (isAnnouncement) return answer;
  let next = frame.tool_call_data === true ? withCall(answer, toolCallFrom(frame)) : answer;
  if (typeof frame.full_content === "string") next = rewrite(next, frame.full_content);
  else if (typeof frame.content === "string") next = appendText(next, frame.content);
  const fields = fieldsFrom(next, frame);
  return Object.keys(fields).length ? { ...next, ...fields } : next;
}
