/** A guest's chat goes to the person who signs in next, and to nobody after. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { textOf } from "../../static/src/core/model/messages.js";
import { World } from "./world.js";

import "../../static/src/core/session/guest-outbox.js";

const SAID = ["I am Ann", "You said: I am Ann"];
const shown = ({ chat }) => [[...chat.earlier, ...chat.messages].map(textOf), chat.draft];

/** As on the real mount, each guest id is a guest of its own, and only it can read that guest's conversations. */
function siteWithGuests() {
  const world = new World();
  const { mount } = world;
  const guestOf = (headers) => `guest ${headers.get("x-user-anon-id")}`;
  const handle = mount.handle.bind(mount);
  mount.handle = (url, init) => {
    mount.user = world.customer ?? guestOf(init.headers);
    mount.session = { carry_guest_chat: true, signed_in: Boolean(world.customer) };
    const [, key] = url.pathname.split("/once/guest_message/");
    return key ? Response.json(mount.outcome(guestOf(init.headers), key)) : handle(url, init);
  };
  mount["GET guest-conversations/id"] = ({ headers }, id) =>
    mount["GET conversations/id"]({ user: guestOf(headers) }, id);
  return world;
}

async function guestWhoWrote() {
  const world = siteWithGuests();
  const tab = await world.tab().visit();
  await tab.say(SAID[0]);
  tab.chat.setDraft("1 High Street");
  return { world, mount: world.mount, tab };
}

/** Loads a page, and leaves its chat closed. */
async function passThrough(tab, customer) {
  tab.world.customer = customer;
  tab.load();
  await tab.world.pass(1000);
}

/** Goes to a page without the widget. */
function leave(tab) {
  tab.fire("pagehide");
  tab.window = new EventTarget();
}

test("the customer who signs in next gets the chat without opening it, and nobody after them does", async () => {
  for (const next of ["bob", undefined]) {
    const { world, tab } = await guestWhoWrote();
    await passThrough(tab, "ann");
    await passThrough(tab, undefined);

    world.customer = next;
    assert.deepEqual(shown(await tab.visit()), [[], ""]);
    const listing = tab.chat.listConversations();
    await world.pass(100);
    assert.deepEqual((await listing).data, []);
    await tab.say("Hello");
    assert.equal(world.mount.requestsTo("messages").at(-1).body.guest_conversation_id, undefined);
  }
});

test("a tab that slept through the sign-in gives its chat and draft only to that customer", async () => {
  for (const [next, expected] of [
    ["ann", [SAID, "1 High Street"]],
    ["bob", [[], ""]],
    [undefined, [[], ""]],
  ]) {
    const { world, tab } = await guestWhoWrote();
    leave(tab);
    const other = world.tab();
    await passThrough(other, "ann");
    assert.deepEqual(shown(other), [SAID, ""]);

    world.customer = next;
    assert.deepEqual(shown(await tab.visit()), expected);
  }
});

test("an open tab follows a sign-in in another, and so does a page with another agent", async () => {
  const { world, tab } = await guestWhoWrote();
  const other = world.tab();
  await passThrough(other, "ann");
  other.options.agent = "sales";

  assert.deepEqual(shown(await other.visit()), [SAID, ""]);
  assert.deepEqual([tab.chat.session.viewer, shown(tab)], ["ann", [SAID, "1 High Street"]]);
});

test("a page that comes back from the back-forward cache shows nothing to the next customer", async () => {
  const { world, tab } = await guestWhoWrote();
  tab.fire("pagehide");
  await passThrough(world.tab(), "ann");

  world.customer = "bob";
  tab.fire("pageshow", { persisted: true });
  await world.pass(1000);

  assert.deepEqual([tab.chat.session.viewer, shown(tab)], ["bob", [[], ""]]);
});

test("a draft alone is a guest's chat too, as is text that was typed before anyone was named", async () => {
  for (const isNamed of [true, false]) {
    const world = siteWithGuests();
    const tab = isNamed ? await world.tab().visit() : world.tab().load();
    tab.chat.setDraft("1 High Street");
    await passThrough(tab, "ann");
    assert.equal(tab.chat.draft, "1 High Street");

    world.customer = "bob";
    assert.deepEqual(shown(await tab.visit()), [[], ""]);
  }
});

