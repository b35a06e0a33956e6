/** For a conversational form: which of the agent's values are usable, and which are still missing. */

import { readNumber } from "./numbers.js";

/** @typedef {Record<string, any>} Values */
/** @typedef {{ properties: Record<string, any>, required?: string[] }} Schema */

/** @type {Record<string, (a: number, b: number) => boolean>} */
const COMPARISONS = { ">": (a, b) => a > b, ">=": (a, b) => a >= b, "<": (a, b) => a < b, "<=": (a, b) => a <= b };

/** @param {unknown} value */
const isBlank = (value) => value == null || (typeof value === "string" && !value.trim());

/** @type {(condition: any, values: Values) => boolean} The condition is a property's `requiredWhen`. */
function holds(condition, values) {
  const met = (/** @type {unknown} */ inner) => holds(inner, values);
  if (condition.anyOf) return condition.anyOf.some(met);
  if (condition.allOf) return condition.allOf.every(met);
  const value = values[condition.property];
  if (isBlank(value)) return false;
  if (condition.op) return COMPARISONS[condition.op]?.(Number(value), Number(condition.value)) ?? false;
  return [condition.value].flat().map(String).includes(String(value));
}

/** @type {(schema: Schema, values: Values) => { missing: string[], complete: boolean }} */
export function statusOf({ properties, required = [] }, values) {
  const missing = [...new Set([...required, ...Object.keys(properties)])].filter((name) => {
    const condition = properties[name]?.requiredWhen;
    return isBlank(values[name]) && (condition ? holds(condition, values) : required.includes(name));
  });
  return { missing, complete: !missing.length };
}

/**
 * Sorts what the agent gave into typed values and the names of wrong ones.
 * @type {(schema: Schema, given: Values) => { values: Values, invalid: string[] }}
 */
export function sift({ properties }, given) {
  const known = Object.entries(given).filter(([name]) => Object.hasOwn(properties, name));
  const typed = known.map(([name, raw]) => [name, typedValue(raw, properties[name])]);
  return {
    values: Object.fromEntries(typed.filter(([, value]) => value !== undefined)),
    invalid: typed.filter(([, value]) => value === undefined).map(([name]) => name),
  };
}

/** @type {(raw: unknown, property: { type?: string, enum?: unknown[] }) => any} Undefined if it does not fit. */
function typedValue(raw, { type, enum: choices }) {
  if (isBlank(raw)) return null;
  const text = String(raw).trim().toLowerCase();
  if (choices) return choices.find((choice) => String(choice).toLowerCase() === text);
  if (type === "boolean") return ["true", "false"].includes(text) ? text === "true" : undefined;
  if (type !== "number" && type !== "integer") return raw;
  // The agent may write in JSON's way or repeat the visitor's, so no language decides what "1.500" means.
  const number = typeof raw === "number" ? raw : (readNumber(text).value ?? NaN);
  const fits = type === "integer" ? Number.isSafeInteger(number) : Math.abs(number) <= Number.MAX_SAFE_INTEGER;
  return fits ? number : undefined;
}
