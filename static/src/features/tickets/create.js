/** Creates a ticket at AGO. The mount passes on one for each offer, and keeps a record of what became of it. */

import { mayHaveArrived } from "../../core/model/errors.js";
import { watchAuthor } from "../forms/author.js";
import { draftOf, saveDraft } from "./draft.js";

/** @import { Chat, ChatError } from "../../core/types.js" */

/** @typedef {{ id?: string, url?: string }} Created It has neither if the mount's record could not be read. */
/** @typedef {{ state: import("../../core/net/once.js").Outcome["state"], created: Created }} TicketRecord */

/** @type {(fields: Record<string, unknown>, files: File[]) => FormData} */
export function bodyOf(fields, files) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value) body.append(name, typeof value === "string" ? value : JSON.stringify(value));
  }
  for (const file of files) body.append("files", file);
  return body;
}

/** @type {(chat: Chat, callId: string) => Promise<TicketRecord>} */
export async function lookUpTicket(chat, callId) {
  // The mount may be out of reach, or the site's `authorize` may not know this route.
  const { state = "unknown", ids } = await chat.json(`once/ticket/${encodeURIComponent(callId)}`).catch(() => ({}));
  return { state, created: { id: ids?.ticket_id, url: ids?.ticket_url } };
}

/**
 * @param {Chat} chat @param {string} callId @param {FormData} body
 * @param {object} ticket What the agent is to be told of it.
 * @returns {Promise<Created>}
 */
export async function createTicket(chat, callId, body, ticket) {
  const isAuthorHere = watchAuthor(chat);
  /** @param {object | undefined} sent */
  const note = (sent) => isAuthorHere() && saveDraft(chat, callId, { sent });
  const earlier = draftOf(chat, callId).sent;
  const hasChanged = JSON.stringify(earlier) !== JSON.stringify(ticket);
  // Before it goes, since the page may not live to hear the reply. Of two versions, either may become the ticket.
  note(earlier && hasChanged ? {} : ticket);
  try {
    const reply = await chat.json(`api/sdk/v1/tickets?once=${encodeURIComponent(callId)}`, { body });
    note(ticket);
    return { id: reply?.id, url: reply?.url };
  } catch (cause) {
    const error = /** @type {ChatError} */ (cause);
    if (error.statusCode === 409 || !mayHaveArrived(error)) note(earlier);
    if (error.code !== "already_sent") throw error;
    if (hasChanged) chat.report(error);
    return (await lookUpTicket(chat, callId)).created;
  }
}

/**
 * Keeps the ticket's link at once, then tells the agent. The ticket exists even if that fails, so the form is closed
 * either way.
 * @type {(chat: Chat, callId: string, created: Created) => Promise<void>}
 */
export async function settleCall(chat, callId, created) {
  const isAuthorHere = watchAuthor(chat);
  const { sent } = draftOf(chat, callId);
  chat.remember(callId, { created, sent });
  const ids = { ticket_id: created.id, ticket_url: created.url };
  const outcome = { success: true, ...ids, ...sent, created_at: new Date().toISOString() };
  if (created.id != null) await chat.submitForm(callId, outcome).catch(() => {});
  if (!isAuthorHere()) return;
  chat.remember(callId, { created });
  chat.settle(callId, "done");
}
