/** The ticket form's controls. They are all made at the start, then shown, hidden and filled to match the values. */

import { h, setText } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { labelled } from "../forms/labelled.js";
import { ENGLISH as FORM_WORDS } from "../forms/strings.js";
import { isEmail } from "../forms/values.js";
import { controlFor, holdingText } from "./controls.js";
import { chosenIn, PRIORITIES, TYPOLOGIES } from "./definition.js";
import { ENGLISH } from "./strings.js";

/** @import { Control } from "./controls.js" */
/** @import { CustomField, Option, TicketForm, Values } from "./definition.js" */

const MAX_BODY_LENGTH = 65_535;

const t = translator({ ...FORM_WORDS, ...ENGLISH });

export class TicketFields {
  /** @type {{ element: HTMLElement, draw(): void, check(): void }[]} */
  #rows = [];
  /** @type {Set<CustomField>} Once a field has appeared, emptying an earlier one does not take it away. */
  #disclosed = new Set();
  /** @type {Set<CustomField>} */
  #askable = new Set();
  #form;

  /**
   * @param {TicketForm} form
   * @param {Values} values
   * @param {boolean} asksEmail
   */
  constructor(form, values, asksEmail) {
    this.#form = form;
    this.values = form.settled(values);
    if (asksEmail) this.#addEmail();
    this.#addStandard("subject", t("ticketSubject"), h("input", "control", { dir: "auto" }));
    this.#addStandard("typology", t("ticketTypology"), fixedChoices(TYPOLOGIES));
    this.#addStandard("priority", t("ticketPriority"), fixedChoices(PRIORITIES));
    for (const field of form.fields) this.#addCustom(field);
    this.#addStandard("body", t("ticketBody"), h("textarea", "control", { rows: 4, dir: "auto" }), (text) =>
      [...text].length > MAX_BODY_LENGTH ? t("maxLength", { limit: MAX_BODY_LENGTH }) : "",
    );
    this.elements = this.#rows.map(({ element }) => element);
    this.#draw();
  }

  /** Shows every problem, and every required field whose turn had not come. */
  check() {
    for (const field of this.#askable) {
      if (this.#form.problemWith(field, this.values.custom[field.key].trim())) this.#disclosed.add(field);
    }
    this.#draw();
    for (const row of this.#rows) row.check();
  }

  #draw() {
    this.#askable = new Set(this.#form.askable(this.values));
    for (const field of this.#form.disclosed(this.values)) this.#disclosed.add(field);
    for (const row of this.#rows) row.draw();
  }

  /**
   * @param {Control} control
   * @param {object} row
   * @param {string} row.label
   * @param {boolean} row.required
   * @param {() => boolean} row.isShown
   * @param {() => void} row.fill Makes the control show the values.
   * @param {(text: string) => Partial<Values>} row.change
   * @param {(text: string) => string} row.problemOf
   */
  #add({ element: control, read }, { label, required, isShown, fill, change, problemOf }) {
    const { element, showProblem } = labelled(control, { label, required });
    // A date that is half typed reads as empty.
    const isHalfTyped = () => control instanceof HTMLInputElement && control.validity.badInput;
    const problem = () => (isHalfTyped() ? t("invalidDate") : problemOf(read().trim()));
    const check = () => showProblem(isShown() ? problem() : "");
    control.oninput = () => {
      this.values = this.#form.settled({ ...this.values, ...change(read()) });
      this.#draw();
    };
    function draw() {
      element.hidden = !isShown();
      fill();
      if (control.hasAttribute("aria-invalid")) check();
    }
    this.#rows.push({ element, draw, check });
    return element;
  }

  #addEmail() {
    const control = h("input", "control", { inputMode: "email", autocomplete: "email", autocapitalize: "none" });
    this.#addStandard("email", t("ticketEmail"), control, (text) => (isEmail(text) ? "" : t("invalidEmail")));
  }

  /** @type {(name: Exclude<keyof Values, "custom">, label: string, element: Parameters<typeof holdingText>[0], problemOf?: (text: string) => string) => void} */
  #addStandard(name, label, element, problemOf = () => "") {
    const control = holdingText(element);
    this.#add(control, {
      label,
      required: true,
      isShown: () => name === "email" || this.#form.shows(name, this.values),
      fill: () => control.show(this.values[name], []),
      change: (text) => ({ [name]: text }),
      problemOf: (text) => (text ? problemOf(text) : t("required")),
    });
  }

  /** @param {CustomField} field */
  #addCustom(field) {
    const control = controlFor(field);
    const note = h("p", "option-note", { role: "status", dir: "auto" });
    const fill = () => {
      const value = this.values.custom[field.key];
      const offered = this.#form.offered(field, this.values);
      control.show(value, offered);
      showMessages(
        note,
        offered.filter((option) => chosenIn(value).includes(option.value)),
      );
    };
    const element = this.#add(control, {
      label: String(field.title ?? field.key),
      required: Boolean(field.required),
      isShown: () => this.#askable.has(field) && this.#disclosed.has(field),
      fill,
      change: (text) => ({ custom: { ...this.values.custom, [field.key]: text } }),
      problemOf: (text) => {
        const problem = this.#form.problemWith(field, text);
        return problem ? t(problem.key, problem.values) : "";
      },
    });
    if (field.options.length) element.append(note);
  }
}

/** @param {typeof TYPOLOGIES | typeof PRIORITIES} values */
const fixedChoices = (values) =>
  h("select", "control", {}, ...values.map((value) => h("option", "", { value }, t(`ticket${value}`))));

/** Shows what the tenant has to say of the chosen options. @type {(note: HTMLElement, chosen: Option[]) => void} */
function showMessages(note, chosen) {
  const telling = chosen.filter(({ message }) => message);
  setText(note, telling.map(({ message }) => message).join("\n"));
  note.dataset.tone = telling[0]?.message_type ?? "info";
}
