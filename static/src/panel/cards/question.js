/** Cards that ask for a yes or a no: AGO's confirmations, and approvals of functions. */

import { callsOf } from "../../core/model/messages.js";
import { announce } from "../announcer.js";
import { button, h } from "../dom.js";
import { inWords } from "./in-words.js";
import { cardFrame, nameOf, outcomeLine, requester } from "./parts.js";
import { t } from "./strings.js";

/** @import { Chat, ToolCall } from "../../core/types.js" */
/** @import { Card, DrawCard } from "./types.js" */

/**
 * A card that is drawn again only if `shown`, the part of the call that it shows, has changed.
 * @type {(first: ToolCall, shown: (call: ToolCall) => unknown, draw: (call: ToolCall) => Node) => Card}
 */
function steadyCard(first, shown, draw) {
  const element = h("div");
  let drawn = "";
  /** @param {ToolCall} call */
  function update(call) {
    const state = JSON.stringify(shown(call));
    if (state !== drawn) element.replaceChildren(draw(call));
    drawn = state;
  }
  update(first);
  return { element, update };
}

/** @type {(chat: Chat, call: ToolCall, words: { question: string, yes: string }, details?: Node) => HTMLElement} */
function asking(chat, call, { question, yes }, details) {
  const decide = (/** @type {boolean} */ approved) => () => request(() => chat.decide(call.id, approved));
  const buttons = [button("button primary", yes, decide(true)), button("button", t("reject"), decide(false))];
  const answer = h("div", "", {}, h("div", "buttons", {}, ...buttons));
  const request = requester(answer);
  // The answer may wait on this card, so a screen reader must hear of it now.
  if (chat.busy) announce(question);
  return cardFrame(question, details ?? "", answer);
}

/** @param {ToolCall} call */
const questionOf = (call) => call.message || call.toolDisplayName || t("confirmQuestion");

/** @type {DrawCard} */
export const drawConfirmation = (first, { chat }) =>
  steadyCard(
    first,
    (call) => [call.status, questionOf(call)],
    (call) =>
      call.status === "waiting_input"
        ? asking(chat, call, { question: questionOf(call), yes: t("confirm") })
        : cardFrame(questionOf(call), outcomeLine(call, t("confirmed"))),
  );

/** The page's functions that have asked for approval here, and have not begun. @type {Set<string>} */
const unapproved = new Set();

/** Whether a call waits for approval, or was stopped while it did. @param {ToolCall} call */
export const isUnapproved = ({ id, status }) =>
  status === "waiting_approval" || (status === "canceled" && unapproved.has(id));

/** @type {DrawCard} */
export function drawApproval(first, { chat }) {
  // Drawing may skip a state, and must not miss that the function began.
  function check() {
    const call = chat.messages.flatMap(callsOf).find(({ id }) => id === first.id);
    if (!call || !isUnapproved(call)) unapproved.delete(first.id);
  }
  unapproved.add(first.id);
  check();
  const card = steadyCard(
    first,
    (call) => [call.status, nameOf(call), call.arguments],
    (call) =>
      call.status === "canceled"
        ? cardFrame(nameOf(call), outcomeLine(call, ""))
        : asking(chat, call, { question: t("approveQuestion"), yes: t("approve") }, argumentsOf(call)),
  );
  return { ...card, dispose: chat.subscribe(check) };
}

/**
 * What the function would be called with, in full: the visitor approves these values.
 * @param {ToolCall} call
 */
function argumentsOf(call) {
  const rows = Object.entries(call.arguments ?? {}).flatMap(([name, value]) => [
    h("dt", "", {}, inWords(name)),
    h("dd", "", { dir: "auto" }, typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  const list = rows.length ? h("dl", "", {}, ...rows) : "";
  return h("div", "details", {}, h("p", "", { dir: "auto" }, nameOf(call)), list);
}
