/** Nobody is left waiting unseen. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { newMessage, toolCallFrom } from "../../static/src/core/model/messages.js";
import { questionsIn, withQuestions } from "../../static/src/core/model/questions.js";
import { begin } from "./world.js";

const MINUTE = 60_000;

test("a hidden tab that only follows holds no stream, and catches up when it is shown", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => ["One", " two", " three"];
  tab.chat.send("Count");
  await world.write(2);
  const follower = await world.tab().visit();
  const [{ readers }] = mount.answers;
  assert.equal(readers.size, 2);

  tab.setHidden(true);
  follower.setHidden(true);
  await world.write();
  await world.pass(10 * MINUTE);
  assert.deepEqual([readers.size, tab.transcript[1], follower.transcript[1]], [1, "One two", "One"]);

  follower.setHidden(false);
  await world.pass(1000);
  assert.deepEqual([readers.size, follower.transcript[1], follower.chat.connected], [2, "One two", true]);
  await world.finish();
  assert.deepEqual([follower.transcript[1], follower.chat.busy], ["One two three", false]);
});

test("a takeover of a conversation that was left is counted, however soon it was left", async () => {
  for (const stayed of [0, MINUTE]) {
    const { world, mount, tab } = await begin();
    mount.config = { live_handoff: { enabled: true } };
    tab.chat.setOpen(true);
    await tab.say("Help");
    await world.pass(stayed);
    tab.chat.newChat();
    await world.pass(MINUTE);

    mount.conversations[0].messages.push({ id: "s1", role: "staff", content: "Hello" });
    await world.pass(20_000);
    assert.deepEqual([tab.chat.watched, (await tab.visit()).chat.watched], [{ c1: 1 }, { c1: 1 }]);

    tab.chat.openConversation("c1");
    await world.pass(1000);
    assert.deepEqual(tab.chat.watched, { c1: 0 });
  }
});

test("a conversation that was left is no longer read once it is old and nobody has it", async () => {
  const { world, mount, tab } = await begin();
  mount.config = { live_handoff: { enabled: true } };
  await tab.say("Help");
  tab.chat.newChat();
  await world.pass(MINUTE);
  assert.deepEqual(tab.chat.elsewhere, ["c1"]);

  mount.conversations[0].messages.at(-1).created_at = new Date(Date.now() - 31 * MINUTE).toISOString();
  await world.pass(MINUTE);
  const reads = mount.requestsTo("c1").length;
  await world.pass(60 * MINUTE);

  assert.deepEqual([mount.requestsTo("c1").length, JSON.parse(tab.session["ago:v1:chat"]).waiting], [reads, undefined]);
});

test("a question goes back into history only with an ending that history bears out", () => {
  const call = (id, type, status) => toolCallFrom({ id, type, status, tool_name: "cancel" });
  for (const [noted, decided, saved, expected] of [
    ["confirmed", undefined, ["done"], ["q confirmed", "0 done"]],
    ["waiting_input", "confirmed", ["failed"], ["q confirmed", "0 failed"]],
    ["rejected", undefined, ["done", "rejected"], ["0 done", "q rejected"]],
    ["confirmed", undefined, [], ["q confirmed"]],
    ["waiting_input", undefined, ["canceled"], ["q canceled"]],
    ["waiting_input", undefined, ["done"], ["0 done"]],
    ["canceled", undefined, ["done"], ["0 done"]],
  ]) {
    const parts = saved.map((status, key) => ({ type: "tool", key, call: call(key, "status_message", status) }));
    const answer = newMessage("m", "assistant", { parts, lastPartKey: parts.length });

    const restored = withQuestions(answer, [call("q", "confirmation_input", noted)], { q: decided });

    assert.deepEqual(
      restored.parts.map(({ call }) => `${call.id} ${call.status}`),
      expected,
    );
  }
});

test("several questions of one call go back into history where they stood, without their schemas", () => {
  const answerOf = (...calls) => {
    const parts = calls.map(([id, type, status], key) => {
      const call = toolCallFrom({ id, type, status, tool_name: "move", form_schema: { default: "Lyon" } });
      return { type: "tool", key, call };
    });
    return newMessage("m", "assistant", { parts, lastPartKey: parts.length });
  };
  const first = [
    ["host-a", "status_message", "done"],
    ["host-a-card", "card", "done"],
  ];
  const live = answerOf(
    ["host-1", "form", "done"],
    ["host-2", "confirmation_input", "confirmed"],
    ...first,
    ["host-3", "form", "confirmed"],
    ["host-4", "form", "rejected"],
  );
  const noted = questionsIn(live);

  const restored = withQuestions(answerOf(...first, ["host-b", "status_message", "rejected"]), noted, {});

  const idsOf = ({ parts }) => parts.map(({ call }) => call.id);
  assert.deepEqual(idsOf(restored), idsOf(live));
  assert.doesNotMatch(JSON.stringify(noted), /Lyon/);
});
