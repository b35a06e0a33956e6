/**
 * Creates a ticket at AGO, which cannot tell a repeated request from a new one.
 * So an attempt is noted before it leaves, for all tabs, and the note goes only when the attempt surely failed.
 */

import { AgoError, networkError } from "../../core/errors.js";
import { storageOf } from "../../core/storage.js";
import { isReadable } from "../../panel/files/checks.js";

/** @import { Chat, ChatError } from "../../core/types.js" */

/** @typedef {{ id: string, url?: string }} Created */

const ATTEMPTS = "ago:v1:tickets";
const MAX_ATTEMPTS = 100;
/** Failures without a 4xx status in which the request never reached AGO. */
const NEVER_SENT = ["upstream_unreachable", "overloaded", "headers_error"];

const storage = storageOf(globalThis);

/** @returns {string[]} The ids of the calls whose ticket has been sent. */
const attempts = () => [storage.read("localStorage", ATTEMPTS) ?? []].flat();

/** @param {string} callId */
export const wasAttempted = (callId) => attempts().includes(callId);

/** @type {(callId: string, attempted: boolean) => void} */
export function noteAttempt(callId, attempted) {
  const others = attempts().filter((id) => id !== callId);
  storage.write("localStorage", ATTEMPTS, attempted ? [...others, callId].slice(-MAX_ATTEMPTS) : others);
}

/** @param {ChatError} error */
export const surelyFailed = ({ code, statusCode = 0 }) =>
  (statusCode >= 400 && statusCode < 500) || NEVER_SENT.includes(code);

/**
 * Throws if the request could not leave. Once it has been tried, the browser no longer says whether it did.
 * @param {File[]} files
 */
export async function checkCanSend(files) {
  if (!navigator.onLine) throw networkError();
  for (const file of files) {
    if (await isReadable(file)) continue;
    throw Object.assign(new AgoError(`${file.name} cannot be read.`, "file_unreadable"), { fileName: file.name });
  }
}

/** @type {(fields: Record<string, unknown>, files: File[]) => FormData} */
export function bodyOf(fields, files) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const file of files) body.append("files", file);
  return body;
}

/** @type {(chat: Chat, body: FormData) => Promise<Created>} */
export async function createTicket(chat, body) {
  const reply = await chat.json("api/sdk/v1/tickets", { body });
  if (reply?.id == null) throw new AgoError("AGO named no ticket.", "upstream_error");
  return { id: reply.id, url: reply.url };
}

/**
 * Tells the agent of the ticket. The ticket exists even if this fails, so the form is closed either way.
 * @type {(chat: Chat, callId: string, created: Created, ticket: object) => Promise<void>}
 */
export async function settleCall(chat, callId, { id, url }, ticket) {
  const outcome = { success: true, ticket_id: id, ticket_url: url, ...ticket, created_at: new Date().toISOString() };
  try {
    await chat.submitForm(callId, outcome);
  } catch {
    chat.settle(callId, "done");
  }
}
