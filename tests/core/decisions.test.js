import assert from "node:assert/strict";
import { test } from "node:test";

import { call, question } from "./mount.js";
import { begin, define } from "./world.js";

const statuses = (tab) => tab.calls.map(({ status }) => status);
const ROUTES = [{ name: "orders", path: "/orders" }];

test("a question and a form that were answered during an answer stay answered after a reload", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("yes"), question("form", "form"), "Text"];
  tab.chat.send("Go");
  await world.write(3);
  tab.chat.decide("yes", true);
  await world.pass(100);
  tab.chat.submitForm("form", { a: 1 });
  await world.pass(1);

  await tab.visit();

  assert.deepEqual([statuses(tab), tab.chat.question], [["confirmed", "done"], undefined]);
  await assert.rejects(tab.chat.decide("yes", false), { code: "already_decided" });
  assert.equal(mount.requestsTo("reject/").length, 0);
});

test("another tab sees a decision, and a double click sends it once", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("q")];
  await tab.say("Go");
  const other = await world.tab().visit();
  assert.equal(other.chat.question.id, "q");

  tab.chat.decide("q", false);
  tab.chat.decide("q", false);
  await world.pass(100);

  assert.deepEqual([statuses(other), mount.requestsTo("reject/").length], [["rejected"], 1]);
});

test("a decision that never reached the server can be made again", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("q")];
  await tab.say("Go");
  world.fails = () => true;
  const refused = assert.rejects(tab.chat.decide("q", true), { code: "network_error" });
  await world.pass(100);
  await refused;
  world.fails = () => false;

  assert.equal((await tab.visit()).chat.question.id, "q");
});

test("a follow-up that AGO puts in history after a decision shows", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("q")];
  await tab.say("Go");
  tab.chat.decide("q", true);
  await world.pass(2000);

  mount.conversations[0].messages.push({ id: "later", role: "assistant", content: "It is booked." });
  await world.pass(5000);
  const reads = mount.requestsTo("c1").length;
  await world.pass(120_000);

  assert.deepEqual([tab.transcript, statuses(tab)], [["Go", "", "It is booked."], ["confirmed"]]);
  assert.equal(mount.requestsTo("c1").length, reads);
});

test("a follow-up shows though the visitor has sent another message before it came", async () => {
  const { world, mount, tab } = await begin();
  mount.script = (text) => [text === "Go" ? question("q") : "Welcome"];
  await tab.say("Go");
  tab.chat.decide("q", true);
  await world.pass(100);
  await tab.say("Thanks");
  await world.pass(4000);

  mount.conversations[0].messages.push({ id: "later", role: "assistant", content: "It is booked." });
  await world.pass(60_000);

  assert.deepEqual(tab.transcript, ["Go", "", "Thanks", "Welcome", "It is booked."]);
});

test("a page function that was declined or failed still says so where history keeps no result", async () => {
  for (const [answer, status] of [
    ["rejectFunction", "rejected"],
    ["approveFunction", "failed"],
  ]) {
    for (const reloadsAfter of [15, 5000]) {
      const { world, mount, tab } = await begin((ago) =>
        define(ago, "pay", () => ({ ok: false }), { requiresApproval: true }),
      );
      mount.script = () => [call("f", "pay"), "Not paid"];
      await tab.say("Pay");
      tab.ago[answer]("f");
      await world.pass(reloadsAfter);
      delete mount.answers[0].message.tool_call_data[0].data;

      await tab.visit();
      await world.finish();

      assert.deepEqual([statuses(tab), statuses(await tab.visit())], [[status], [status]]);
      assert.equal(tab.transcript[1], "Not paid");
    }
  }
});

test("a function that is registered behind a gate waits for it, and then asks for consent", async () => {
  let ran = 0;
  const { world, mount, tab } = await begin((ago, { world }) => {
    const register = () => define(ago, "pay", () => ++ran, { requiresApproval: true });
    ago.registerResumeGate(() => new Promise((open) => world.after(8000, () => open(register()))));
  });
  mount.script = () => [call("f", "pay"), "Paid"];
  await tab.say("Pay");

  for (const reload of [false, true]) {
    if (reload) await tab.visit();
    assert.deepEqual(statuses(tab), ["waiting_input"]);
    await world.pass(9000);
    assert.deepEqual([statuses(tab), ran, mount.requestsTo("submit")], [["waiting_approval"], 0, []]);
  }
});

