import assert from "node:assert/strict";
import { test } from "node:test";

import { propertiesOf, shapeOf } from "../../static/src/features/forms/schema.js";
import { problemWith, readText } from "../../static/src/features/forms/values.js";

const shape = (schema) => shapeOf(schema, schema);

test("references that lead nowhere or in circles give a plain field", () => {
  for (const schema of [{ $ref: "#" }, { $ref: "#/$defs/Gone" }, { anyOf: [{ $ref: "#" }, { $ref: "#" }] }]) {
    assert.equal(shape(schema).type, undefined);
  }
});

test("the parts of an allOf add up", () => {
  const schema = {
    allOf: [
      { properties: { a: {} }, required: ["a"] },
      { properties: { b: {} }, required: ["b"] },
    ],
  };

  const found = propertiesOf(shape(schema), schema).map(({ name, required }) => [name, required]);

  assert.deepEqual(found, [
    ["a", true],
    ["b", true],
  ]);
});

test("a union with text keeps text as typed, and a decimal is a number", () => {
  const read = (typed, ...types) => readText(typed, shape({ anyOf: types.map((type) => ({ type })) }), "de").value;

  assert.equal(read("007", "integer", "string"), "007");
  assert.equal(read("1,5", "number", "string", "null"), 1.5);
});

test("only a password keeps the spaces around it", () => {
  const schema = { properties: { name: {}, new_password: {}, pin: { format: "password" } } };

  const values = propertiesOf(shape(schema), schema).map((one) => readText(" a ", one.shape, "en").value);

  assert.deepEqual(values, ["a", " a ", " a "]);
});

test("a price in cents is a multiple of a cent, however large", () => {
  for (const value of [0.07, 19.99, 123456789.01])
    assert.equal(problemWith(value, { multipleOf: 0.01 }, "en"), undefined);
  assert.deepEqual(problemWith(0.015, { multipleOf: 0.01 }, "de"), { key: "multipleOf", values: { limit: "0,01" } });
});
