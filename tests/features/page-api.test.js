import assert from "node:assert/strict";
import { test } from "node:test";

import { conform } from "../../static/src/api/schema.js";
import { begin } from "../core/world.js";

test("a value is taken as any of the types that its schema lists", () => {
  const limit = { type: ["number", "null"], minimum: 1 };
  const size = { anyOf: [{ type: "string", enum: ["S", "M"] }, { type: "integer" }] };

  assert.deepEqual([conform(limit, 5), conform(limit, " 5 "), conform(limit, null)], [5, 5, null]);
  assert.deepEqual([conform(size, "m"), conform(size, 42), conform({}, "any")], ["M", 42, "any"]);
  assert.deepEqual(conform({ type: "array", items: { type: ["string", "number"] } }, [5, "5"]), [5, "5"]);
  assert.throws(() => conform(limit, 0), { message: "Give at least 1. Or: Give null." });
  assert.throws(() => conform(size, "XL"), { message: "Give one of: S, M. Or: Give a whole number." });
});

test("null clears a control that allows it, and leaves any other alone", async () => {
  const { tab } = await begin();
  const state = { most: 5, least: 1 };
  const control = (name, type) => ({
    name,
    description: name,
    schema: { type },
    set: (value) => (state[name] = value),
  });
  tab.ago.registerPageStateFunction([control("most", ["number", "null"]), control("least", "number")]);

  const { applied } = await tab.ago.executeClientFunction("setPageState", { most: null, least: null });

  assert.deepEqual([applied, state], [["most"], { most: null, least: 1 }]);
});
