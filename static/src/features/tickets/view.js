/** The view of the agent's offer to open a ticket: the form while it is live, and otherwise what became of it. */

import { safeUrl } from "../../markdown/links.js";
import { alertFor } from "../../panel/alert.js";
import { announce } from "../../panel/announcer.js";
import { framed, outcomeLine } from "../../panel/calls/parts.js";
import { h, icon } from "../../panel/dom.js";
import { t as panelWords, translator } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import formsCss from "../forms/forms.css";
import { lookUpTicket, settleCall } from "./create.js";
import { draftOf, isOffer, offersIn } from "./draft.js";
import { ticketForm } from "./form.js";
import { ENGLISH } from "./strings.js";
import css from "./tickets.css";

/** @import { ChatError, ToolCall } from "../../core/types.js" */
/** @import { Context, DrawView } from "../../panel/calls/types.js" */
/** @import { Created, TicketRecord } from "./create.js" */

/** @typedef {"folded" | "created" | "refused" | "closed" | "underWay" | "replaced" | "inDoubt" | "live"} Stage */

/** A request that outlived its page gets this many looks to reach the mount. */
const LOOKS_FOR_ARRIVAL = 3;
const LONGEST_WAIT_MS = 4000;

const t = translator(ENGLISH);

/** @type {DrawView} */
export function drawView(call, context) {
  addStyles(formsCss);
  addStyles(css);
  return new TicketView(call, context);
}

class TicketView {
  element = h("div");
  #call;
  #context;
  #drawn = "";
  /** @type {Record<string, any> | undefined} What `/config` says of this visitor, once it has. */
  #permission;
  /** @type {ChatError | undefined} Why it has not. */
  #failure;
  /** @type {TicketRecord["state"]} What the mount last said of this offer's ticket. */
  #state = "unknown";
  /** @type {object | undefined} The run of looks at the mount's record that counts. */
  #following;
  /** @type {HTMLElement | undefined} */
  #form;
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
    const catchUp = () => {
      if (this.#failure) this.#load();
      if (this.#mayExist) this.#follow();
    };
    for (const event of ["focus", "online"]) addEventListener(event, catchUp, { signal });
    this.#load();
    this.#follow();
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

  /** Asks the mount what became of the ticket until that is clear. A page load or another tab may have had the reply. */
  async #follow() {
    const { id, data } = this.#call;
    const { chat } = this.#context;
    if (!isOffer(this.#call) || data?.success || (this.#created?.url && chat.decisions[id])) return;
    const following = (this.#following = {});
    for (let look = 0; ; look++) {
      const { state, created } = await lookUpTicket(chat, id);
      if (following !== this.#following || this.#listening.signal.aborted) return;
      if (state === "done") return this.#finish(created);
      this.#state = state;
      this.#draw();
      const mayArrive = state === "unknown" && this.#mayExist && look < LOOKS_FOR_ARRIVAL;
      if (state !== "under_way" && !mayArrive) return;
      await new Promise((wake) => setTimeout(wake, Math.min(250 * 2 ** look, LONGEST_WAIT_MS)));
    }
  }

  /** @param {Created} created */
  #finish(created) {
    const isNews = !this.#created;
    this.#following = undefined;
    settleCall(this.#context.chat, this.#call.id, created);
    this.#draw();
    if (isNews) announce(this.#successWords);
  }

  get #mayExist() {
    return this.#state === "in_doubt" || Boolean(draftOf(this.#context.chat, this.#call.id).sent);
  }

  /** @returns {Created | undefined} */
  get #created() {
    const { id, data } = this.#call;
    const { chat } = this.#context;
    if (data?.success === true && data.ticket?.ticket_id) return { url: data.ticket.ticket_url };
    // A status of `done` from AGO may only mean that the form was offered.
    return draftOf(chat, id).created ?? (chat.decisions[id] === "done" ? {} : undefined);
  }

  /** @returns {Stage} */
  get #stage() {
    const call = this.#call;
    if (!isOffer(call)) return "folded";
    if (this.#created) return "created";
    if (call.raw.allowed_to_create_ticket === false) return "refused";
    if (["failed", "rejected", "expired", "canceled"].includes(call.status)) return "closed";
    if (this.#state === "under_way") return "underWay";
    if (offersIn(this.#context.chat).at(-1)?.id === call.id) return "live";
    return this.#mayExist && this.#state !== "refused" ? "inDoubt" : "replaced";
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
      case "inDoubt":
        return h("p", "activity", {}, t("ticketEarlierInDoubt"));
      case "underWay":
        return framed(title, h("p", "activity", { ariaBusy: "true" }, h("i", "spinner"), t("ticketUnderWay")));
      case "refused":
        return framed(title, h("p", "hint", {}, t("ticketNotAllowed")));
      case "closed":
        return framed(title, outcomeLine(call, ""));
      case "created":
        return framed(title, ...this.#success());
      case "live":
        return this.#live(title);
    }
  }

  /** @param {string} title */
  #live(title) {
    if (this.#failure)
      return framed(
        title,
        alertFor(this.#failure, () => this.#load()),
      );
    if (!this.#permission) return framed(title, h("p", "hint", {}, panelWords("loading")));
    if (this.#context.chat.busy) announce(title);
    return (this.#form ??= ticketForm(this.#call, this.#permission, this.#context, {
      title,
      onCreated: (created) => this.#finish(created),
      onFailed: () => this.#follow(),
    }));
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
