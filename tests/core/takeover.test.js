import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "./world.js";

const MINUTE = 60_000;
const notice = (id, fields) => ({ id, role: "System", content: JSON.stringify(fields) });
const staff = (id) => ({ id, role: "Staff", content: id });

async function waitingVisitor(enabled = true) {
  const { world, mount, tab } = await begin();
  mount.config = { live_handoff: { enabled } };
  tab.chat.setOpen(true);
  await tab.say("Help");
  const [conversation] = mount.conversations;
  const takeOver = (name, ...messages) => {
    conversation.handoff = { state: "human", agent_name: name };
    conversation.messages.push(notice(name, { event: "handoff_accepted", agent_name: name }), ...messages);
  };
  const checksIn = async (milliseconds) => {
    const before = mount.requestsTo("c1").length;
    await world.pass(milliseconds);
    return mount.requestsTo("c1").length - before;
  };
  return { world, mount, tab, conversation, takeOver, checksIn };
}

test("a visitor who waits with the panel open sees a takeover within 20 seconds", async () => {
  for (const waited of [0, 13_000, 5 * MINUTE]) {
    const { world, mount, tab, takeOver } = await waitingVisitor();
    await world.pass(waited);

    takeOver("Sam", staff("Hello"));
    await world.pass(20_000);

    assert.deepEqual([tab.chat.handoff.agentName, tab.transcript.at(-1), tab.chat.unread], ["Sam", "Hello", 0]);
    assert.equal(mount.requestsTo("read").length, 1);
  }
});

test("checks thin out, stop while the tab is hidden, and resume at once on return", async () => {
  const { world, tab, takeOver, checksIn } = await waitingVisitor();
  const early = await checksIn(10 * MINUTE);
  await world.pass(60 * MINUTE);
  const late = await checksIn(10 * MINUTE);
  assert.ok(late > 0 && late < early / 4, `${early}, then ${late}`);

  tab.setHidden(true);
  takeOver("Sam");
  assert.equal(await checksIn(30 * MINUTE), 0);
  tab.setHidden(false);
  await world.pass(100);

  assert.equal(tab.chat.handoff.agentName, "Sam");
});

test("a tenant without takeover is asked once, and never checked", async () => {
  const { mount, checksIn } = await waitingVisitor(false);

  assert.deepEqual([await checksIn(10 * MINUTE), mount.requestsTo("config").length], [0, 1]);
});

test("staff messages keep their author, and an offline team is said to be offline", async () => {
  const { tab, conversation, takeOver } = await waitingVisitor();
  conversation.handoff = { state: "waiting" };
  conversation.messages.push(
    notice("asked", { event: "handoff_requested", available: false }),
    notice("x", { event: "other" }),
  );
  await tab.visit();
  assert.deepEqual([tab.chat.handoff.offline, tab.chat.messages.at(-1).event], [true, "handoff_offline"]);

  takeOver("Sam", staff("one"));
  takeOver("Kim", staff("two"));
  await tab.visit();

  assert.deepEqual(
    tab.chat.messages.filter(({ role }) => role === "staff").map(({ author }) => author),
    ["Sam", "Kim"],
  );
});

test("messages that come with the panel closed are unread, on the next page too, until it is opened", async () => {
  const { world, mount, tab, conversation, takeOver } = await waitingVisitor();
  takeOver("Sam", staff("seen"));
  await world.pass(20_000);
  tab.chat.setOpen(false);
  conversation.messages.push(staff("one"), staff("two"));
  conversation.handoff = null;

  await tab.visit();
  assert.deepEqual([tab.chat.unread, JSON.parse(tab.session["ago:v1:chat"]).handoff], [2, true]);
  assert.equal(mount.requestsTo("read").length, 1);
  tab.chat.setOpen(true);
  await world.pass(100);

  assert.deepEqual([tab.chat.unread, mount.requestsTo("read").length, (await tab.visit()).chat.unread], [0, 2, 0]);
});

test("with notifications on, a takeover is found with the panel closed", async () => {
  const { world, tab, takeOver } = await waitingVisitor();
  tab.chat.setOpen(false);
  tab.options.notifications = true;
  await tab.visit();

  takeOver("Sam", staff("Hello"));
  await world.pass(20_000);

  assert.equal(tab.chat.unread, 1);
});

test("where AGO refuses the live stream, it is not asked again and messages still arrive", async () => {
  const { world, mount, tab, conversation, takeOver } = await waitingVisitor();
  takeOver("Sam");
  await world.pass(MINUTE);

  conversation.messages.push(staff("Hello"));
  await world.pass(20_000);

  assert.deepEqual([tab.transcript.at(-1), mount.requestsTo("live").length], ["Hello", 1]);
});
