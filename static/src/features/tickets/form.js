/** The live ticket form: it keeps what is typed, checks it, and sends it once. */

import { checkReadable } from "../../core/sending/readable.js";
import { alertFor } from "../../panel/alert.js";
import { requester } from "../../panel/cards/parts.js";
import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { watchAuthor } from "../forms/author.js";
import { focusFirstProblem } from "../forms/labelled.js";
import { bodyOf, createTicket, settleCall } from "./create.js";
import { TicketForm } from "./definition.js";
import { TicketFields } from "./fields.js";
import { TicketFiles } from "./files.js";
import { ENGLISH } from "./strings.js";

/** @import { ChatError, ToolCall } from "../../core/types.js" */
/** @import { Context } from "../../panel/cards/types.js" */
/** @import { Created } from "./create.js" */
/** @import { Values } from "./definition.js" */

/**
 * What the core keeps for a ticket's card, through a page load or the end of a session.
 * @typedef {{ values?: Values, fileNames?: string[], created?: Created }} Draft
 */

const t = translator(ENGLISH);

/**
 * @param {ToolCall} call
 * @param {Record<string, any>} permission What `/config` says of this visitor.
 * @param {Context} context
 * @param {(created: Created) => void} onCreated
 */
export function ticketForm({ id, raw }, permission, { chat, options }, onCreated) {
  const definition = permission.ticket_form ?? {};
  // The tenant's own HTML never runs on this site, so its place is taken by the standard fields.
  const isEmbed = (raw.mode ?? definition.mode) === "embed";
  const form = new TicketForm(isEmbed ? {} : definition);
  const description = isEmbed && (raw.embed_description || definition.embed_description);
  const { conversationId, session } = chat;
  /** @type {Draft} */
  const draft = chat.formDraft(id) ?? {};
  const isAuthorHere = watchAuthor(chat);
  const asksEmail = Boolean(session?.needs_email);
  const fields = new TicketFields(form, draft.values ?? form.firstValues(raw.ticket ?? {}), asksEmail);
  const files = new TicketFiles(chat, id, draft.fileNames ?? []);
  files.element.hidden = !permission.file_attachments_enabled || options.allowFiles === false;

  const element = h(
    "form",
    "form ticket",
    { noValidate: true },
    description ? h("p", "ticket-text", { dir: "auto" }, String(description)) : "",
    ...fields.elements,
    files.element,
    h("div", "buttons", {}, h("button", "button primary", {}, t("ticketSubmit"))),
  );
  const refusal = element.appendChild(h("div", "card-problem"));
  const run = requester(element);

  async function send() {
    refusal.replaceChildren();
    const ticket = form.ticketFrom(fields.values);
    const email = asksEmail && fields.values.email.trim();
    const ids = { conversation_id: conversationId, ticket_form_id: raw.ticket_form_id ?? definition.id };
    const body = bodyOf({ ...ticket, ...ids, email }, files.chosen);
    await checkReadable(files.chosen);
    try {
      const created = await createTicket(chat, id, body);
      files.forget();
      if (!isAuthorHere()) return;
      chat.saveFormDraft(id, { created });
      onCreated(created);
      await settleCall(chat, id, created, { ...ticket, tag: raw.ticket?.tag });
    } catch (cause) {
      const error = /** @type {ChatError} */ (cause);
      refusal.append(alertFor(wordsFor(error) ?? error));
    }
  }

  element.oninput = () => chat.saveFormDraft(id, { values: fields.values, fileNames: files.names });
  element.onsubmit = (event) => {
    event.preventDefault();
    fields.check();
    if (!focusFirstProblem(element)) run(send);
  };
  return element;
}

/**
 * Words for the refusals that mean something of their own for a ticket.
 * @param {ChatError} error
 */
function wordsFor({ code, statusCode, message }) {
  if (code === "maybe_sent") return t("ticketUnconfirmed");
  if (statusCode === 403 && code !== "refused") return t("ticketNotAllowed");
  if (statusCode === 413) return t("ticketTooLarge");
  return statusCode === 422 && code !== "http_error" ? message : undefined;
}
