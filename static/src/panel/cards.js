/** Tool calls that need more than a line: forms, confirmations, approvals, and types that we cannot draw. */

import { chat } from "../client/chat.js";
import { alertFor, announce, button, h, icon } from "./dom.js";
import { schemaForm } from "./form.js";
import { translator } from "./strings.js";
import { inWords, nameOf, setbackOf } from "./tools.js";

/** @import { ToolCall } from "../client/types.js" */

export const ENGLISH = {
  confirmQuestion: "Do you want to go ahead?",
  confirm: "Confirm",
  reject: "Decline",
  confirmed: "Confirmed",
  approveQuestion: "Allow the assistant to do this?",
  approve: "Allow",
  formTitle: "Please fill in this form",
  submit: "Submit",
  submitted: "Sent",
  unsupported: "This content cannot be shown here.",
};
const t = translator(ENGLISH);

/** @param {ToolCall} call */
export function card(call) {
  const heading = call.message || call.toolDisplayName;
  const waiting = call.status === "waiting_input";
  if (call.type === "client_function") {
    return asking(t("approveQuestion"), details(call), decision(call, t("approve")));
  }
  if (call.type === "confirmation_input") {
    const question = heading || t("confirmQuestion");
    return waiting ? asking(question, decision(call, t("confirm"))) : settled(question, call, t("confirmed"));
  }
  if (call.type === "form" && call.formSchema?.properties) {
    const title = heading || t("formTitle");
    return waiting ? asking(title, form(call)) : settled(title, call, t("submitted"));
  }
  return frame(nameOf(call), h("p", "hint", { dir: "auto" }, call.message || t("unsupported")));
}

/** @type {(title: string, ...content: Node[]) => HTMLElement} */
const frame = (title, ...content) =>
  h("div", "card", { role: "group", ariaLabel: title }, h("p", "card-title", { dir: "auto" }, title), ...content);

/**
 * The answer may wait on this card, so a screen reader must hear of it now.
 * @type {typeof frame}
 */
function asking(title, ...content) {
  if (chat.busy) announce(title);
  return frame(title, ...content);
}

/** @type {(title: string, call: ToolCall, success: string) => HTMLElement} */
function settled(title, call, success) {
  const setback = setbackOf(call);
  return frame(title, h("p", "activity", {}, icon(setback ? "close" : "check"), setback || success));
}

/**
 * What the function would be called with, in full: the visitor approves these values.
 * @param {ToolCall} call
 */
function details(call) {
  const rows = Object.entries(call.arguments ?? {}).flatMap(([name, value]) => [
    h("dt", "", {}, inWords(name)),
    h("dd", "", { dir: "auto" }, typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  return h(
    "div",
    "details",
    {},
    h("p", "", { dir: "auto" }, nameOf(call)),
    rows.length ? h("dl", "", {}, ...rows) : "",
  );
}

/**
 * Runs one request at a time for a card, and shows its failure there. The controls stay enabled, or they would lose the focus.
 * @param {HTMLElement} element
 */
function requester(element) {
  const problem = element.appendChild(h("div", "card-problem"));
  return async (/** @type {() => Promise<unknown>} */ request) => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    problem.replaceChildren();
    try {
      await request();
    } catch (error) {
      problem.append(alertFor(error));
    }
    element.ariaBusy = null;
  };
}

/** @type {(call: ToolCall, yes: string) => HTMLElement} */
function decision(call, yes) {
  const decide = (/** @type {boolean} */ approved) => () => run(() => chat.decide(call.id, approved));
  const buttons = h(
    "div",
    "buttons",
    {},
    button("button primary", yes, decide(true)),
    button("button", t("reject"), decide(false)),
  );
  const element = h("div", "", {}, buttons);
  const run = requester(element);
  return element;
}

/** @param {ToolCall} call */
function form(call) {
  const element = schemaForm(call.formSchema, (values) => run(() => chat.submitForm(call.id, values)));
  element.append(h("div", "buttons", {}, h("button", "button primary", {}, t("submit"))));
  const run = requester(element);
  return element;
}
