/**
 * Draws a question that waits for the visitor. It knows nothing of where the question comes from or the answer goes.
 * A new kind of question is one more row in `KINDS`.
 */

import { needsTurn } from "../../core/model/messages.js";
import { button, h } from "../dom.js";
import { inWords } from "./in-words.js";
import { detailList, nameOf, requester } from "./parts.js";
import { t } from "./strings.js";

/** @import { ToolCall } from "../../core/types.js" */
/** @import { Line } from "./parts.js" */

/**
 * The question stays open, and says why, if one of the two callbacks rejects.
 * @typedef {object} Asking
 * @property {ToolCall} question
 * @property {(values?: object, summary?: Line[]) => unknown} onAnswer A yes has no values. The summary has no secrets.
 * @property {() => unknown} [onDecline] AGO's own forms cannot be declined.
 * @property {string} language How numbers are typed.
 * @property {unknown} [draft] What `onEdit` last gave.
 * @property {(draft: unknown) => void} [onEdit] Gets what has been typed, as JSON and without secrets.
 */

/**
 * @typedef {object} Kind
 * @property {(call: ToolCall) => unknown} matches
 * @property {(call: ToolCall) => string} text What is asked.
 * @property {() => string} answered What is said once it has its answer.
 * @property {(asking: Asking) => Node[] | Promise<Node[]>} controls
 */

/** @type {Kind[]} */
const KINDS = [
  {
    matches: ({ type }) => type === "confirmation_input",
    text: (call) => call.message || call.toolDisplayName || t("confirmQuestion"),
    answered: () => t("confirmed"),
    controls: (asking) => [yesOrNo(t("confirm"), asking)],
  },
  {
    matches: ({ type }) => type === "client_function",
    text: (call) => (call.status === "waiting_approval" ? t("approveQuestion") : nameOf(call)),
    answered: () => t("confirmed"),
    controls: (asking) => [argumentsOf(asking.question), yesOrNo(t("approve"), asking)],
  },
  {
    // A server function's form loses its schema when it ends.
    matches: (call) =>
      call.type === "form" && (call.formSchema?.properties || call.formSchema?.$ref || needsTurn(call)),
    text: (call) => call.message || call.toolDisplayName || t("formTitle"),
    answered: () => t("submitted"),
    controls: async (asking) => [(await import("../../features/forms/question.js")).formFor(asking)],
  },
];

/** @param {ToolCall} call */
export const kindOf = (call) => KINDS.find(({ matches }) => matches(call));

/**
 * The question's text and its controls, with no frame. Rejects if their code cannot be fetched.
 * @param {Asking["question"]} question
 * @param {Asking["onAnswer"]} onAnswer
 * @param {Asking["onDecline"]} onDecline
 * @param {Pick<Asking, "language" | "draft" | "onEdit">} typing
 */
export async function questionView(question, onAnswer, onDecline, typing) {
  const kind = kindOf(question);
  if (!kind) return h("p", "hint", {}, t("unsupported"));
  const text = kind.text(question);
  const controls = await kind.controls({ question, onAnswer, onDecline, ...typing });
  const title = h("p", "card-title", { dir: "auto" }, text);
  const element = h("div", "question", { role: "group", ariaLabel: text }, title, ...controls);
  element.addEventListener("click", ignoreSecondClick, { capture: true });
  return element;
}

/**
 * The next question may appear under the pointer in the middle of a double click, which must not answer it.
 * @param {MouseEvent} event
 */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !(/** @type {Element} */ (event.target).closest(".buttons"))) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @type {(yes: string, asking: Asking) => HTMLElement} */
function yesOrNo(yes, { onAnswer, onDecline }) {
  const accept = button("button primary", yes, () => run(() => onAnswer()));
  const decline = onDecline ? button("button decline", t("reject"), () => run(onDecline)) : "";
  const element = h("div", "", {}, h("div", "buttons", {}, accept, decline));
  const run = requester(element);
  return element;
}

/**
 * What the function would be called with, in full: the visitor approves these values.
 * @param {ToolCall} call
 */
function argumentsOf(call) {
  /** @type {Line[]} */
  const lines = Object.entries(call.arguments ?? {}).map(([name, value]) => [
    inWords(name),
    typeof value === "string" ? value : JSON.stringify(value),
  ]);
  return h("div", "details", {}, h("p", "", { dir: "auto" }, nameOf(call)), detailList(lines));
}
