/** The live ticket form: it keeps what is typed, checks it, and sends it once. */

import { AgoError } from "../../core/model/errors.js";
import { checkReadable } from "../../core/sending/readable.js";
import { framed, requester } from "../../panel/calls/parts.js";
import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { watchAuthor } from "../forms/author.js";
import { focusFirstProblem } from "../forms/labelled.js";
import { bodyOf, createTicket } from "./create.js";
import { TicketForm } from "./definition.js";
import { draftOf, saveDraft, unfinishedOffer } from "./draft.js";
import { TicketFields } from "./fields.js";
import { moveFiles, TicketFiles } from "./files.js";
import { ENGLISH } from "./strings.js";

/** @import { Chat, ChatError, ToolCall } from "../../core/types.js" */
/** @import { Context } from "../../panel/calls/types.js" */
/** @import { Created } from "./create.js" */

const t = translator(ENGLISH);

/**
 * @param {ToolCall} call
 * @param {Record<string, any>} permission What `/config` says of this visitor.
 * @param {Context} context
 * @param {{ title: string, onCreated(created: Created): void, onFailed(): void }} card
 */
export function ticketForm(call, permission, { chat, options }, { title, onCreated, onFailed }) {
  const { id, raw } = call;
  const definition = permission.ticket_form ?? {};
  // The tenant's own HTML never runs on this site, so its place is taken by the standard fields.
  const isEmbed = (raw.mode ?? definition.mode) === "embed";
  const form = new TicketForm(isEmbed ? {} : definition, options.language);
  const description = isEmbed && (raw.embed_description || definition.embed_description);
  const { conversationId, session } = chat;
  if (!draftOf(chat, id).values) takeOverDraft(chat, call, form);
  const draft = draftOf(chat, id);
  const isAuthorHere = watchAuthor(chat);
  const asksEmail = Boolean(session?.needs_email);
  const fields = new TicketFields(form, draft.values ?? form.firstValues(raw.ticket ?? {}), asksEmail);
  const files = new TicketFiles(chat, id, draft.fileNames ?? []);

  const element = h(
    "form",
    "form ticket",
    { noValidate: true },
    description ? h("p", "ticket-text", { dir: "auto" }, String(description)) : "",
    ...fields.elements,
    files.element,
    h("div", "buttons", {}, h("button", "button primary", {}, t("ticketSubmit"))),
  );
  const frame = framed(title, element);
  if (permission.file_attachments_enabled && options.allowFiles !== false) files.acceptDrops(frame);
  else files.element.hidden = true;
  const run = requester(element);

  async function send() {
    const ticket = form.ticketFrom(fields.values);
    const email = asksEmail && fields.values.email.trim();
    const ids = { conversation_id: conversationId, ticket_form_id: raw.ticket_form_id ?? definition.id };
    const body = bodyOf({ ...ticket, ...ids, email }, files.chosen);
    await checkReadable(files.chosen);
    try {
      const created = await createTicket(chat, id, body, { ...ticket, tag: raw.ticket?.tag });
      files.forget();
      if (isAuthorHere()) onCreated(created);
    } catch (cause) {
      onFailed();
      const words = wordsFor(/** @type {ChatError} */ (cause));
      throw words ? new AgoError(words, "refused") : cause;
    }
  }

  element.oninput = () => saveDraft(chat, id, { values: fields.values, fileNames: files.names });
  element.onsubmit = (event) => {
    event.preventDefault();
    fields.check();
    if (!focusFirstProblem(element)) run(send);
  };
  return frame;
}

/**
 * Gives a new offer what the visitor wrote and attached in an earlier one.
 * @type {(chat: Chat, offer: ToolCall, form: TicketForm) => void}
 */
function takeOverDraft(chat, { id, raw }, form) {
  const earlier = unfinishedOffer(chat);
  if (!earlier) return;
  const before = form.firstValues(earlier.raw.ticket ?? {});
  const { values = before, fileNames } = draftOf(chat, earlier.id);
  saveDraft(chat, id, { values: form.withEdits(form.firstValues(raw.ticket ?? {}), before, values), fileNames });
  moveFiles(chat, earlier.id, id);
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
