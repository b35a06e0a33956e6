/** The controls of a question that has a schema: a button for each of a few choices, or else a form. */

import { requester } from "../../panel/calls/parts.js";
import { ENGLISH as CALL_WORDS } from "../../panel/calls/strings.js";
import { button, h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { addStyles } from "../../panel/styles.js";
import { yesAndNo } from "./controls.js";
import { groupField } from "./fields.js";
import css from "./forms.css";
import { focusFirstProblem } from "./labelled.js";
import { propertiesOf, shapeOf } from "./schema.js";
import { ENGLISH } from "./strings.js";
import { linesOf } from "./summary.js";

/** @import { ChatError } from "../../core/types.js" */
/** @import { Line } from "../../panel/calls/parts.js" */
/** @import { Asking } from "../../panel/calls/question.js" */
/** @import { Field } from "./fields.js" */
/** @import { Choice, Property, Shape } from "./schema.js" */

/** @typedef {(values: object, summary: Line[]) => Promise<void>} Send */

const MOST_BUTTONS = 6;

const t = translator({ ...CALL_WORDS, ...ENGLISH });

/** @param {Asking} asking */
export function formFor({ question, onAnswer, onDecline, language, draft, onEdit }) {
  addStyles(css);
  const form = { root: question.formSchema, language };
  const shape = shapeOf(form.root, form.root);
  const reasons = h("p", "field-problem", { dir: "auto", tabIndex: -1 });
  const buttons = h("div", "buttons");
  const element = h("form", "form", { noValidate: true }, reasons, buttons);
  const run = requester(element);
  /** @type {Field | undefined} */
  let fields;

  /** @type {Send} */
  const send = (values, summary) =>
    run(async () => {
      reasons.replaceChildren();
      try {
        await onAnswer(values, summary);
      } catch (error) {
        const refused = Object.entries(/** @type {ChatError} */ (error).fields ?? {});
        if (!refused.length) throw error;
        showReasons(refused, fields, reasons);
        if (!focusFirstProblem(element)) reasons.focus();
      }
    });

  const members = propertiesOf(shape, form.root);
  // AGO's own forms, which cannot be declined, are always drawn as fields.
  const choices = onDecline && members.length === 1 && fewChoicesOf(members[0].shape);
  if (choices) {
    element.prepend(h("p", "hint", { dir: "auto" }, members[0].shape.description ?? ""));
    element.insertBefore(choiceButtons(members[0], choices, send), reasons);
  } else {
    const group = (fields = groupField({ label: "", required: true, shape }, { ...form, within: [] }));
    if (draft) group.restore(draft);
    element.prepend(...group.element.children);
    buttons.append(h("button", "button primary", {}, t("submit")));
    element.oninput = () => onEdit?.(group.save());
    element.onsubmit = (event) => {
      event.preventDefault();
      group.check(true);
      if (focusFirstProblem(element)) return;
      const values = group.read();
      send(values, linesOf(values, shape, { ...form, yes: t("yes"), no: t("no") }));
    };
  }
  if (onDecline) buttons.append(button("button decline", t("reject"), () => run(onDecline)));
  return element;
}

/** @param {Shape} shape No button would stand for null. */
function fewChoicesOf(shape) {
  const choices = shape.choices ?? (shape.type === "boolean" && shape.const === undefined ? yesAndNo() : []);
  return !shape.nullable && choices.length > 0 && choices.length <= MOST_BUTTONS && choices;
}

/** @type {(property: Property, choices: Choice[], send: Send) => HTMLElement} The default is the main button. */
function choiceButtons({ name, shape }, choices, send) {
  const buttons = choices.map(({ value, label }) =>
    button(`button option${value === shape.default ? " primary" : ""}`, label, () =>
      send({ [name]: value }, [["", label]]),
    ),
  );
  return h("div", "buttons options", {}, ...buttons);
}

/**
 * Puts each of the server's reasons at the field that its path leads to.
 * @param {[path: string, reason: string][]} refused
 * @param {Field | undefined} fields
 * @param {HTMLElement} rest Takes those that lead to none.
 */
function showReasons(refused, fields, rest) {
  /** @param {string} text */
  const showRest = (text) => rest.replaceChildren(text);
  /** @type {Map<(text: string) => void, Set<string>>} */
  const byPlace = new Map();
  for (const [path, reason] of refused) {
    const show = fields?.problemAt(path) ?? showRest;
    byPlace.set(show, (byPlace.get(show) ?? new Set()).add(reason));
  }
  for (const [show, texts] of byPlace) show([...texts].join("\n"));
}
