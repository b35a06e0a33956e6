import assert from "node:assert/strict";
import { test } from "node:test";

import { question } from "./mount.js";
import { begin, World } from "./world.js";

const sentTexts = (mount) => mount.requestsTo("messages").map(({ body }) => body.content);

test("making a chat sends no request and stores nothing", async () => {
  const world = new World();
  const tab = world.tab().load();
  await world.pass(60_000);

  assert.deepEqual([world.mount.requests, world.local, tab.session], [[], {}, {}]);
});

test("Try again asks the question that it stands under, not one that was refused since", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [{ status: "ERROR" }];
  await tab.say("A");
  world.fails = () => true;
  await tab.say("B");
  world.fails = () => false;
  tab.chat.setDraft("");

  tab.chat.retry(tab.chat.messages[1].key);
  await world.finish();
  await tab.say("C");
  await tab.visit();
  tab.chat.retry(tab.chat.messages[1].key);
  await world.finish();

  assert.deepEqual(sentTexts(mount), ["A", "A", "C", "A"]);
});

test("a message that is on its way when a new chat starts is delivered, or comes back with a reason", async () => {
  for (const arrives of [true, false]) {
    const { world, mount, tab } = await begin();
    world.fails = () => !arrives;
    tab.chat.setDraft("Slow");
    tab.chat.send("Slow");
    tab.chat.newChat();
    await world.finish();

    const seen = [sentTexts(mount), tab.chat.draft, tab.chat.error?.code, tab.transcript];
    assert.deepEqual(seen, arrives ? [["Slow"], "", undefined, []] : [[], "Slow", "network_error", []]);
  }
});

test("a message that is sent again after signing in leaves the box empty", async () => {
  const { mount, tab } = await begin();
  mount.user = null;
  await tab.say("Hello");
  assert.deepEqual([tab.chat.draft, tab.chat.error.code], ["Hello", "sign_in_required"]);

  mount.user = "alice";
  await tab.say("Hello");

  assert.deepEqual([sentTexts(mount), tab.chat.draft, (await tab.visit()).chat.draft], [["Hello"], "", ""]);
});

test("typing while the session loads keeps the saved draft too", async () => {
  const { world, tab } = await begin();
  tab.chat.setDraft("Saved");

  tab.load().chat.start();
  tab.chat.setDraft("Typed");
  await world.pass(100);

  assert.equal(tab.chat.draft, "Saved\nTyped");
});

test("a form's values and attached files wait through an ended session, for their owner alone", async () => {
  const { world, mount, tab } = await begin();
  const file = new File(["x"], "x.txt");
  const become = async (user) => {
    mount.user = user;
    tab.fire("focus");
    await world.pass(200);
    return [tab.chat.recall("f"), tab.chat.files];
  };
  tab.chat.remember("f", { count: 0, agreed: false });
  tab.chat.setFiles([file]);

  assert.deepEqual((await become(null))[1], []);
  assert.deepEqual(await become("alice"), [{ count: 0, agreed: false }, [file]]);
  assert.deepEqual(await become("bob"), [undefined, []]);
  assert.equal(tab.session["ago:v1:notes"], undefined);
});

test("a conversation that failed to open is the one that Try again and the next message go to", async () => {
  for (const next of [(tab) => tab.chat.start(), (tab) => tab.chat.send("More")]) {
    const { world, tab } = await begin();
    await tab.say("Y");
    tab.chat.newChat();
    await tab.say("X");
    world.fails = () => true;
    tab.chat.openConversation("c1");
    await world.pass(100);
    assert.deepEqual([tab.chat.phase, tab.chat.error.code], ["unavailable", "network_error"]);
    world.fails = () => false;

    next(tab);
    await world.finish();

    assert.deepEqual(
      [tab.chat.conversationId, tab.transcript[0], world.mount.conversations[1].messages.length],
      ["c1", "Y", 2],
    );
  }
});

test("the offline notice goes when the network is back, and the message stays in the box", async () => {
  const { world, mount, tab } = await begin();
  tab.window.navigator.onLine = false;
  world.fails = () => true;
  await tab.say("Hello");
  assert.equal(tab.chat.error.code, "network_error");

  world.fails = () => false;
  tab.window.navigator.onLine = true;
  tab.fire("online");
  await world.pass(100);

  assert.deepEqual([tab.chat.error, tab.chat.draft, sentTexts(mount)], [null, "Hello", []]);
});

