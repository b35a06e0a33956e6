/** Reads a JSON Schema as generators such as pydantic write it, one level at a time, since it may refer to itself. */

import { inWords } from "../../panel/calls/in-words.js";

/** @typedef {Record<string, any>} Schema It comes from the agent's side, so any key may be missing or odd. */
/** @typedef {{ value: unknown, label: string }} Choice */

/**
 * A schema with its references followed and its unions sorted out. Its other keywords are as they came.
 * @typedef {Schema & ShapeFacts} Shape
 * @typedef {object} ShapeFacts
 * @property {string} [type]
 * @property {boolean} nullable
 * @property {Choice[]} [choices]
 * @property {Schema[]} [variants] The models of a union, of which the visitor picks one.
 */

/** @typedef {{ name: string, label: string, required: boolean, shape: Shape }} Property */

/** How many references and unions one schema may take to read. It ends those that go in circles. */
const MAX_STEPS = 1000;
const PASSWORD_NAME = /pass(word|phrase|code)(.?confirm\w*)?$/i;

/** @type {(value: unknown) => any[]} */
const listOf = (value) => (Array.isArray(value) ? value : []);

/** @type {(reference: string, root: Schema) => Schema | undefined} Only places in the same document are found. */
function lookUp(reference, root) {
  const [origin, ...steps] = reference.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return origin === "#" ? steps.reduce((place, step) => place?.[step], root) : undefined;
}

/** @type {(base: Schema, added: Schema) => Schema} */
function merge(base, added) {
  const merged = { ...base, ...added };
  if (base.properties && added.properties) merged.properties = { ...base.properties, ...added.properties };
  if (base.required && added.required) merged.required = [...listOf(base.required), ...listOf(added.required)];
  return merged;
}

/**
 * @param {Schema | null | undefined} schema
 * @param {Schema} root The whole document, which `$ref` points into.
 * @returns {Shape}
 */
export function shapeOf(schema, root, budget = { steps: MAX_STEPS }) {
  if (!schema || budget.steps-- <= 0) return { nullable: false };
  /** @param {Schema | undefined} inner */
  const follow = (inner) => shapeOf(inner, root, budget);
  const { $ref, allOf, anyOf, oneOf, ...own } = schema;
  const bases = [...(typeof $ref === "string" ? [lookUp($ref, root)] : []), ...listOf(allOf)].map(follow);
  const members = listOf(oneOf ?? anyOf).map(follow);
  if (members.length) bases.push(unionOf(members));
  const shape = /** @type {Shape} */ ([...bases, own].reduce(merge, {}));

  const types = [shape.type ?? []].flat();
  shape.nullable ||= types.includes("null") || listOf(shape.enum).includes(null);
  shape.type = types.find((type) => type !== "null") ?? types[0];
  if (listOf(own.enum).length) {
    shape.choices = listOf(own.enum).flatMap((value) => (value === null ? [] : { value, label: String(value) }));
  }
  return shape;
}

/** @type {(members: Shape[]) => Shape} */
function unionOf(members) {
  const nullable = members.some((member) => member.nullable);
  const others = members.filter((member) => member.type !== "null");
  if (others.length && others.every((member) => member.choices || member.const !== undefined)) {
    const choices = others.flatMap(
      (member) => member.choices ?? { value: member.const, label: String(member.title ?? member.const) },
    );
    return { ...(others.length === 1 && others[0]), nullable, choices };
  }
  if (others.length > 1 && others.every((member) => member.properties)) return { nullable, variants: others };
  // One box must serve them all. A `Decimal` is "number or string", and any other union with text takes text.
  const [widest] = ["number", "string"].flatMap((type) => others.filter((one) => one.type === type && !one.choices));
  const secret = others.some(({ format }) => format === "password") && { format: "password" };
  return { ...(widest ?? others[0]), ...secret, nullable };
}

/** @type {(shape: Shape, root: Schema) => Property[]} The members of an object, or of a tuple. */
export function propertiesOf(shape, root) {
  const isTuple = !shape.properties;
  return Object.entries(shape.properties ?? listOf(shape.prefixItems)).map(([name, schema]) => {
    const inner = shapeOf(schema, root);
    if (PASSWORD_NAME.test(name) && inner.type !== "boolean") inner.format ??= "password";
    // A title behind a reference names the class, such as "Address", and not this use of it.
    const label = String(schema?.title ?? (isTuple ? Number(name) + 1 : inWords(name)));
    return { name, label, required: isTuple || listOf(shape.required).includes(name), shape: inner };
  });
}

/**
 * Whether a password or another secret can be anywhere in a value of this schema.
 * @type {(schema: any, root: Schema, seen?: Set<unknown>) => boolean}
 */
export function isSecret(schema, root, seen = new Set()) {
  if (!schema || typeof schema !== "object" || seen.has(schema)) return false;
  seen.add(schema);
  if (schema.format === "password" || schema.writeOnly === true) return true;
  if (Object.keys(schema.properties ?? {}).some((name) => PASSWORD_NAME.test(name))) return true;
  const referred = typeof schema.$ref === "string" && lookUp(schema.$ref, root);
  return [referred, ...Object.values(schema)].some((inner) => isSecret(inner, root, seen));
}

/** @param {Shape} shape */
export const isGroup = (shape) => Boolean(shape.properties || shape.prefixItems);
