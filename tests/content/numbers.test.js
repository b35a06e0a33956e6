import assert from "node:assert/strict";
import { test } from "node:test";

import { parseExactly, readNumber, writeNumber } from "../../static/src/features/forms/numbers.js";
import { sift } from "../../static/src/features/forms/requirements.js";

test("a number is read by the page's language", () => {
  for (const [language, typed, value] of [
    ["de", "1.500", 1500],
    ["de", "1,500", 1.5],
    ["de", "1.234.567,89", 1234567.89],
    ["de", "1.5", 1.5],
    ["de_AT", "-0,500", -0.5],
    ["de-CH", "1’234.50", 1234.5],
    ["fr", "1\u202f234,50", 1234.5],
    ["en", "1.500", 1.5],
    ["en", " 1 000,5 ", 1000.5],
    ["en", "1,234.5", 1234.5],
    ["en-US", "1,500", 1500],
    ["en-IN", "12,34,567", 1234567],
    ["ja", "１２．５", 12.5],
    ["ar", "١٢٫٥", 12.5],
    ["", "−.5", -0.5],
  ]) {
    assert.deepEqual(readNumber(typed, { language }), { value }, `${typed} in ${language}`);
  }
});

test("a mark before three digits is a thousands mark in a whole number", () => {
  for (const [language, typed] of [
    ["de", "1.000"],
    ["fr", "1.000"],
    ["en", "1,000"],
  ]) {
    assert.deepEqual(readNumber(typed, { language, whole: true }), { value: 1000 });
  }
});

test("what could be two numbers is refused, and both are named in a way that can be typed", () => {
  for (const [options, typed, first, second] of [
    [{ language: "fr" }, "1.500", "1500", "1,5"],
    [{ language: "en" }, "-1,234", "-1234", "-1.234"],
    [{ language: "en", whole: true }, "1.000", "1000", "1"],
    [{ language: "not a language" }, "2.500", "2500", "2.5"],
  ]) {
    assert.deepEqual(readNumber(typed, options), { problem: { key: "ambiguousNumber", values: { first, second } } });
    assert.notEqual(readNumber(first, options).value, undefined);
    assert.notEqual(readNumber(second, options).value, undefined);
  }
});

test("digits that do not form one number are not run together", () => {
  for (const typed of ["1 1.5", "12 34", "1.2.3", "1,23,4", "1.234.5", "1 234.567,8", "0x10", "10²", "5-", ".", "-"]) {
    assert.deepEqual(readNumber(typed, { language: "en" }), { problem: { key: "invalidNumber" } }, typed);
  }
});

test("a number that JSON would round is refused", () => {
  for (const typed of ["12345678901234567890", "9007199254740993", "0.12345678901234567890"]) {
    assert.deepEqual(readNumber(typed, { language: "en" }), { problem: { key: "tooManyDigits" } });
    assert.throws(() => parseExactly(`{"a": [${typed}]}`), RangeError);
    assert.deepEqual(parseExactly(`["${typed}", 1.50, 1e3]`), [typed, 1.5, 1000]);
  }
});

test("a number that is written for a language reads back the same", () => {
  for (const language of ["en", "de", "fr", "es", "pt-BR", "ar", "hi"]) {
    for (const value of [0, -1.234, 1500, 0.1, 1e-7, 123456789.125, Number.MAX_SAFE_INTEGER]) {
      assert.deepEqual(readNumber(writeNumber(value, language), { language }), { value });
    }
  }
});

test("a conversational form takes no number that it would have to guess or round", () => {
  const properties = Object.fromEntries([..."abcde"].map((name) => [name, { type: "number" }]));

  const sifted = sift({ properties }, { a: "1.500", b: "12345678901234567890", c: "0x10", d: " 2,5", e: 1.5 });

  assert.deepEqual(sifted, { values: { d: 2.5, e: 1.5 }, invalid: ["a", "b", "c"] });
});