test("a closed page asks who is here while a guest's chat exists, and only then", async () => {
  const world = siteWithGuests();
  const tab = await world.tab().visit();
  const askedOnLoad = async (customer) => {
    const before = world.mount.requests.length;
    await passThrough(tab, customer);
    return world.mount.requests.slice(before).map(({ path }) => path);
  };
  assert.deepEqual(await askedOnLoad(undefined), []);

  await (await tab.visit()).say("Hello");
  tab.chat.newChat();
  assert.deepEqual(await askedOnLoad(undefined), ["session"]);

  assert.deepEqual([await askedOnLoad("ann"), await askedOnLoad("ann"), await askedOnLoad()], [["session"], [], []]);
});

test("the old guest id is kept for that customer alone, and never asks who is here", async () => {
  const { world, mount, tab } = await guestWhoWrote();
  const old = JSON.parse(world.local["ago:v1:guest"]);
  await passThrough(tab, "ann");
  mount.requests.length = 0;
  world.customer = "bob";
  await (await tab.visit()).say("Hello");

  world.customer = "ann";
  await (await tab.visit()).say("done");

  const withOldId = mount.requests.filter(({ headers }) => headers.get("x-user-anon-id") === old);
  assert.deepEqual(
    withOldId.map(({ headers, path, body }) => [headers.get("x-ago-viewer"), path, body?.guest_conversation_id]),
    [
      ["ann", "guest-conversations/c1", undefined],
      ["ann", "messages", "c1"],
    ],
  );
});

test("an answer that was still streaming at the sign-in becomes whole", async () => {
  const world = siteWithGuests();
  world.mount.script = () => ["Half", " and half"];
  const tab = await world.tab().visit();
  tab.chat.send("Hello");
  await world.write(2);
  await passThrough(tab, "ann");
  assert.deepEqual(shown(tab), [["Hello", "Half"], ""]);

  await world.finish();
  await world.pass(5000);

  assert.deepEqual(shown(tab), [["Hello", "Half and half"], ""]);
});

test("a first message that had no answer yet follows the guest, or is back in the box if it never arrived", async () => {
  for (const arrives of [true, false]) {
    const world = siteWithGuests();
    const tab = await world.tab().visit();
    world.fails = (path) => !arrives && path.endsWith("messages");
    tab.chat.send(SAID[0]);
    await world.pass(5);
    leave(tab);
    await world.pass(100);

    await passThrough(tab, "ann");
    await world.finish();
    await world.pass(5000);

    const expected = arrives ? [SAID, ""] : [[], SAID[0]];
    assert.deepEqual([shown(tab), tab.chat.error?.code], [expected, arrives ? undefined : "unconfirmed"]);
    assert.deepEqual(shown(await tab.visit()), expected);
  }
});

test("the conversation that follows keeps the guest's title and messages, also when picked from the history", async () => {
  const { world, mount, tab } = await guestWhoWrote();
  mount.conversations[0].title = "Where is my order?";
  await passThrough(tab, "ann");
  mount.script = () => ["Here it is", { title: "done" }];
  await tab.say("done");
  mount.conversations[1].title = "done";
  const whole = ["Where is my order?", [[...SAID, "done", "Here it is"], ""]];

  assert.deepEqual([tab.chat.title, shown(tab)], whole);
  assert.deepEqual([(await tab.visit()).chat.title, shown(tab)], whole);

  tab.chat.newChat();
  assert.deepEqual([(await tab.visit()).chat.title, shown(tab)], ["", [[], ""]]);
  const listing = tab.chat.listConversations();
  tab.chat.openConversation("c2");
  await world.pass(1000);
  assert.deepEqual([tab.chat.title, shown(tab)], whole);
  assert.equal((await listing).data[0].title, whole[0]);
});

test("New chat before the first message puts the guest's chat away for good", async () => {
  const { world, tab } = await guestWhoWrote();
  await passThrough(tab, "ann");
  tab.chat.newChat();

  assert.deepEqual([(await tab.visit()).chat.earlier, (await world.tab().visit()).chat.earlier], [[], []]);
});

test("a guest's chat that the first release stored is carried over", async () => {
  const { world, tab } = await guestWhoWrote();
  const { viewer } = tab.chat.session;
  leave(tab);
  delete world.local["ago:v1:guest-chat"];
  tab.session["ago:v1:chat"] = JSON.stringify({ viewer, conversationId: "c1", guest: true, draft: "Draft" });

  world.customer = "ann";

  assert.deepEqual(shown(await tab.visit()), [SAID, "Draft"]);
});
