/** Checks a value from the agent against the JSON Schema of a page's control. */

/**
 * Beside these, the limits on numbers, lengths and items, `const`, `pattern` and `uniqueItems` are checked.
 * @typedef {{ type?: string | string[], enum?: unknown[], items?: Schema, properties?: Record<string, Schema>, required?: string[]
 *   }
 *   & Record<string, any>} Schema
 */

/** Floating point makes 0.3 / 0.1 a little less than 3. */
const ROUNDING = 1e-9;

/**
 * For each type, its keywords: when a value keeps to one, and what to say if it does not.
 * @type {Record<string, Record<string, [(value: any, limit: any) => boolean, string]>>}
 */
const LIMITS = {
  number: {
    minimum: [(value, limit) => value >= limit, "Give at least #."],
    maximum: [(value, limit) => value <= limit, "Give at most #."],
    exclusiveMinimum: [(value, limit) => value > limit, "Give more than #."],
    exclusiveMaximum: [(value, limit) => value < limit, "Give less than #."],
    multipleOf: [
      (value, step) => Math.abs(value / step - Math.round(value / step)) < ROUNDING,
      "Give a multiple of #.",
    ],
  },
  string: {
    minLength: [(value, limit) => [...value].length >= limit, "Give at least # characters."],
    maxLength: [(value, limit) => [...value].length <= limit, "Give at most # characters."],
    pattern: [(value, pattern) => new RegExp(pattern).test(value), "Give text that matches #."],
  },
  array: {
    minItems: [(value, limit) => value.length >= limit, "Give at least # items."],
    maxItems: [(value, limit) => value.length <= limit, "Give at most # items."],
    uniqueItems: [(value, unique) => !unique || new Set(value).size === value.length, "Give each item once."],
  },
};

/** @param {Schema} schema @param {any} value */
function asObject({ properties = {}, required = [] }, value) {
  if (!value || typeof value !== "object" || Array.isArray(value)) throw new Error("Give an object.");
  const missing = required.filter((name) => value[name] === undefined);
  if (missing.length) throw new Error(`Give ${missing.join(", ")}.`);
  const conformed = Object.entries(value).map(([name, field]) => [
    name,
    Object.hasOwn(properties, name) ? conform(properties[name], field) : field,
  ]);
  return Object.fromEntries(conformed);
}

/**
 * Models quote numbers and change the case of choices, so those are read as they were meant.
 * @param {Schema} schema
 * @param {any} value
 */
function asType(schema, value) {
  const { type, items } = schema;
  if (type === "null" && value === null) return value;
  if (type === "null") throw new Error("Give null.");
  if (type === "array") {
    if (!Array.isArray(value)) throw new Error("Give a list.");
    return items ? value.map((item) => conform(items, item)) : value;
  }
  const text = typeof value === "object" ? "" : String(value).trim();
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (choices) {
    const choice = choices.includes(value)
      ? value
      : choices.find((choice) => String(choice).toLowerCase() === text.toLowerCase());
    if (choice === undefined) throw new Error(`Give one of: ${choices.join(", ")}.`);
    return choice;
  }
  if (type === "object") return asObject(schema, value);
  if (type === "integer") {
    if (text && Number.isSafeInteger(Number(text))) return Number(text);
    throw new Error("Give a whole number.");
  }
  if (typeof value === type || !type) return value;
  if (type === "string" && text) return text;
  if (type === "number" && text && Number.isFinite(Number(text))) return Number(text);
  if (type === "boolean" && /^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new Error(`Give a ${type}.`);
}

/** The schemas that this one allows a choice of, if it does. @type {(schema: Schema) => Schema[] | undefined} */
function alternativesOf({ anyOf, oneOf, ...common }) {
  if (Array.isArray(common.type)) return common.type.map((type) => ({ ...common, anyOf, oneOf, type }));
  return (anyOf ?? oneOf)?.map((/** @type {Schema} */ each) => ({ ...common, ...each }));
}

/** Whether null is one of its values. @type {(schema: Schema) => boolean} */
export const allowsNull = (schema) => schema.type === "null" || Boolean(alternativesOf(schema)?.some(allowsNull));

/**
 * A value that one of them takes as it is stays so: 5 is not made "5" where a number will do.
 * @type {(alternatives: Schema[], given: unknown) => unknown}
 */
function conformToAny(alternatives, given) {
  const values = [];
  const reasons = new Set();
  for (const schema of alternatives) {
    try {
      values.push(conform(schema, given));
    } catch (/** @type {any} */ error) {
      reasons.add(error.message);
    }
  }
  if (!values.length) throw new Error([...reasons].join(" Or: "));
  return values.includes(given) ? given : values[0];
}

/**
 * The value as the control wants it. Throws a reason that the agent can act on.
 * @param {Schema} schema @param {unknown} given
 * @returns {unknown}
 */
export function conform(schema, given) {
  const alternatives = alternativesOf(schema);
  if (alternatives) return conformToAny(alternatives, given);
  const value = asType(schema, given);
  const limits = LIMITS[Array.isArray(value) ? "array" : typeof value] ?? {};
  for (const [keyword, [holds, advice]] of Object.entries(limits)) {
    const limit = schema[keyword];
    if (limit !== undefined && !holds(value, limit)) throw new Error(advice.split("#").join(limit));
  }
  return value;
}
