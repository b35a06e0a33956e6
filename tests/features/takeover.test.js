import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../core/world.js";

const MINUTE = 60_000;

/** A visitor who has asked once, on a tenant with live handoff. The date follows the world's clock. */
async function visitorWhoAsked(t) {
  const { world, mount, tab } = await begin();
  const start = Date.now();
  t.mock.method(Date, "now", () => start + world.now);
  mount.config = { live_handoff: { enabled: true } };
  tab.chat.setOpen(true);
  await tab.say("Help");
  await world.pass(20_000);
  const [conversation] = mount.conversations;
  for (const message of conversation.messages) message.created_at = new Date(start).toISOString();
  const staffSays = (id) => {
    conversation.handoff = { state: "human", agent_name: "Sam" };
    conversation.messages.push({ id, role: "staff", content: id });
  };
  const checksIn = async (milliseconds) => {
    const before = mount.requestsTo("c1").length;
    await world.pass(milliseconds);
    return mount.requestsTo("c1").length - before;
  };
  return { world, mount, tab, staffSays, checksIn };
}

/** Gives the mount a live stream that says `ready` and stays open. Returns the open ones. */
function serveLiveStreams(mount) {
  const open = new Set();
  mount["GET conversations/id/live"] = ({ signal }) => {
    const start = (stream) => {
      open.add(stream);
      stream.enqueue(new TextEncoder().encode('data: {"type":"ready"}\n\n'));
      signal.addEventListener("abort", () => open.delete(stream) && stream.error());
    };
    return new Response(new ReadableStream({ start }));
  };
  return open;
}

test("a takeover soon after the last message is counted with the panel closed, on this page and the next", async (t) => {
  for (const changesPage of [false, true]) {
    const { world, tab, staffSays } = await visitorWhoAsked(t);
    tab.chat.setOpen(false);
    if (changesPage) await tab.visit();
    await world.pass(5 * MINUTE);

    staffSays("Hello");
    await world.pass(20_000);

    assert.equal(tab.chat.unread, 1);
    t.mock.restoreAll();
  }
});

test("half an hour after the last message, a closed panel no longer looks", async (t) => {
  const { world, tab, checksIn } = await visitorWhoAsked(t);
  tab.chat.setOpen(false);
  await world.pass(31 * MINUTE);

  assert.equal(await checksIn(30 * MINUTE), 0);
  assert.ok(JSON.parse(world.local["ago:v1:watch"]) < Date.now());
});

test("with notifications on, a page load does not make an old chat new", async (t) => {
  const { world, tab, checksIn } = await visitorWhoAsked(t);
  tab.chat.setOpen(false);
  await world.pass(24 * 60 * MINUTE);
  tab.options.notifications = true;
  await tab.visit();

  assert.equal(await checksIn(10 * MINUTE), 2);
  tab.chat.setOpen(true);
  assert.ok((await checksIn(MINUTE)) >= 4);
});

test("messages still arrive while the live stream keeps failing, or says nothing", async (t) => {
  for (const reply of [() => new Response("", { status: 502 }), () => new Response(new ReadableStream())]) {
    const { world, mount, tab, staffSays } = await visitorWhoAsked(t);
    mount["GET conversations/id/live"] = reply;
    staffSays("One");
    await world.pass(MINUTE);

    staffSays("Two");
    await world.pass(20_000);

    assert.equal(tab.transcript.at(-1), "Two");
    t.mock.restoreAll();
  }
});

test("a working live stream takes the place of the checks", async (t) => {
  const { world, mount, staffSays, checksIn } = await visitorWhoAsked(t);
  serveLiveStreams(mount);
  staffSays("One");
  await world.pass(20_000);

  assert.equal(await checksIn(10 * MINUTE), 0);
});

test("hidden tabs keep one live stream between them, and each catches up when it is shown", async (t) => {
  const { world, mount, tab, staffSays } = await visitorWhoAsked(t);
  const streams = serveLiveStreams(mount);
  const channels = new Set();
  class Channel {
    constructor() {
      channels.add(this);
    }
    postMessage = () => channels.forEach((other) => other !== this && world.after(0, () => other.onmessage()));
    close = () => channels.delete(this);
  }
  const inBackground = (_, { window }) => {
    window.document.hidden = true;
    window.BroadcastChannel = Channel;
  };
  staffSays("One");
  tab.script = inBackground;
  await tab.visit();
  for (let count = 0; count < 6; count++) await world.tab(inBackground).visit();
  assert.equal(streams.size, 1);

  staffSays("Two");
  tab.setHidden(false);
  await world.pass(1000);

  assert.deepEqual([tab.transcript.at(-1), streams.size], ["Two", 1]);
});
