/** What a form sent, as lines that a visitor can read. */

import { isGroup, propertiesOf, shapeOf } from "./schema.js";
import { writeText } from "./values.js";

/** @import { Form } from "./controls.js" */
/** @import { Shape } from "./schema.js" */

/** @typedef {[label: string, text: string]} Line */
/** @typedef {Form & { yes: string, no: string }} Wording */

/**
 * One line for each value. A password is masked, so the lines are safe to store.
 * @type {(value: any, shape: Shape, wording: Wording, label?: string) => Line[]}
 */
export function linesOf(value, shape, wording, label = "") {
  if (value == null || value === "") return [];
  if (shape.variants) return linesOf(value, variantOf(value, shape.variants, wording), wording, label);
  if (isGroup(shape)) {
    return propertiesOf(shape, wording.root).flatMap((member) =>
      linesOf(value[member.name], member.shape, wording, label ? `${label} › ${member.label}` : member.label),
    );
  }
  if (!Array.isArray(value)) return [[label, textOf(value, shape, wording)]];
  const item = shapeOf(shape.items, wording.root);
  if (isGroup(item) || item.variants) {
    return value.flatMap((one, index) => linesOf(one, item, wording, `${label} ${index + 1}`));
  }
  return value.length ? [[label, value.map((one) => textOf(one, item, wording)).join("\n")]] : [];
}

/** @type {(value: any, variants: any[], form: Form) => Shape} The first model that has a place for each value. */
function variantOf(value, variants, { root }) {
  const fitting = variants.find((variant) => {
    const members = propertiesOf(variant, root);
    const hasPlaces = Object.keys(value).every((name) => name in variant.properties);
    return hasPlaces && members.every(({ name, shape }) => shape.const === undefined || shape.const === value[name]);
  });
  return fitting ?? variants[0];
}

/** @type {(value: any, shape: Shape, wording: Wording) => string} */
function textOf(value, { format, choices }, { language, yes, no }) {
  if (format === "password") return "••••••••";
  const choice = choices?.find((one) => one.value === value);
  if (choice) return choice.label;
  if (typeof value === "boolean") return value ? yes : no;
  // It was typed on the visitor's clock, and sent in UTC.
  return format === "date-time" ? new Date(value).toLocaleString() : writeText(value, language);
}
