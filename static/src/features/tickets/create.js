/** Creates a ticket at AGO. The mount passes on one for each offer, so a second click or tab makes no other. */

/** @import { Chat, ChatError } from "../../core/types.js" */

/** @typedef {{ id?: string, url?: string }} Created A ticket whose reply was lost has neither. */

/** @type {(fields: Record<string, unknown>, files: File[]) => FormData} */
export function bodyOf(fields, files) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const file of files) body.append("files", file);
  return body;
}

/** @type {(chat: Chat, callId: string, body: FormData) => Promise<Created>} */
export async function createTicket(chat, callId, body) {
  try {
    const reply = await chat.json(`api/sdk/v1/tickets?once=${encodeURIComponent(callId)}`, { body });
    return { id: reply?.id, url: reply?.url };
  } catch (cause) {
    const error = /** @type {ChatError} */ (cause);
    if (error.code !== "already_sent") throw error;
    chat.report(error);
    return {};
  }
}

/**
 * Tells the agent of the ticket. The ticket exists even if this fails, so the form is closed either way.
 * @type {(chat: Chat, callId: string, created: Created, ticket: object) => Promise<void>}
 */
export async function settleCall(chat, callId, { id, url }, ticket) {
  // The form may have changed since a ticket whose reply was lost, so the agent is told nothing of that one.
  if (id == null) return chat.settle(callId, "done");
  const outcome = { success: true, ticket_id: id, ticket_url: url, ...ticket, created_at: new Date().toISOString() };
  try {
    await chat.submitForm(callId, outcome);
  } catch {
    chat.settle(callId, "done");
  }
}
