/** A form drawn from a JSON Schema. It checks the values, and gives them back with the schema's types. */

import { h } from "./dom.js";
import { translator } from "./strings.js";
import { inWords } from "./tools.js";

export const ENGLISH = {
  choose: "Choose…",
  onePerLine: "One per line.",
  required: "This is required.",
  invalid: "This is not in the expected format.",
  invalidEmail: "Enter an email address, such as name@example.com.",
  invalidNumber: "Enter a number.",
  invalidInteger: "Enter a whole number.",
  minimum: "Enter {limit} or more.",
  maximum: "Enter {limit} or less.",
  exclusiveMinimum: "Enter more than {limit}.",
  exclusiveMaximum: "Enter less than {limit}.",
  multipleOf: "Enter a multiple of {limit}.",
  minLength: "Use at least {limit} characters.",
  maxLength: "Use at most {limit} characters.",
  minItems: "Give at least {limit}.",
  maxItems: "Give at most {limit}.",
};
const t = translator(ENGLISH);

/** @typedef {Record<string, any>} Schema It comes from the agent's side, so any key may be missing or odd. */
/**
 * An empty one reads `undefined`.
 * @typedef {{ element: HTMLElement, read(): any, isFilled(): boolean, check(active: boolean): void }} Field
 */
/** @typedef {{ control: HTMLElement, read(): any }} Control */

/** @type {Record<string, string>} */
const INPUT_TYPES = {
  email: "email",
  uri: "url",
  url: "url",
  date: "date",
  time: "time",
  "date-time": "datetime-local",
};

/** @type {[keyof typeof ENGLISH, string, (value: any, limit: number) => boolean][]} */
const LIMITS = [
  ["minimum", "number", (value, limit) => value >= limit],
  ["maximum", "number", (value, limit) => value <= limit],
  ["exclusiveMinimum", "number", (value, limit) => value > limit],
  ["exclusiveMaximum", "number", (value, limit) => value < limit],
  ["multipleOf", "number", (value, limit) => Math.abs(value / limit - Math.round(value / limit)) < 1e-9],
  ["minLength", "string", (value, limit) => [...value].length >= limit],
  ["maxLength", "string", (value, limit) => [...value].length <= limit],
  ["minItems", "object", (value, limit) => value.length >= limit],
  ["maxItems", "object", (value, limit) => value.length <= limit],
];

let fieldCount = 0;

/** @type {(schema: Schema, submit: (values: object) => unknown) => HTMLFormElement} */
export function schemaForm(schema, submit) {
  const fields = objectField(schema, "", true);
  const form = h("form", "form", { noValidate: true }, ...fields.element.children);
  form.onsubmit = (event) => {
    event.preventDefault();
    fields.check(true);
    const wrong = /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"));
    if (wrong) (wrong.querySelector("input") ?? wrong).focus();
    else submit(fields.read());
  };
  return form;
}

/** @param {Schema} schema */
const typeOf = (schema) => [schema.type].flat().find((type) => type !== "null");

/**
 * @param {Schema} schema
 * @returns {{ value: unknown, label: string }[] | undefined}
 */
function choicesOf(schema) {
  if (Array.isArray(schema.enum))
    return schema.enum.flatMap((value) => (value === null ? [] : { value, label: String(value) }));
  const options = schema.oneOf ?? schema.anyOf;
  if (!Array.isArray(options) || !options.every((option) => option?.const !== undefined)) return undefined;
  return options.map((option) => ({ value: option.const, label: String(option.title ?? option.const) }));
}

/** @type {(schema: Schema, label: string, required: boolean) => Field} */
function objectField(schema, label, required) {
  const fields = Object.entries(schema.properties).map(([name, given]) => {
    // Python's generators spell an optional value as "this or null".
    const others = Array.isArray(given?.anyOf)
      ? given.anyOf.filter((/** @type {Schema} */ one) => one?.type !== "null")
      : [];
    const property = { ...(others.length === 1 && others[0]), ...given };
    const build = property.properties ? objectField : valueField;
    const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
    return { name, ...build(property, String(property.title ?? inWords(name)), isRequired) };
  });
  const entries = () => fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== undefined);
  const isFilled = () => fields.some((field) => field.isFilled());
  const inUse = () => required || isFilled();
  return {
    element: h(
      "fieldset",
      "field group",
      {},
      label && h("legend", "", {}, label),
      ...fields.map(({ element }) => element),
    ),
    read: () => (inUse() ? Object.fromEntries(entries()) : undefined),
    isFilled,
    check(active) {
      // An optional group that was left empty has no problems, nor have the groups within it.
      const counts = active && inUse();
      for (const { check } of fields) check(counts);
    },
  };
}

/** @type {(schema: Schema, label: string, required: boolean) => Field} */
function valueField(schema, label, required) {
  const { control, read } = controlFor(schema);
  const id = (control.id = `field-${++fieldCount}`);
  const isList = typeOf(schema) === "array" && control instanceof HTMLTextAreaElement;
  const hint = h(
    "p",
    "hint",
    { id: `${id}-hint`, dir: "auto" },
    [schema.description, isList && t("onePerLine")].filter(Boolean).join(" "),
  );
  const problem = h("p", "field-problem", { id: `${id}-problem` });
  const isCheckbox = control instanceof HTMLInputElement && control.type === "checkbox";
  // To JSON Schema, a required boolean may well be false.
  const caption = [label, required && !isCheckbox ? h("span", "", { ariaHidden: "true" }, " *") : ""];
  const element = h("div", "field", {}, control, hint, problem);
  control.setAttribute("aria-describedby", `${problem.id} ${hint.id}`);
  if (control instanceof HTMLFieldSetElement) control.prepend(h("legend", "", {}, ...caption));
  else if (isCheckbox) element.prepend(h("label", "choice", {}, control, ...caption));
  else {
    element.prepend(h("label", "", { htmlFor: id }, ...caption));
    control.ariaRequired = String(required);
  }

  function check(active = true) {
    const { validity, type } = /** @type {HTMLInputElement} */ (control);
    const value = read();
    let text = "";
    if (validity.badInput || validity.typeMismatch) text = t(type === "email" ? "invalidEmail" : "invalid");
    else if (!active) text = "";
    else if (value !== undefined) text = problemWith(value, schema);
    else if (required) text = t("required");
    problem.textContent = text;
    control.ariaInvalid = text ? "true" : null;
  }
  element.oninput = () => control.ariaInvalid && check();
  return { element, read, check, isFilled: () => (read() ?? false) !== false };
}

