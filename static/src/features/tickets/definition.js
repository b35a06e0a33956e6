/** The tenant's ticket form: its fields, their first values, and which of them apply. Nothing here touches the page. */

import { matches, problemWith, readText, writeText } from "../forms/values.js";

/** @import { Shape } from "../forms/schema.js" */
/** @import { Problem } from "../forms/values.js" */

/** @typedef {Record<string, any>} Definition The `ticket_form` of `/config`. Any key may be missing. */
/** @typedef {Record<string, any>} CustomField One of its `fields`, with a `key` and its `options` in order. */
/** @typedef {Record<string, any>} Option One of a field's `options`, with a `value` that is a string. */

/**
 * @typedef {object} Values
 * @property {string} email
 * @property {string} subject
 * @property {string} body
 * @property {string} typology
 * @property {string} priority
 * @property {Record<string, string>} custom By each field's `key`.
 */

export const TYPOLOGIES = /** @type {const} */ (["Question", "Task", "Incident"]);
export const PRIORITIES = /** @type {const} */ (["Low", "Normal", "High", "Urgent"]);
/** How much of the description stands in for a missing subject. */
const MAX_BORROWED_LENGTH = 120;
/** Between the chosen options of a `multiselect`, which may hold commas. AGO gets commas. */
export const SEPARATOR = "\n";
/** @type {Record<string, Partial<Shape>>} The types of field that do not take any text, as a form's schema has them. */
const SHAPES = { integer: { type: "integer" }, decimal: { type: "number" }, date: { format: "date" } };

/** @param {string} value */
export const chosenIn = (value) => value.split(SEPARATOR).filter(Boolean);
/** @param {CustomField} field */
export const isMultiple = ({ type, options }) => type === "multiselect" && options.length > 0;
/** @type {(field: CustomField) => Shape} A field with options holds one of those, whatever its type. */
const shapeOf = ({ type, options }) => ({ nullable: false, ...(!options.length && SHAPES[type]) });

/** @type {(value: unknown) => any[]} */
const listOf = (value) => (Array.isArray(value) ? value.filter((item) => item != null) : []);
/** @param {unknown} list */
const inOrder = (list) => listOf(list).sort((first, second) => (first.position ?? 0) - (second.position ?? 0));
/** @param {unknown} value */
const loose = (value) =>
  String(value ?? "")
    .trim()
    .toLowerCase();
/** @type {(choices: readonly string[], wanted: unknown) => string | undefined} */
const pick = (choices, wanted) => choices.find((choice) => loose(choice) === loose(wanted));

export class TicketForm {
  #definition;
  #language;

  /** @param {Definition} definition @param {string} language How numbers are typed. */
  constructor(definition, language) {
    this.#language = language;
    this.#definition = definition;
    /** @type {CustomField[]} */
    this.fields = inOrder(definition.fields).map((field) => ({
      ...field,
      key: String(field.external_id || field.id),
      options: inOrder(field.options).map((option) => ({ ...option, value: String(option.value || option.name) })),
    }));
  }

  /** @type {(name: "subject" | "body" | "typology" | "priority", values: Values) => boolean} */
  shows(name, values) {
    return this.#definition[`show_${name}`] !== false && (name !== "priority" || this.hasPriority(values));
  }

