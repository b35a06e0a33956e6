/** The control for each kind of single value. */

import { h } from "../../panel/dom.js";
import { translator } from "../../panel/strings.js";
import { shapeOf } from "./schema.js";
import { ENGLISH } from "./strings.js";
import { problemWith, readText, writeText } from "./values.js";

/** @import { Choice, Schema, Shape } from "./schema.js" */
/** @import { Reading } from "./values.js" */

/** @typedef {{ root: Schema, language: string }} Form What all the fields of one form share. */

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {() => Reading} read
 * @property {() => unknown} save What it holds, right or wrong, as JSON.
 * @property {(saved: any) => void} restore
 * @property {string} [hint]
 */

const t = translator(ENGLISH);

/** @type {Record<string, Partial<HTMLInputElement>>} */
const INPUTS = {
  // The types `email` and `url` are not used: a browser rewrites "müller.de" in them, and refuses "anna@東京.jp".
  email: { inputMode: "email", autocomplete: "email", autocapitalize: "none", spellcheck: false },
  uri: { inputMode: "url", autocapitalize: "none", spellcheck: false },
  password: { type: "password", autocomplete: "off" },
  date: { type: "date" },
  time: { type: "time", step: "1" },
};
INPUTS.url = INPUTS.uri;
INPUTS["idn-email"] = INPUTS.email;

/** @returns {Choice[]} */
export const yesAndNo = () => [true, false].map((value) => ({ value, label: t(value ? "yes" : "no") }));

/** @type {(shape: Shape, form: Form) => Control} It starts with the schema's `default`. */
export function controlFor(shape, form) {
  if (shape.choices) return select(shape.choices, shape.default);
  if (shape.type === "boolean") {
    // A box cannot be left unanswered.
    return shape.nullable ? select(yesAndNo(), shape.default) : checkbox(shape.default === true);
  }
  if (shape.const != null) return select([{ value: shape.const, label: String(shape.const) }], shape.const);
  if (shape.type === "array") {
    const item = shapeOf(shape.items, form.root);
    const initial = [shape.default ?? []].flat();
    return item.choices ? checkboxes(item.choices, initial) : lines(item, initial, form.language);
  }
  return shape.format === "date-time" ? moment(shape.default) : textBox(shape, form.language);
}

/** @type {(element: HTMLElement & { value: string }, read: Control["read"]) => Control} */
const holdingText = (element, read) => ({
  element,
  read,
  save: () => element.value,
  restore: (saved) => (element.value = saved),
});

/** @type {(choices: Choice[], initial: unknown) => Control} */
export function select(choices, initial) {
  const options = choices.map(({ value, label }) => h("option", "", { selected: value === initial }, label));
  const element = h("select", "control", {}, h("option", "", { value: "" }, t("choose")), ...options);
  return {
    element,
    read: () => ({ value: choices[element.selectedIndex - 1]?.value }),
    save: () => element.selectedIndex,
    restore: (saved) => (element.selectedIndex = saved),
  };
}

/** @type {(checked: boolean) => Control} */
function checkbox(checked) {
  const element = h("input", "", { type: "checkbox", checked });
  return {
    element,
    read: () => ({ value: element.checked }),
    save: () => element.checked,
    restore: (saved) => (element.checked = saved),
  };
}

/** @param {unknown[]} items */
const unlessEmpty = (items) => (items.length ? { value: items } : {});

/** @type {(choices: Choice[], initial: unknown[]) => Control} */
function checkboxes(choices, initial) {
  const boxes = choices.map(({ value }) => checkbox(initial.includes(value)));
  const labels = choices.map(({ label }, index) => h("label", "choice", {}, boxes[index].element, label));
  return {
    element: h("fieldset", "", {}, ...labels),
    read: () => unlessEmpty(choices.filter((_, index) => boxes[index].read().value).map(({ value }) => value)),
    save: () => boxes.map((box) => box.save()),
    restore: (saved) => boxes.forEach((box, index) => box.restore(saved[index])),
  };
}

/** @type {(item: Shape, initial: unknown[], language: string) => Control} */
function lines(item, initial, language) {
  const value = initial.map((one) => writeText(one, language)).join("\n");
  const element = h("textarea", "control", { rows: 3, dir: "auto", value });
  function read() {
    const readings = element.value.split("\n").map((line) => readText(line, item, language));
    const items = readings.map((reading) => reading.value).filter((one) => one !== undefined);
    const problems = [...readings.map((one) => one.problem), ...items.map((one) => problemWith(one, item, language))];
    return { ...unlessEmpty(items), problem: problems.find(Boolean) };
  }
  return { ...holdingText(element, read), hint: t("onePerLine") };
}

/** @type {(shape: Shape, language: string) => Control} */
function textBox(shape, language) {
  const { type, format, maxLength, minimum, exclusiveMinimum } = shape;
  const initial = writeText(shape.default, language);
  const special = Object.hasOwn(INPUTS, format) && INPUTS[format];
  const isLong = type === "object" || format === "textarea" || maxLength > 200 || initial.includes("\n");
  const element = isLong && !special ? h("textarea", "control", { rows: 3 }) : h("input", "control", special || {});
  Object.assign(element, { dir: "auto", value: initial });
  // A picker drops what it cannot show, such as a time with a zone.
  if (element.value !== initial && element instanceof HTMLInputElement) {
    Object.assign(element, { type: "text", value: initial });
  }
  // Phones leave the minus sign out of their number pads.
  if ((minimum ?? exclusiveMinimum) >= 0) element.inputMode = type === "integer" ? "numeric" : "decimal";
  return holdingText(element, () =>
    element.validity.badInput ? { problem: { key: "invalid" } } : readText(element.value, shape, language),
  );
}

/** @param {Date} date Gives it as `YYYY-MM-DDThh:mm:ss.sss` on the visitor's clock. */
const onLocalClock = (date) => new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, -1);

/** @type {(initial: any) => Control} */
function moment(initial) {
  const element = h("input", "control", { type: "datetime-local" });
  if (initial) element.value = onLocalClock(new Date(initial)) ?? "";
  return holdingText(element, () => {
    if (!element.value && !element.validity.badInput) return {};
    const date = new Date(element.value);
    if (!date.toJSON()) return { problem: { key: "invalid" } };
    return onLocalClock(date).startsWith(element.value)
      ? { value: date.toJSON() }
      : { problem: { key: "skippedTime" } };
  });
}