test("a reload neither repeats a function that has returned nor asks about it again", async () => {
  for (const [handler, result] of [
    [() => "paid", /^paid$/],
    [() => new Promise(() => {}), /may or may not/],
  ]) {
    let ran = 0;
    const { world, mount, tab } = await begin((ago) =>
      define(ago, "pay", () => handler(ran++), { requiresApproval: true }),
    );
    mount.script = () => [call("f", "pay"), "Paid"];
    await tab.say("Pay");
    world.fails = (path) => path.endsWith("submit");
    tab.ago.approveFunction("f");
    await world.pass(100);
    world.fails = () => false;

    await tab.visit();
    await world.finish();

    const outcome = mount.answers[0].results.get("f");
    assert.deepEqual([ran, tab.transcript[1]], [1, "Paid"]);
    assert.match(outcome.result ?? outcome.error, result);
  }
});

test("a navigation that a reload cut short reads as failed, and one that arrived as done", async () => {
  for (const [href, status] of [
    ["https://shop.test/", "failed"],
    ["https://shop.test/orders", "done"],
  ]) {
    const { world, mount, tab } = await begin((ago) => ago.registerNavigationFunction(() => "loads-page", ROUTES));
    mount.script = () => [call("f", "navigateToPage", { page: "orders" }), "There"];
    await tab.say("Orders");

    tab.href = href;
    await tab.visit();
    await world.finish();

    assert.deepEqual([statuses(tab), statuses(await tab.visit())], [[status], [status]]);
  }
});

test("a function's schema always has required", async () => {
  const { mount, tab } = await begin((ago) => {
    define(ago, "bare", () => {});
    ago.registerPageStateFunction([], { data: { description: "Rows", get: () => [] } });
  });
  await tab.say("Hello");

  const schemas = mount.requestsTo("messages")[0].body.client_functions;
  assert.deepEqual(
    schemas.map(({ parameters }) => parameters.required),
    [[], [], []],
  );
});

test("page state outside its schema is rejected", async () => {
  const { tab } = await begin();
  const cases = [
    [{ type: "integer", minimum: 1 }, "3", [2.5, -40, true]],
    [{ type: "number", exclusiveMaximum: 1, multipleOf: 0.1 }, 0.3, [1, 0.25]],
    [{ type: "string", maxLength: 2, pattern: "^[a-z]+$" }, "ab", ["abc", "A"]],
    [{ type: "array", maxItems: 2, items: { type: "integer" } }, [1], [[1, 2, 3], [1.5]]],
    [{ type: "object", required: ["n"], properties: { n: { type: "integer" } } }, { n: 1 }, [{}, { n: "x" }, []]],
  ];
  for (const [schema, right, wrongs] of cases) {
    tab.ago.registerPageStateFunction([{ name: "value", description: "", schema, set() {} }]);
    const applied = async (value) => (await tab.ago.executeClientFunction("setPageState", { value })).applied;

    assert.deepEqual(await applied(right), ["value"]);
    for (const wrong of wrongs) assert.deepEqual(await applied(wrong), [], JSON.stringify(wrong));
  }
});

test("a rating shows again after a page load, and a comment past the limit is refused", async () => {
  const { world, mount, tab } = await begin();
  await tab.say("Hello");

  await assert.rejects(tab.chat.feedback("m1", "positive", { comment: "x".repeat(5001) }), { code: "too_large" });
  tab.chat.feedback("m1", "negative", { comment: "🙁".repeat(5000) });
  await world.pass(100);

  assert.deepEqual([(await tab.visit()).chat.ratings, mount.requestsTo("feedback").length], [{ m1: "negative" }, 1]);
  mount.user = "bob";
  assert.deepEqual((await tab.visit()).chat.ratings, {});
});

test("a question that shows during a reload is asked again, though its function is registered late", async () => {
  let ran = 0;
  const { world, mount, tab } = await begin((ago, { world }) =>
    world.after(2000, () => define(ago, "pay", () => ++ran, { requiresApproval: true })),
  );
  mount.script = () => [call("f", "pay"), "Paid"];
  await tab.say("Pay");

  await tab.visit();
  assert.deepEqual([statuses(tab), ran], [["waiting_approval"], 0]);

  tab.ago.approveFunction("f");
  await world.finish();
  assert.deepEqual([statuses(tab), ran], [["done"], 1]);
});