  /** @param {Values} values */
  hasPriority({ typology }) {
    const typologies = listOf(this.#definition.priority_typologies);
    return !typologies.length || Boolean(pick(typologies, typology));
  }

  /**
   * @param {Record<string, any>} prefill What the agent has filled in.
   * @returns {Values}
   */
  firstValues(prefill) {
    return this.settled({
      email: "",
      subject: String(prefill.subject ?? ""),
      body: String(prefill.body ?? ""),
      typology: pick(TYPOLOGIES, prefill.typology) ?? "Question",
      priority: pick(PRIORITIES, prefill.priority) ?? "Normal",
      custom: Object.fromEntries(this.fields.map((field) => [field.key, firstValueOf(field, prefill, this.#language)])),
    });
  }

  /**
   * `values`, with whatever the visitor changed between `before` and `after`.
   * @type {(values: Values, before: Values, after: Values) => Values}
   */
  withEdits(values, before, after) {
    const custom = { ...values.custom, ...changesIn(before.custom, after.custom) };
    return this.settled({ ...values, ...changesIn(before, after), custom });
  }

  /**
   * Drops the values that no longer apply. Dropping one may end another's condition, so it repeats.
   * @type {(values: Values) => Values}
   */
  settled(values) {
    const custom = Object.fromEntries(this.fields.map(({ key }) => [key, ""]));
    for (const field of this.fields) custom[field.key] ||= this.#keptValue(field, values);
    const hasChanged = this.fields.some(({ key }) => custom[key] !== values.custom[key]);
    return hasChanged ? this.settled({ ...values, custom }) : { ...values, custom };
  }

  /** @type {(field: CustomField, values: Values) => string} */
  #keptValue(field, values) {
    const value = values.custom[field.key] ?? "";
    if (!this.applies(field, values)) return "";
    if (field.type === "checkbox") return String(value === "true");
    if (!field.options.length) return value;
    const options = this.optionsOf(field, values);
    return chosenIn(value)
      .filter((chosen) => options.some((one) => one.value === chosen))
      .join(SEPARATOR);
  }

  /**
   * The options to show. One that is not for display is shown if the agent chose it, since it would be sent.
   * @type {(field: CustomField, values: Values) => Option[]}
   */
  offered(field, values) {
    const chosen = chosenIn(values.custom[field.key]);
    return this.optionsOf(field, values).filter((option) => !option.no_display || chosen.includes(option.value));
  }

  /** @type {(field: CustomField, values: Values) => Option[]} */
  optionsOf(field, values) {
    return field.options.filter((/** @type {Option} */ option) => this.#conditionHolds(option, values, [field]));
  }

  /** @type {(field: CustomField, values: Values, dependents?: CustomField[]) => boolean} */
  applies(field, values, dependents = []) {
    if (field.active === false || dependents.includes(field)) return false;
    if (loose(field.title) === "priority" && !this.hasPriority(values)) return false;
    return this.#conditionHolds(field, values, [...dependents, field]);
  }

  /** @type {(item: CustomField | Option, values: Values, dependents: CustomField[]) => boolean} */
  #conditionHolds(item, values, dependents) {
    const parentId = item.conditional_field_id;
    const parent = parentId && this.fields.find(({ id, key }) => [String(id), key].includes(String(parentId)));
    if (!parent) return true;
    const listed = listOf(item.conditional_field_values);
    const wanted = listed.length ? listed : String(item.conditional_field_value ?? "").split(",");
    const chosen = chosenIn(values.custom[parent.key] ?? "");
    const isListed = wanted.some((one) => chosen.includes(String(one).trim()));
    return isListed && this.applies(parent, values, dependents);
  }

  /**
   * The fields that the visitor can be asked. A list whose options are all ruled out has no answer.
   * @param {Values} values
   */
  askable(values) {
    /** @param {CustomField} field */
    const hasAnswer = (field) => !field.options.length || this.offered(field, values).length > 0;
    return this.fields.filter((field) => !field.hidden && this.applies(field, values) && hasAnswer(field));
  }

  /**
   * Those of them whose turn has come: an empty field waits for the required ones before it. So whatever is sent has
   * been on show.
   * @param {Values} values
   */
  disclosed(values) {
    let isReached = true;
    return this.askable(values).filter((field) => {
      const value = values.custom[field.key].trim();
      const isFilled = field.type === "checkbox" ? value === "true" : value;
      const isShown = isReached || isFilled || field.conditional_field_id || field.always_visible;
      if (field.required && !value) isReached = false;
      return isShown;
    });
  }

  /** @type {(field: CustomField, text: string) => Problem | undefined} */
  problemWith(field, text) {
    const { type, required, regexp_for_validation: pattern } = field;
    if (type === "checkbox" ? text !== "true" : !text) return required ? { key: "required" } : undefined;
    const shape = shapeOf(field);
    const problem = readText(text, shape, this.#language).problem ?? problemWith(text, shape, this.#language);
    if (problem || !pattern || type === "checkbox") return problem;
    // Help desks write the ends of a text as Ruby does. To JavaScript those would be plain letters.
    const translated = String(pattern).replace(/^\\A/, "^").replace(/\\z$/i, "$$");
    return matches(translated, this.#forAgo(field, text)) ? undefined : { key: "invalid" };
  }

  /** @type {(field: CustomField, text: string) => string} */
  #forAgo(field, text) {
    if (isMultiple(field)) return chosenIn(text).join(",");
    // Plain digits go as they are, with any zeros in front.
    if (field.hidden || /^\d+$/.test(text)) return text;
    return writeText(readText(text, shapeOf(field), this.#language).value ?? text, "en");
  }

  /**
   * The ticket, under AGO's names. AGO needs a subject and a body even where the form hides one.
   * @param {Values} values
   */
  ticketFrom(values) {
    const [subject, body] = [values.subject.trim(), values.body.trim()];
    const applying = this.fields.filter((field) => this.applies(field, values));
    const custom = new Map(applying.map((field) => [field.key, this.#forAgo(field, values.custom[field.key].trim())]));
    const fallback = subject || body.split("\n")[0].slice(0, MAX_BORROWED_LENGTH) || this.#definition.name || "Ticket";
    return {
      subject: String(fallback),
      body: body || String(fallback),
      typology: values.typology,
      priority: this.hasPriority(values) ? values.priority : undefined,
      custom_fields: [...custom].flatMap(([id, value]) => (value ? { id, value } : [])),
    };
  }
}

/** @type {(before: Record<string, any>, after: Record<string, any>) => object} An emptied field is left to the agent. */
const changesIn = (before, after) =>
  Object.fromEntries(Object.entries(after).filter(([name, value]) => value && value !== before[name]));

/** @type {(field: CustomField, prefill: Record<string, any>, language: string) => string} */
function firstValueOf(field, prefill, language) {
  const slug = loose(field.title).replace(/[^a-z\d_]/g, "_");
  const given = new Map(Object.entries(prefill.custom_fields ?? {}));
  const names = [field.key, field.id, ...listOf(field.prefill_aliases), slug];
  const candidates = [...names.map((name) => given.get(String(name))), field.type === "tagger" ? prefill.tag : null];
  const filled = candidates.filter((one) => one != null && one !== "");
  const texts = filled.map(String);
  if (field.type === "checkbox") return String(/^(true|yes|1)$/.test(loose(texts[0])));
  /** @type {Option[]} */
  const options = field.options;
  if (!options.length) return shapeOf(field).type && !field.hidden ? writeText(filled[0], language) : (texts[0] ?? "");
  /** @param {string} text */
  const optionFor = (text) =>
    options.find(({ value }) => value === text) ?? options.find(({ value, name }) => pick([value, name], text));
  if (isMultiple(field)) {
    const named = [filled[0] ?? []]
      .flat()
      .map(String)
      .flatMap((text) => optionFor(text) ?? text.split(",").map(optionFor));
    const chosen = options.filter((option) => (named.some(Boolean) ? named.includes(option) : option.default));
    return chosen.map(({ value }) => value).join(SEPARATOR);
  }
  return (texts.map(optionFor).find(Boolean) ?? options.find((option) => option.default))?.value ?? "";
}
