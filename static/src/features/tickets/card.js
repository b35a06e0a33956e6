/** The card of the agent's offer to open a ticket: the form while it is live, and otherwise what became of it. */

import { callsOf } from "../../core/model/messages.js";
import { safeUrl } from "../../markdown/index.js";
import { alertFor } from "../../panel/alert.js";
import { announce } from "../../panel/announcer.js";
import { cardFrame, outcomeLine } from "../../panel/cards/parts.js";
import { h, icon } from "../../panel/dom.js";
import { t as panelWords, translator } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import formsCss from "../forms/forms.css";
import { ticketForm } from "./form.js";
import { ENGLISH } from "./strings.js";
import css from "./tickets.css";

/** @import { ChatError, ToolCall } from "../../core/types.js" */
/** @import { Context, DrawCard } from "../../panel/cards/types.js" */
/** @import { Created } from "./create.js" */

/** @typedef {"folded" | "created" | "refused" | "closed" | "replaced" | "live"} Stage */

const t = translator(ENGLISH);

/** @param {ToolCall} call */
const isOffer = ({ type, toolName, raw }) =>
  type === "form" && toolName === "ago_ticketing" && raw.display_mode !== "collapsible";

/** @type {DrawCard} */
export function drawCard(call, context) {
  addStyles(formsCss);
  addStyles(css);
  return new TicketCard(call, context);
}

class TicketCard {
  element = h("div");
  #call;
  #context;
  #drawn = "";
  /** @type {Record<string, any> | undefined} What `/config` says of this visitor, once it has. */
  #permission;
  /** @type {ChatError | undefined} Why it has not. */
  #failure;
  #listening = new AbortController();

  /**
   * @param {ToolCall} call
   * @param {Context} context
   */
  constructor(call, context) {
    this.#call = call;
    this.#context = context;
    const { signal } = this.#listening;
    // A later form, which is another call, makes this one a single line.
    signal.onabort = context.chat.subscribe(({ type }) => type === "state" && this.#draw());
    for (const event of ["focus", "online"]) addEventListener(event, () => this.#failure && this.#load(), { signal });
    this.#load();
  }

  /** @param {ToolCall} call */
  update(call) {
    this.#call = call;
    this.#draw();
  }

  dispose() {
    this.#listening.abort();
  }

  async #load() {
    this.#failure = undefined;
    this.#draw();
    try {
      this.#permission = (await this.#context.chat.config())?.permissions?.[0] ?? {};
    } catch (cause) {
      const error = /** @type {ChatError} */ (cause);
      // An older tenant has no such route, and still takes the standard fields.
      if (error.statusCode === 404) this.#permission = {};
      else this.#failure = error;
    }
    if (!this.#listening.signal.aborted) this.#draw();
  }

  /** @returns {Partial<Created> | undefined} */
  get #created() {
    const { id, data } = this.#call;
    const { chat } = this.#context;
    if (data?.success === true && data.ticket?.ticket_id) return { url: data.ticket.ticket_url };
    // A status of `done` from AGO may only mean that the form was offered.
    return chat.formDraft(id)?.created ?? (chat.decisions[id] === "done" ? {} : undefined);
  }

  /** @returns {Stage} */
  get #stage() {
    const call = this.#call;
    if (!isOffer(call)) return "folded";
    if (this.#created) return "created";
    if (call.raw.allowed_to_create_ticket === false) return "refused";
    if (["failed", "rejected", "expired", "canceled"].includes(call.status)) return "closed";
    return this.#context.chat.messages.flatMap(callsOf).findLast(isOffer)?.id === call.id ? "live" : "replaced";
  }

  #draw() {
    const stage = this.#stage;
    const state = JSON.stringify([stage, this.#created?.url, Boolean(this.#permission), Boolean(this.#failure)]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const hadFocus = this.element.matches(":focus-within");
    const view = this.#view(stage);
    this.element.replaceChildren(view);
    if (hadFocus) Object.assign(view, { tabIndex: -1 }).focus();
  }

  /** @param {Stage} stage */
  #view(stage) {
    const call = this.#call;
    const title = call.message || t("ticketTitle");
    switch (stage) {
      case "folded":
        return h("p", "activity", { dir: "auto", hidden: !call.message }, title);
      case "replaced":
        return h("p", "activity", {}, t("ticketEarlier"));
      case "refused":
        return cardFrame(title, h("p", "hint", {}, t("ticketNotAllowed")));
      case "closed":
        return cardFrame(title, outcomeLine(call, ""));
      case "created":
        return cardFrame(title, ...this.#success());
      case "live":
        return cardFrame(title, this.#form(title));
    }
  }

  /** @param {string} title */
  #form(title) {
    if (this.#failure) return alertFor(this.#failure, () => this.#load());
    if (!this.#permission) return h("p", "hint", {}, panelWords("loading"));
    if (this.#context.chat.busy) announce(title);
    return ticketForm(this.#call, this.#permission, this.#context, () => {
      this.#draw();
      announce(this.#successWords);
    });
  }

  get #successWords() {
    return String(this.#permission?.ticket_form?.success_message_text || t("ticketCreated"));
  }

  #success() {
    const line = h("p", "activity", {}, icon("check"), h("span", "ticket-text", { dir: "auto" }, this.#successWords));
    const href = safeUrl(this.#created?.url);
    if (!href) return [line];
    const label = String(this.#permission?.ticket_form?.success_message_url_label || t("ticketLink"));
    return [line, h("a", "button ticket-link", { href, target: "_blank", rel: "noopener noreferrer" }, label)];
  }
}
