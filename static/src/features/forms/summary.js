/** What a form sent, as lines that a visitor can read. */

import { isGroup, isSecret, propertiesOf, shapeOf } from "./schema.js";
import { writeText } from "./values.js";

/** @import { Line } from "../../panel/calls/parts.js" */
/** @import { Form } from "./controls.js" */
/** @import { Shape } from "./schema.js" */

/** @typedef {Form & { yes: string, no: string }} Wording */

/**
 * One line for each value. A secret is masked, so the lines are safe to store.
 * @type {(value: any, shape: Shape, wording: Wording, label?: string) => Line[]}
 */
export function linesOf(value, shape, wording, label = "") {
  if (value == null || value === "") return [];
  if (shape.variants) {
    // The values may fit several models, and be a secret in only one of them.
    const fitting = variantsFor(value, shape.variants, wording);
    const variant = fitting.find((one) => isSecret(one, wording.root)) ?? fitting[0] ?? shape.variants[0];
    return linesOf(value, variant, wording, label);
  }
  if (isGroup(shape)) {
    return propertiesOf(shape, wording.root).flatMap((member) =>
      linesOf(value[member.name], member.shape, wording, label ? `${label} › ${member.label}` : member.label),
    );
  }
  const item = shapeOf(shape.items, wording.root);
  if (Array.isArray(value) && (isGroup(item) || item.variants)) {
    return value.flatMap((one, index) => linesOf(one, item, wording, `${label} ${index + 1}`));
  }
  if (isSecret(shape, wording.root)) return [[label, "••••••••"]];
  if (!Array.isArray(value) || shape.choices) return [[label, textOf(value, shape, wording)]];
  return value.length ? [[label, value.map((one) => textOf(one, item, wording)).join("\n")]] : [];
}

/** @type {(value: any, variants: any[], form: Form) => Shape[]} The models that have a place for each value. */
function variantsFor(value, variants, { root }) {
  return variants.filter((variant) => {
    const members = propertiesOf(variant, root);
    const hasPlaces = Object.keys(value).every((name) => name in variant.properties);
    return hasPlaces && members.every(({ name, shape }) => shape.const === undefined || shape.const === value[name]);
  });
}

/** @type {(value: any, shape: Shape, wording: Wording) => string} */
function textOf(value, { format, choices }, { language, yes, no }) {
  const choice = choices?.find((one) => one.value === value);
  if (choice) return choice.label;
  if (typeof value === "boolean") return value ? yes : no;
  // It was typed on the visitor's clock, and sent in UTC.
  return format === "date-time" ? new Date(value).toLocaleString() : writeText(value, language);
}
