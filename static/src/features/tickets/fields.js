/** The ticket form's controls. They are all made at the start, then shown, hidden and filled to match the values. */

import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { labelled } from "../forms/labelled.js";
import { ENGLISH as FORM_WORDS } from "../forms/strings.js";
import { isEmail, matches } from "../forms/values.js";
import { PRIORITIES, TYPOLOGIES } from "./definition.js";
import { ENGLISH } from "./strings.js";

/** @import { CustomField, Option, TicketForm, Values } from "./definition.js" */

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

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
      if (problemWith(field, this.values.custom[field.key].trim())) this.#disclosed.add(field);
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
  #add(control, { label, required, isShown, fill, change, problemOf }) {
    const { element, showProblem } = labelled(control, { label, required });
    const read = () => (control.type === "checkbox" ? String(control.matches(":checked")) : control.value);
    const check = () => showProblem(isShown() ? problemOf(read().trim()) : "");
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

  /** @type {(name: Exclude<keyof Values, "custom">, label: string, control: Control, problemOf?: (text: string) => string) => void} */
  #addStandard(name, label, control, problemOf = () => "") {
    this.#add(control, {
      label,
      required: true,
      isShown: () => name === "email" || this.#form.shows(name, this.values),
      fill: () => showText(control, this.values[name]),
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
      if (control instanceof HTMLSelectElement)
        showOptions(control, note, this.#form.optionsOf(field, this.values), value);
      else if (control.type === "checkbox") Object.assign(control, { checked: value === "true" });
      else showText(control, value);
    };
    const element = this.#add(control, {
      label: String(field.title ?? field.key),
      required: Boolean(field.required),
      isShown: () => this.#askable.has(field) && this.#disclosed.has(field),
      fill,
      change: (text) => ({ custom: { ...this.values.custom, [field.key]: text } }),
      problemOf: (text) => problemWith(field, text),
    });
    if (field.options.length) element.append(note);
  }
}

/** @type {(field: CustomField, text: string) => string} */
function problemWith({ type, required, regexp_for_validation: pattern }, text) {
  if (type === "checkbox" ? text !== "true" : !text) return required ? t("required") : "";
  if (!pattern || type === "checkbox") return "";
  // Help desks write the ends of a text as Ruby does. To JavaScript those would be plain letters.
  const translated = String(pattern).replace(/^\\A/, "^").replace(/\\z$/i, "$$");
  return matches(translated, text) ? "" : t("invalid");
}

/** @type {(field: CustomField) => Control} */
function controlFor({ type, options }) {
  if (type === "checkbox") return h("input", "", { type: "checkbox" });
  if (options.length) return h("select", "control");
  return type === "textarea"
    ? h("textarea", "control", { rows: 3, dir: "auto" })
    : h("input", "control", { dir: "auto" });
}

/** @param {typeof TYPOLOGIES | typeof PRIORITIES} values */
const fixedChoices = (values) =>
  h("select", "control", {}, ...values.map((value) => h("option", "", { value }, t(`ticket${value}`))));

/** @type {(control: Control, text: string) => void} Writing the same text again would move the caret. */
function showText(control, text) {
  if (control.value !== text) control.value = text;
}

/** @type {(select: HTMLSelectElement, note: HTMLElement, options: Option[], value: string) => void} */
function showOptions(select, note, options, value) {
  const offered = options.filter((option) => !option.no_display || option.value === value);
  const listed = JSON.stringify(offered.map((option) => option.value));
  if (select.dataset.listed !== listed) {
    select.dataset.listed = listed;
    select.replaceChildren(h("option", "", { value: "" }, t("choose")));
    /** @type {Map<string, HTMLElement>} */
    const groups = new Map([["", select]]);
    for (const { group, name, value } of offered) {
      const label = String(group ?? "");
      if (!groups.has(label)) groups.set(label, select.appendChild(h("optgroup", "", { label })));
      groups.get(label)?.append(h("option", "", { value }, String(name ?? value)));
    }
  }
  select.value = value;
  const { message, message_type: tone } = offered.find((option) => option.value === value) ?? {};
  if (note.textContent !== (message ?? "")) note.textContent = message ?? "";
  note.dataset.tone = tone ?? "info";
}
