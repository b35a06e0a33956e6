import assert from "node:assert/strict";
import { test } from "node:test";

import { TicketForm } from "../../static/src/features/tickets/definition.js";

const options = (...names) => names.map((name) => ({ name }));
const keysOf = (fields) => fields.map(({ key }) => key);
const withCustom = (form, values, changes) => form.settled({ ...values, custom: { ...values.custom, ...changes } });

test("the agent's values win over the tag, and the tag over a default option", () => {
  const choices = [
    { name: "A", value: "a", default: true },
    { name: "B", value: "b" },
    { name: "C", value: "c" },
  ];
  const form = new TicketForm({ fields: [{ id: 1, type: "tagger", options: choices }] });
  const first = (prefill) => form.firstValues(prefill).custom[1];

  assert.equal(first({}), "a");
  assert.equal(first({ tag: "b" }), "b");
  assert.equal(first({ tag: "b", custom_fields: { 1: "C" } }), "c");
  assert.equal(first({ tag: "unknown" }), "a");
});

test("a prefill finds its field by external id, id, alias or title", () => {
  const fields = [
    { id: 1, external_id: "x1" },
    { id: 2, external_id: "x2" },
    { id: 3, prefill_aliases: ["sku"] },
    { id: 4, title: "Order no." },
    { id: 5, type: "checkbox" },
  ];

  const { custom } = new TicketForm({ fields }).firstValues({
    custom_fields: { x1: "a", 2: 7, sku: "c", order_no_: "d", 5: true },
  });

  assert.deepEqual(custom, { x1: "a", x2: "7", 3: "c", 4: "d", 5: "true" });
});

test("values that stop applying are dropped all the way down, and hidden ones are sent", () => {
  const form = new TicketForm({
    fields: [
      { id: 1, external_id: "kind", options: options("bike", "part") },
      {
        id: 2,
        options: [{ name: "road", conditional_field_id: 1, conditional_field_values: ["bike"] }, { name: "any" }],
      },
      { id: 3, conditional_field_id: "2", conditional_field_value: "gravel, road" },
      { id: 4, hidden: true },
    ],
  });
  const values = form.firstValues({ custom_fields: { kind: "bike", 2: "road", 3: "56 cm", 4: "web" } });
  const sent = (values) =>
    Object.fromEntries(form.ticketFrom(values).custom_fields.map(({ id, value }) => [id, value]));

  assert.deepEqual(sent(values), { kind: "bike", 2: "road", 3: "56 cm", 4: "web" });
  assert.deepEqual(sent(withCustom(form, values, { kind: "part" })), { kind: "part", 4: "web" });
});

test("an unknown parent passes, and a cycle or an inactive field fails", () => {
  const under = (id, parent) => ({ id, conditional_field_id: parent, conditional_field_values: ["x"] });
  const form = new TicketForm({
    fields: [under("a", "gone"), under("b", "c"), under("c", "b"), { id: "d", active: false }, under("e", "d")],
  });

  const values = form.firstValues({ custom_fields: { b: "x", c: "x", d: "x" } });

  assert.deepEqual(keysOf(form.askable(values)), ["a"]);
});

test("fields appear in order of position, each once the required ones before it are filled", () => {
  const form = new TicketForm({
    fields: [
      { id: "box", type: "checkbox", position: 2 },
      { id: "first", required: true, position: 1 },
      { id: "third", position: 3 },
      { id: "always", always_visible: true, position: 4 },
    ],
  });
  const values = form.firstValues({});

  assert.deepEqual(keysOf(form.disclosed(values)), ["first", "always"]);
  assert.deepEqual(keysOf(form.disclosed(withCustom(form, values, { first: "x" }))), [
    "first",
    "box",
    "third",
    "always",
  ]);
});

test("whatever the agent filled in is on show, and an empty optional field holds none back", () => {
  const fields = [
    { id: "optional" },
    { id: "required", required: true },
    { id: "later" },
    { id: "filled" },
    { id: "internal", options: [{ name: "vip", no_display: true }] },
  ];
  const form = new TicketForm({ fields });

  const values = form.firstValues({ custom_fields: { filled: "x", internal: "vip" } });

  assert.deepEqual(keysOf(form.disclosed(values)), ["optional", "required", "filled", "internal"]);
});

test("a priority is asked for and sent only with the typologies that have one", () => {
  const form = new TicketForm({ priority_typologies: ["Incident"], fields: [{ id: "own", title: "Priority" }] });
  const outcome = (typology) => {
    const values = form.firstValues({ typology, priority: "high" });
    return [form.shows("priority", values), form.ticketFrom(values).priority, keysOf(form.askable(values))];
  };

  assert.deepEqual(outcome("incident"), [true, "High", ["own"]]);
  assert.deepEqual(outcome("Question"), [false, undefined, []]);
});

test("a form that hides its subject borrows the description's first line", () => {
  const form = new TicketForm({ show_subject: false });

  assert.equal(form.ticketFrom(form.firstValues({ body: "It broke\nyesterday" })).subject, "It broke");
});
