/** The card of a form that the agent shows: its fields while it waits, then what was sent. */

import { mayHaveArrived } from "../../core/model/errors.js";
import { announce } from "../../panel/announcer.js";
import { cardFrame, outcomeLine, requester } from "../../panel/cards/parts.js";
import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import { watchAuthor } from "./author.js";
import { groupField } from "./fields.js";
import css from "./forms.css";
import { focusFirstProblem } from "./labelled.js";
import { shapeOf } from "./schema.js";
import { ENGLISH } from "./strings.js";
import { linesOf } from "./summary.js";

/** @import { ChatError, ToolCall } from "../../core/types.js" */
/** @import { Context, DrawCard } from "../../panel/cards/types.js" */
/** @import { Line } from "./summary.js" */

/**
 * What the core keeps for this card, through a page load or the end of a session.
 * @typedef {object} Draft
 * @property {string} [schema] The JSON of the schema that `fields` fits.
 * @property {unknown} [fields]
 * @property {Line[]} [sent]
 */

const t = translator(ENGLISH);

/** @type {DrawCard} */
export function drawCard(call, context) {
  addStyles(css);
  const element = h("div");
  let drawn = "";
  let shown = call;
  const redraw = () => update(shown);

  /** @param {ToolCall} call */
  function update(call) {
    shown = call;
    const title = call.message || call.toolDisplayName || t("formTitle");
    const waits = call.status === "waiting_input";
    const sent = !waits && context.chat.formDraft(call.id)?.sent;
    // The same call again, as after a reconnection, must leave a half-filled form alone.
    const state = JSON.stringify([title, call.status, call.formSchema, sent]);
    if (state === drawn) return;
    drawn = state;
    element.replaceChildren(cardFrame(title, ...(waits ? [form(call, context, redraw)] : outcome(call, context))));
    if (waits && context.chat.busy) announce(title);
  }

  update(call);
  return { element, update };
}

/** @type {(call: ToolCall, context: Context, redraw: () => void) => HTMLElement} */
function form({ id, formSchema }, { chat, options }, redraw) {
  const shared = { root: formSchema, language: options.language };
  const shape = shapeOf(formSchema, formSchema);
  const fields = groupField({ label: "", required: true, shape }, { ...shared, within: [] });
  const schema = JSON.stringify(formSchema);
  /** @type {Draft | undefined} */
  const draft = chat.formDraft(id);
  if (draft?.schema === schema) fields.restore(draft.fields);
  /** @param {Line[]} [sent] */
  const save = (sent) => chat.saveFormDraft(id, { schema, fields: fields.save(), sent });
  const isAuthorHere = watchAuthor(chat);

  async function send() {
    const values = fields.read();
    const sent = linesOf(values, shape, { ...shared, yes: t("yes"), no: t("no") });
    // Before it goes, since the page may not live to hear the reply.
    save(sent);
    try {
      await chat.submitForm(id, values);
    } catch (cause) {
      const error = /** @type {ChatError} */ (cause);
      if (!isAuthorHere()) throw error;
      // Values that may have arrived are what the card shows if they did.
      save(mayHaveArrived(error) ? sent : undefined);
      if (error.code !== "already_sent") throw error;
      // The form has closed with other values than these, so the notice goes under the transcript.
      redraw();
      chat.report(error);
    }
  }

  const buttons = h("div", "buttons", {}, h("button", "button primary", {}, t("submit")));
  const element = h("form", "form", { noValidate: true }, ...fields.element.children, buttons);
  const run = requester(element);
  element.oninput = () => save(element.hasAttribute("aria-busy") ? chat.formDraft(id)?.sent : undefined);
  element.onsubmit = (event) => {
    event.preventDefault();
    fields.check(true);
    if (!focusFirstProblem(element)) run(send);
  };
  return element;
}

/** @type {(call: ToolCall, context: Context) => HTMLElement[]} */
function outcome(call, { chat }) {
  /** @type {Line[]} */
  const sent = (call.status === "done" && chat.formDraft(call.id)?.sent) || [];
  const rows = sent.flatMap(([label, text]) => [h("dt", "", {}, label), h("dd", "", { dir: "auto" }, text)]);
  const details = rows.length ? [h("div", "details", {}, h("dl", "", {}, ...rows))] : [];
  return [...details, outcomeLine(call, t("submitted"))];
}
