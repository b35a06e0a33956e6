import assert from "node:assert/strict";
import { test } from "node:test";

import { textOf } from "../../static/src/core/model/messages.js";
import { call } from "./mount.js";
import { begin, define, World } from "./world.js";

test("what the first release stored opens whole", async () => {
  const { world, mount, tab } = await begin((ago) => define(ago, "count", () => 1));
  mount.script = () => ["Half", call("f", "count"), " and half"];
  tab.chat.send("Hello");
  await world.write(2);
  tab.load();
  const guest = "0123456789abcdef".repeat(2);
  const forms = '["c1/quote"]';
  for (const area of [world.local, tab.session]) for (const key in area) delete area[key];
  const fresh = world.tab((ago) => define(ago, "count", () => 1));
  world.tabs.shift().window = null;
  Object.assign(world.local, {
    "ago:v1:guest": `"${guest}"`,
    "ago:v1:chat": '{"viewer":"alice","agent":"sales","conversationId":"c1"}',
    "ago:v1:forms": forms,
  });
  Object.assign(fresh.session, {
    "ago:v1:chat":
      '{"viewer":"alice","agent":"sales","conversationId":"c1","turn":"m1","draft":"Draft","open":true,"left":true}',
    "ago:v1:unsent": '{"viewer":"alice","draft":"Refused"}',
  });
  fresh.options.agent = "sales";

  fresh.load();
  await world.finish();

  assert.deepEqual(
    [fresh.transcript, fresh.chat.draft, fresh.chat.open],
    [["Hello", "Half and half"], "Draft\nRefused", true],
  );
  assert.deepEqual([mount.requests.at(-1).headers.get("x-user-anon-id"), world.local["ago:v1:forms"]], [guest, forms]);
});

test("messages that the first release had on their way come back to the box, and its answer is followed", async () => {
  const { world, mount, tab } = await begin();
  tab.chat.send("Hello");
  await world.write();
  const next = world.tab();
  const note = '"conversationId":"c7","at":1,"timesBefore":0,"knownIds":[],"fileNames":[]';
  next.session["ago:v1:chat"] = '{"viewer":"alice","turn":true,"sent":"Hello","draft":"Returned","left":true}';
  next.session["ago:v1:sending"] = `[["alice","Elsewhere",{${note}}],["alice","Returned",{${note},"isInBox":true}]]`;

  await next.visit();
  await world.finish();

  assert.deepEqual([next.transcript, next.chat.error.code], [["Hello", "You said: Hello"], "unconfirmed"]);
  assert.deepEqual((await next.visit()).chat.draft.split("\n").sort(), ["Elsewhere", "Hello", "Returned"]);
  assert.deepEqual([mount.requestsTo("messages").length, next.session["ago:v1:sending"]], [1, undefined]);
});

test("no two reads have the same address, so no cache can answer one", async () => {
  const { mount, tab } = await begin();
  await tab.say("Hello");
  await tab.visit();
  await tab.visit();

  const addresses = mount.requests.filter(({ method }) => method === "GET").map(({ url }) => url.href);
  assert.equal(addresses.length, 5);
  assert.equal(new Set(addresses).size, 5);
});

test("a reset after signing out empties the chat in every tab", async () => {
  const { world, mount, tab } = await begin();
  await tab.say("Private");
  const other = await world.tab().visit();
  assert.equal(other.transcript.length, 2);

  mount.user = "guest";
  tab.ago.reset();
  await world.pass(200);

  assert.deepEqual([tab.transcript, other.transcript], [[], []]);
});

test("each tenant keeps its own conversation and draft", async () => {
  const world = new World();
  const tab = world.tab();
  const visit = (tenant, on = tab) => {
    Object.assign(world.mount, { user: `alice at ${tenant}`, session: { tenant } });
    return on.visit();
  };
  for (const tenant of ["a", "b"]) {
    await visit(tenant);
    assert.deepEqual([tab.transcript, tab.chat.draft], [[], ""]);
    await tab.say(`For ${tenant}`);
    tab.chat.setDraft(`Draft ${tenant}`);
  }

  assert.deepEqual([(await visit("a")).transcript[0], tab.chat.draft], ["For a", "Draft a"]);
  assert.equal((await visit("b", world.tab())).transcript[0], "For b");
});

async function signInAfterChatting(session) {
  const world = new World();
  const { mount } = world;
  Object.assign(mount, { user: "guest", session });
  const tab = await world.tab((ago) => define(ago, "count", () => 1)).visit();
  await tab.say("Cancel my order");
  mount.user = "alice";
  await tab.visit();
  return { world, mount, tab };
}

test("a guest's chat stays on show after signing in, and is named until a new chat", async () => {
  const { world, mount, tab } = await signInAfterChatting({ carry_guest_chat: true });
  const said = ["Cancel my order", "You said: Cancel my order"];
  assert.deepEqual([tab.chat.earlier.map(textOf), tab.transcript], [said, []]);
  mount.script = (text) => (text === "done" ? [call("f", "count"), "Cancelled"] : ["Hi"]);

  await tab.say("done");
  await tab.visit();

  const named = (request) => [request.body.conversation_id, request.body.guest_conversation_id];
  assert.deepEqual([tab.chat.earlier.map(textOf), tab.transcript], [said, ["done", "Cancelled"]]);
  assert.deepEqual([mount.requestsTo("messages")[1], mount.requestsTo("continue")[0]].map(named), [
    [undefined, "c1"],
    [undefined, "c1"],
  ]);
  assert.deepEqual((await world.tab().visit()).chat.earlier.map(textOf), said);

  tab.chat.newChat();
  await tab.say("Other");
  assert.deepEqual([tab.chat.earlier, named(mount.requestsTo("messages")[2])], [[], [undefined, undefined]]);
});

test("signing out shows nothing of the user's, and the next user gets nothing of the guest's", async () => {
  const { mount, tab } = await signInAfterChatting({ carry_guest_chat: true });
  await tab.say("Private");

  for (const user of ["guest", "bob"]) {
    mount.user = user;
    await tab.visit();
    assert.deepEqual([tab.chat.earlier, tab.transcript], [[], []]);
  }
});

test("a guest's chat is not carried unless the site asks", async () => {
  const { tab } = await signInAfterChatting({});

  assert.deepEqual([tab.chat.earlier, tab.transcript], [[], []]);
});

test("a tab that only hears of another's doings leaves the browser's record alone", async () => {
  const world = new World();
  world.mount.session = { tenant: "a" };
  const [idle, used] = [await world.tab().visit(), await world.tab().visit()];
  await idle.say("Old");
  await used.say("New");

  used.chat.feedback("m2", "positive");
  await world.pass(100);

  assert.deepEqual(idle.chat.ratings, { m2: "positive" });
  assert.equal((await world.tab().visit()).transcript[0], "New");
});