/** @type {(schema: Schema) => Control} */
function controlFor(schema) {
  const type = typeOf(schema);
  const initial = schema.default ?? undefined;
  const choices = choicesOf(schema) ?? (type === "array" ? choicesOf(schema.items ?? {}) : undefined);
  if (choices && type === "array") {
    const boxes = choices.map(({ value }) =>
      h("input", "", { type: "checkbox", checked: [initial].flat().includes(value) }),
    );
    return {
      control: h(
        "fieldset",
        "",
        {},
        ...choices.map(({ label }, index) => h("label", "choice", {}, boxes[index], label)),
      ),
      read: () => unlessEmpty(choices.filter((_, index) => boxes[index].checked).map(({ value }) => value)),
    };
  }
  if (choices) {
    const options = choices.map(({ value, label }) => h("option", "", { selected: value === initial }, label));
    const control = h("select", "control", {}, h("option", "", { value: "" }, t("choose")), ...options);
    return { control, read: () => choices[control.selectedIndex - 1]?.value };
  }
  if (type === "boolean") {
    const control = h("input", "", { type: "checkbox", checked: initial === true });
    return { control, read: () => control.checked };
  }
  if (type === "array") {
    const control = h("textarea", "control", {
      rows: 3,
      dir: "auto",
      value: [initial ?? []].flat().map(asText).join("\n"),
    });
    const items = () => control.value.split("\n").map((line) => parse(line, schema.items ?? {}));
    return { control, read: () => unlessEmpty(items().filter((item) => item !== undefined)) };
  }
  const properties = { dir: "auto", value: asText(initial ?? "") };
  const control =
    type === "object" || schema.format === "textarea" || schema.maxLength > 200
      ? h("textarea", "control", { rows: 3, ...properties })
      : h("input", "control", { type: INPUT_TYPES[schema.format] ?? "text", ...properties });
  // Phones leave the minus sign out of their number pads.
  if (/^(number|integer)$/.test(type) && schema.minimum >= 0)
    control.inputMode = type === "number" ? "decimal" : "numeric";
  if (control.type !== "datetime-local") return { control, read: () => parse(control.value, schema) };
  const moment = new Date(initial);
  if (moment.getTime())
    control.value = new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
  return { control, read: () => new Date(control.value).toJSON() ?? undefined };
}

/** @param {unknown} value */
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {unknown[]} list */
const unlessEmpty = (list) => (list.length ? list : undefined);

/** @type {(typed: string, schema: Schema) => unknown} Text that does not fit its type stays text, for `problemWith`. */
function parse(typed, schema) {
  const text = typed.trim();
  const type = typeOf(schema);
  if (!text) return undefined;
  if (type === "number" || type === "integer") {
    // "1,5" is one and a half. "1,500" could be either of two numbers, so it is refused.
    const plain = text.replace(/\s/g, "").replace(/,(?!\d{3}$)/, ".");
    return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : text;
  }
  try {
    return type === "object" || type === "boolean" ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** @type {(value: any, schema: Schema) => string} */
function problemWith(value, schema) {
  const type = typeOf(schema);
  if (type === "number" && !Number.isFinite(value)) return t("invalidNumber");
  if (type === "integer" && !Number.isSafeInteger(value)) return t("invalidInteger");
  if ((type === "object" || type === "boolean") && typeof value !== type) return t("invalid");
  if (schema.const !== undefined && value !== schema.const) return t(value === false ? "required" : "invalid");
  for (const [keyword, appliesTo, holds] of LIMITS) {
    const limit = schema[keyword];
    if (typeof value === appliesTo && typeof limit === "number" && !holds(value, limit)) return t(keyword, { limit });
  }
  if (typeof value === "string" && schema.pattern && !matches(schema.pattern, value)) return t("invalid");
  if (typeof value === "string" && !fitsFormat(value, schema.format))
    return t(schema.format === "email" ? "invalidEmail" : "invalid");
  return (Array.isArray(value) && value.map((item) => problemWith(item, schema.items ?? {})).find(Boolean)) || "";
}

/** @type {(value: string, format: string) => boolean} The lines of a list have no input of their own to check them. */
function fitsFormat(value, format) {
  if (!Object.hasOwn(INPUT_TYPES, format)) return true;
  if (format === "date-time") return fitsFormat(value.slice(0, 10), "date") && !Number.isNaN(Date.parse(value));
  const input = h("input", "", { type: INPUT_TYPES[format], value });
  return Boolean(input.value) === Boolean(value) && !input.validity.typeMismatch;
}

/** @type {(pattern: string, text: string) => boolean} A pattern that JavaScript cannot read must not lock the form. */
function matches(pattern, text) {
  try {
    return new RegExp(pattern, /\\[pP]\{/.test(pattern) ? "u" : "").test(text);
  } catch {
    return true;
  }
}