test("an answer of blanks or status lines is an empty reply, before and after a page load", async () => {
  for (const step of [" \n", { tool_call_data: true, type: "status_message", id: "s", status: "done" }]) {
    const { mount, tab } = await begin();
    mount.script = () => [step];
    await tab.say("Hello");

    assert.equal(tab.chat.messages[1].error.code, "empty_reply");
    assert.equal((await tab.visit()).chat.messages[1].error.code, "empty_reply");
  }
});

test("an answer that only ran a server function is done, so Try again cannot repeat the action", async () => {
  const { mount, tab } = await begin();
  mount.script = () => [{ tool_call_data: true, type: "status_message", id: "host-1", status: "done" }];
  await tab.say("Refund my order");

  assert.equal(tab.chat.messages[1].status, "DONE");
  assert.equal((await tab.visit()).chat.messages[1].status, "DONE");
});

test("a page that draws its own chat gets a running answer's text once after a reload", async () => {
  for (const replayable of [true, false]) {
    let drawn;
    const { world, mount, tab } = await begin((ago) => {
      ago.on("conversation:changed", ({ messages }) => (drawn = messages.map(({ content }) => content).join("|")));
      ago.on("message:chunk", ({ content }) => (drawn += content));
    });
    mount.script = () => ["One ", "two ", "three"];
    tab.chat.send("Count");
    await world.write(3);
    mount.answers[0].replayable = replayable;

    await tab.visit();
    await world.finish();
    await world.pass(5000);

    assert.equal(drawn, "Count|One two three");
  }
});

test("requests carry the widget's language", async () => {
  const { mount, tab } = await begin((_, { options }) => (options.language = "fr-CA"));
  await tab.say("Salut");

  assert.deepEqual([...new Set(mount.requests.map(({ headers }) => headers.get("accept-language")))], ["fr-CA"]);
});

test("a starter's agent keeps its conversation, and one that the page names has one message", async () => {
  const { world, mount, tab } = await begin();
  tab.chat.send("Quote", [], { agentId: "sales" });
  await world.write();
  await tab.visit();
  await world.finish();
  await tab.say("For ten");
  tab.chat.newChat();
  tab.ago.sendMessage("Once", { agentId: "sales" });
  await world.finish();
  await tab.say("Again");

  const agents = mount.requestsTo("messages").map(({ body }) => body.agent_id);
  assert.deepEqual(agents, ["sales", "sales", "sales", undefined]);
});

test("a conversation goes on with the page's agent once its starter's is no longer allowed", async () => {
  const { world, mount, tab } = await begin();
  tab.chat.send("Quote", [], { agentId: "sales" });
  await world.finish();
  mount["POST messages"] = () => Response.json({ error: { code: "agent_not_allowed" } }, { status: 403 });
  await tab.say("For ten");
  delete mount["POST messages"];

  await tab.say(tab.chat.draft);

  assert.deepEqual([mount.requestsTo("messages")[2].body.agent_id, tab.transcript[2]], [undefined, "For ten"]);
});

test("requests about a message or a call name its conversation, even once that has been left", async () => {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("q")];
  await tab.say("One");
  await Promise.all([tab.chat.decide("q", true), tab.chat.feedback("m1", "positive"), world.pass(100)]);
  tab.chat.send("Two");
  await world.pass(100);
  tab.chat.stop();
  tab.chat.newChat();
  await world.finish();
  await Promise.all([tab.ago.submitConversationFeedback("c1", "negative", { lastMessageId: "m2" }), world.pass(100)]);

  const named = mount.requests.filter(({ url }) => url.searchParams.get("in_conversation") === "c1");
  assert.deepEqual(
    named.map(({ path }) => path),
    ["tool-calls/q/confirm/", "messages/m1/feedback", "messages/m2/stop", "messages/m2/feedback"],
  );
});

test("keys that mean nothing here do not make each token a write to storage", async () => {
  const writes = [];
  for (const tokens of [5, 200]) {
    const { mount, tab } = await begin();
    const { sessionStorage } = tab.window;
    const { setItem } = sessionStorage;
    let count = 0;
    sessionStorage.setItem = (...given) => (count++, setItem(...given));
    mount.script = () => Array.from({ length: tokens }, (_, seq) => ({ content: "a", seq, handoff: null }));
    await tab.say("Hello");
    assert.equal(tab.transcript[1].length, tokens);
    writes.push(count);
  }

  assert.equal(writes[1], writes[0]);
});
