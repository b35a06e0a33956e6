/** The view of a question in an answer. It keeps what is typed, sends the visitor's decision, and shows how it ended. */

import { mayHaveArrived } from "../../core/model/errors.js";
import { callsOf, isQuestion, needsTurn } from "../../core/model/messages.js";
import { watchAuthor } from "../../features/forms/author.js";
import { alertFor } from "../alert.js";
import { announce } from "../announcer.js";
import { h } from "../dom.js";
import { framed, detailList, outcomeLine } from "./parts.js";
import { kindOf, questionView } from "./question.js";

/** @import { ChatError, ToolCall } from "../../core/types.js" */
/** @import { Line } from "./parts.js" */
/** @import { Kind } from "./question.js" */
/** @import { Context, DrawView } from "./types.js" */

/**
 * What the tab keeps for this view, through a page load or the end of a session.
 * @typedef {object} Draft
 * @property {string} [schema] The JSON of the schema that `fields` fits.
 * @property {unknown} [fields]
 * @property {Line[]} [sent]
 */

/** The page's functions that have asked for approval here, and have not begun. @type {Set<string>} */
const unapproved = new Set();

/** Whether a page's function waits for approval, or was stopped while it did. @param {ToolCall} call */
const isUnapproved = ({ id, status }) => status === "waiting_approval" || (status === "canceled" && unapproved.has(id));

/** A page's function is a question only until it begins. @param {ToolCall} call */
export const isAsked = (call) => (call.type === "client_function" ? isUnapproved(call) : kindOf(call));

/** @param {ToolCall} call */
const isAnswered = ({ status }) => status === "done" || status === "confirmed";

/** @param {Line[]} sent A pressed choice is one line with no label. */
function summaryOf(sent) {
  const [[label, text]] = sent;
  return h("div", "details", {}, sent.length === 1 && !label ? h("p", "", { dir: "auto" }, text) : detailList(sent));
}

/** @type {DrawView} */
export const drawAsked = (call, context) => new AskedView(call, context);

class AskedView {
  element = h("div");
  #call;
  #context;
  #drawn = "";
  /** @type {(() => void) | undefined} */
  dispose;

  /** @param {ToolCall} call @param {Context} context */
  constructor(call, context) {
    this.#call = call;
    this.#context = context;
    if (call.status === "waiting_approval") this.dispose = this.#watchApproval();
    this.update(call);
  }

  /** @param {ToolCall} call */
  update(call) {
    this.#call = call;
    const kind = /** @type {Kind} */ (kindOf(call));
    const text = kind.text(call);
    const sent = (isAnswered(call) && this.#draft.sent) || [];
    const shown = isQuestion(call) ? [call.formSchema, call.arguments] : [isAnswered(call) || call.status, sent];
    // The same call again, as after a reconnection, must leave a half-filled form alone.
    const state = JSON.stringify([text, shown]);
    if (state === this.#drawn) return;
    this.#drawn = state;
    if (isQuestion(call)) {
      this.#ask();
      // The answer may wait on this view, so a screen reader must hear of it now.
      if (this.#context.chat.busy) announce(text);
    } else {
      const details = sent.length ? summaryOf(sent) : "";
      this.element.replaceChildren(framed(text, details, outcomeLine(call, kind.answered())));
    }
  }

  /** Drawing may skip a state, and must not miss that the function began. */
  #watchApproval() {
    const { chat } = this.#context;
    const { id } = this.#call;
    function check() {
      const call = chat.messages.flatMap(callsOf).find((one) => one.id === id);
      if (!call || !isUnapproved(call)) unapproved.delete(id);
    }
    unapproved.add(id);
    check();
    return chat.subscribe(check);
  }

  /** @returns {Draft} */
  get #draft() {
    return this.#context.chat.recall(this.#call.id) ?? {};
  }

  /** @param {Draft} changes */
  #save(changes) {
    this.#context.chat.remember(this.#call.id, { ...this.#draft, ...changes });
  }

  async #ask() {
    const [call, state] = [this.#call, this.#drawn];
    const { chat, options } = this.#context;
    const schema = JSON.stringify(call.formSchema);
    const mayDecline = call.type !== "form" || needsTurn(call);
    const view = await questionView(
      call,
      (values, summary) => (values ? this.#submit(values, summary) : chat.decide(call.id, true)),
      mayDecline ? () => this.#decline() : undefined,
      {
        language: options.language,
        draft: this.#draft.schema === schema ? this.#draft.fields : undefined,
        onEdit: (fields) => this.#save({ schema, fields }),
      },
    ).catch((error) => alertFor(error, () => this.#ask()));
    if (state === this.#drawn) this.element.replaceChildren(h("div", "card", {}, view));
  }

  async #decline() {
    const { chat } = this.#context;
    await chat.decide(this.#call.id, false);
    chat.remember(this.#call.id, null);
  }

  /** @param {object} values @param {Line[]} [sent] */
  async #submit(values, sent) {
    const { chat } = this.#context;
    const isAuthorHere = watchAuthor(chat);
    // Before it goes, since the page may not live to hear the reply.
    this.#save({ sent });
    try {
      await chat.submitForm(this.#call.id, values);
    } catch (cause) {
      const error = /** @type {ChatError} */ (cause);
      if (!isAuthorHere()) throw error;
      // Values that may have arrived are what the view shows if they did.
      if (!mayHaveArrived(error) || error.code === "already_sent") this.#save({ sent: undefined });
      this.update(this.#call);
      if (error.code !== "already_sent") throw error;
      // The form has closed with other values than these, so the notice goes under the transcript.
      chat.report(error);
    }
  }
}
