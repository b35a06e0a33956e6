/** The tenant's ticket form: its fields, their first values, and which of them apply. Nothing here touches the page. */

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

  /** @param {Definition} definition */
  constructor(definition) {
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
      custom: Object.fromEntries(this.fields.map((field) => [field.key, firstValueOf(field, prefill)])),
    });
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
    const isOffered = !field.options.length || this.optionsOf(field, values).some((one) => one.value === value);
    return isOffered ? value : "";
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
    const value = values.custom[parent.key];
    const isListed = Boolean(value) && wanted.some((one) => String(one).trim() === value);
    return isListed && this.applies(parent, values, dependents);
  }

  /**
   * The fields that the visitor can be asked. A list whose options are all ruled out has no answer.
   * @param {Values} values
   */
  askable(values) {
    /** @param {CustomField} field */
    const hasAnswer = (field) => !field.options.length || this.optionsOf(field, values).some((one) => !one.no_display);
    return this.fields.filter((field) => !field.hidden && this.applies(field, values) && hasAnswer(field));
  }

  /**
   * Those of them whose turn has come: a field waits until the one before it is filled.
   * @param {Values} values
   */
  disclosed(values) {
    let isReached = true;
    return this.askable(values).filter((field) => {
      const isShown = isReached || Boolean(field.conditional_field_id || field.always_visible);
      isReached = isShown && Boolean(values.custom[field.key]?.trim());
      return isShown;
    });
  }

  /**
   * The ticket, under AGO's names. AGO needs a subject and a body even where the form hides one.
   * @param {Values} values
   */
  ticketFrom(values) {
    const [subject, body] = [values.subject.trim(), values.body.trim()];
    const custom = Object.entries(values.custom).map(([id, value]) => ({ id, value: value.trim() }));
    const fallback = subject || body.split("\n")[0].slice(0, MAX_BORROWED_LENGTH) || this.#definition.name || "Ticket";
    return {
      subject: String(fallback),
      body: body || String(fallback),
      typology: values.typology,
      priority: this.hasPriority(values) ? values.priority : undefined,
      custom_fields: custom.filter(({ value }) => value),
    };
  }
}

/** @type {(field: CustomField, prefill: Record<string, any>) => string} */
function firstValueOf(field, prefill) {
  const slug = loose(field.title).replace(/[^a-z\d_]/g, "_");
  const given = new Map(Object.entries(prefill.custom_fields ?? {}));
  const names = [field.key, field.id, ...listOf(field.prefill_aliases), slug];
  const candidates = [...names.map((name) => given.get(String(name))), field.type === "tagger" ? prefill.tag : null];
  const texts = candidates.filter((one) => one != null && one !== "").map(String);
  if (field.type === "checkbox") return String(/^(true|yes|1)$/.test(loose(texts[0])));
  /** @type {Option[]} */
  const options = field.options;
  if (!options.length) return texts[0] ?? "";
  /** @param {string} text */
  const optionFor = (text) =>
    options.find(({ value }) => value === text) ?? options.find(({ value, name }) => pick([value, name], text));
  return (texts.map(optionFor).find(Boolean) ?? options.find((option) => option.default))?.value ?? "";
}
