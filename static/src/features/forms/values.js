/** Turns typed text into the value that a schema asks for, and says what is wrong with a value. */

import { parseExactly, readNumber, writeNumber } from "./numbers.js";

/** @import { Shape } from "./schema.js" */

/** @typedef {{ key: keyof typeof import("./strings.js").ENGLISH, values?: Record<string, string> }} Problem */
/** @typedef {{ value?: any, problem?: Problem }} Reading An empty field has neither. */

/** @type {[Problem["key"], string, (value: any, limit: number) => boolean][]} A keyword, its type, and its test. */
const LIMITS = [
  ["minimum", "number", (value, limit) => value >= limit],
  ["maximum", "number", (value, limit) => value <= limit],
  ["exclusiveMinimum", "number", (value, limit) => value > limit],
  ["exclusiveMaximum", "number", (value, limit) => value < limit],
  ["multipleOf", "number", isMultiple],
  ["minLength", "string", (value, limit) => [...value].length >= limit],
  ["maxLength", "string", (value, limit) => [...value].length <= limit],
  ["minItems", "array", (value, limit) => value.length >= limit],
  ["maxItems", "array", (value, limit) => value.length <= limit],
];

/** @type {Record<string, Problem["key"]>} */
const FORMAT_PROBLEMS = {
  email: "invalidEmail",
  "idn-email": "invalidEmail",
  uri: "invalidUrl",
  url: "invalidUrl",
  date: "invalidDate",
};
/** A web address as people type it, with no scheme. */
const BARE_ADDRESS = /^[\p{L}\p{M}\p{N}-]+(\.[\p{L}\p{M}\p{N}-]+)+(:\d+)?([/?#]|$)/u;

/** @type {Record<string, (text: string) => boolean>} */
const FORMATS = {
  email: isEmail,
  "idn-email": isEmail,
  uri: isUrl,
  url: isUrl,
  date: isDate,
  time: (text) => /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]\d\d:\d\d)?$/i.test(text),
  "date-time": (text) => isDate(text.slice(0, 10)) && !Number.isNaN(Date.parse(text)),
  uuid: (text) => /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text),
};

/** @type {(value: number, step: number) => boolean} Allows for the rounding of binary fractions. */
function isMultiple(value, step) {
  const steps = value / step;
  return Math.abs(steps - Math.round(steps)) <= Math.abs(steps) * 4 * Number.EPSILON;
}

/** @param {string} text Letters of any script are welcome on both sides. */
export function isEmail(text) {
  return /^[^\s@<>(),;:]+@[\p{L}\p{M}\p{N}-]+(\.[\p{L}\p{M}\p{N}-]+)+$/u.test(text);
}

/** @param {string} text */
function isUrl(text) {
  try {
    return Boolean(new URL(text));
  } catch {
    return false;
  }
}

/** @param {string} text `Date` rolls 30 February over into March, so the day must come back as it went in. */
function isDate(text) {
  return new Date(text).toJSON()?.slice(0, 10) === text;
}

/** @type {(pattern: string, text: string) => boolean} A pattern that JavaScript cannot read must not lock the form. */
export function matches(pattern, text) {
  try {
    return new RegExp(pattern, /\\[pP]\{/.test(pattern) ? "u" : "").test(text);
  } catch {
    return true;
  }
}

/** @type {(typed: string, shape: Shape, language: string) => Reading} */
export function readText(typed, { type, format }, language) {
  const text = format === "password" ? typed : typed.trim();
  if (!text) return {};
  if (type === "number" || type === "integer") {
    const reading = readNumber(text, { language, whole: type === "integer" });
    if (type === "number") return reading;
    const isWrong = reading.problem ? reading.problem.key === "invalidNumber" : !Number.isInteger(reading.value);
    return isWrong ? { problem: { key: "invalidInteger" } } : reading;
  }
  if (type === "object" || type === "boolean" || type === "array") return readJson(text, type);
  if (FORMATS[format] === isUrl && BARE_ADDRESS.test(text)) return { value: `https://${text}` };
  return { value: format === "time" && /^\d\d:\d\d$/.test(text) ? `${text}:00` : text };
}

/** @param {unknown} value */
const typeOf = (value) => (Array.isArray(value) ? "array" : typeof value);

/** @type {(text: string, type: string) => Reading} */
function readJson(text, type) {
  try {
    const value = parseExactly(text);
    return typeOf(value) === type ? { value } : { problem: { key: "invalid" } };
  } catch (error) {
    return { problem: { key: error instanceof RangeError ? "tooManyDigits" : "invalid" } };
  }
}

/** @type {(value: unknown, language: string) => string} What `readText` would read as `value`. */
export function writeText(value, language) {
  if (typeof value === "number") return writeNumber(value, language);
  return typeof value === "string" || value == null ? (value ?? "") : JSON.stringify(value);
}

/** @type {(value: any, shape: Shape, language: string) => Problem | undefined} */
export function problemWith(value, shape, language) {
  if (shape.const !== undefined && value !== shape.const) return { key: value === false ? "required" : "invalid" };
  for (const [key, type, holds] of LIMITS) {
    const limit = shape[key];
    if (typeOf(value) !== type || typeof limit !== "number" || holds(value, limit)) continue;
    return { key, values: { limit: writeNumber(limit, language) } };
  }
  if (shape.uniqueItems && Array.isArray(value)) {
    if (new Set(value.map((item) => JSON.stringify(item))).size < value.length) return { key: "uniqueItems" };
  }
  if (typeof value !== "string") return undefined;
  if (shape.pattern && !matches(shape.pattern, value)) return { key: "invalid" };
  const fits = Object.hasOwn(FORMATS, shape.format) ? FORMATS[shape.format] : undefined;
  if (fits && !fits(value)) return { key: FORMAT_PROBLEMS[shape.format] ?? "invalid" };
  return undefined;
}
