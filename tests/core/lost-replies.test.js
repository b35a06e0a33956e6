/** A request whose reply never comes, because the network or the page goes first. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { question } from "./mount.js";
import { begin } from "./world.js";

const sentTexts = (mount) => mount.requestsTo("messages").map(({ body }) => body.content);
const statuses = (tab) => tab.calls.map(({ status }) => status);

/** Does something while its request, or else its reply, is lost. */
async function losing(world, what, action) {
  world[what] = (path) => !path.endsWith("session");
  await action();
  await world.pass(100);
  world[what] = () => false;
}

async function asked(type) {
  const { world, mount, tab } = await begin();
  mount.script = () => [question("q", type)];
  await tab.say("Go");
  return { world, mount, tab };
}

test("a decision that was lost as the page went is asked for again", async () => {
  const { world, mount, tab } = await asked();
  await losing(world, "fails", async () => {
    tab.chat.decide("q", true);
    await world.pass(1);
    tab.load();
  });

  await tab.visit();

  assert.deepEqual([statuses(tab), mount.decisions], [["waiting_input"], {}]);
});

test("a page that loads while AGO is still taking a decision waits for the outcome", async () => {
  const { world, mount, tab } = await asked();
  tab.chat.decide("q", false);
  await world.pass(1);
  mount["GET decisions/id"] = () => Response.json({ taken: null, under_way: true });
  await tab.visit();
  assert.equal(tab.chat.question, undefined);

  delete mount["GET decisions/id"];
  await world.pass(5000);

  assert.deepEqual(statuses(tab), ["rejected"]);
});

test("after a confirm whose reply was lost, either button, a reload or a wait shows it as confirmed", async () => {
  for (const next of [
    (tab) => tab.chat.decide("q", true),
    (tab) => assert.rejects(tab.chat.decide("q", false), { code: "already_decided" }),
    (tab) => tab.load().chat.start(),
    () => {},
  ]) {
    const { world, mount, tab } = await asked();
    await losing(world, "losesReply", () => void tab.chat.decide("q", true).catch(() => {}));
    assert.deepEqual(statuses(tab), ["waiting_input"]);

    await Promise.all([next(tab), world.pass(1000)]);

    const sent = [mount.requestsTo("confirm/").length, mount.requestsTo("reject/").length];
    assert.deepEqual([statuses(tab), sent], [["confirmed"], [1, 0]]);
  }
});

test("a form that is changed after its reply was lost is refused, and closes", async () => {
  const { world, mount, tab } = await asked("form");
  await losing(world, "losesReply", () => void tab.chat.submitForm("q", { n: 1 }).catch(() => {}));

  await Promise.all([assert.rejects(tab.chat.submitForm("q", { n: 2 }), { code: "already_sent" }), world.pass(100)]);

  assert.deepEqual([statuses(tab), mount.requestsTo("submit").length], [["done"], 1]);
});

test("sending again shows the answer if the message had arrived, and sends it if it had not", async () => {
  for (const earlier of [[], ["Yes"]]) {
    for (const what of ["fails", "losesReply"]) {
      const { world, mount, tab } = await begin();
      for (const text of earlier) await tab.say(text);
      await losing(world, what, () => tab.say("Yes"));
      assert.equal(tab.chat.draft, "Yes");

      await tab.say("Yes");

      const said = [...earlier, "Yes"];
      assert.deepEqual([sentTexts(mount), tab.chat.draft, tab.chat.error], [said, "", null]);
      assert.deepEqual(
        tab.transcript,
        said.flatMap((text) => [text, `You said: ${text}`]),
      );
    }
  }
});

test("what was written under a message that had arrived stays in the box, and a changed text is sent", async () => {
  for (const [again, sent, draft] of [
    ["No\nAnd this", ["No"], "And this"],
    ["Wrap it?\nNo", ["No", "Wrap it?\nNo"], ""],
    ["No way", ["No", "No way"], ""],
  ]) {
    const { world, mount, tab } = await begin();
    await losing(world, "losesReply", () => tab.say("No"));

    await tab.say(again);

    assert.deepEqual([sentTexts(mount), tab.chat.draft], [sent, draft]);
  }
});

test("a reload takes a message that had arrived out of the box, and the same words can be said again", async () => {
  const { world, mount, tab } = await begin();
  await tab.say("Hello");
  await losing(world, "losesReply", () => tab.say("Yes"));

  await tab.visit();
  assert.deepEqual([tab.chat.draft, tab.transcript[2]], ["", "Yes"]);
  await tab.say("Yes");

  assert.deepEqual(sentTexts(mount), ["Hello", "Yes", "Yes"]);
});

test("a lost message comes back after a reload, though the one before it had the same words", async () => {
  const { world, tab } = await begin();
  await tab.say("Yes");
  await losing(world, "fails", async () => {
    tab.chat.setDraft("Yes");
    tab.chat.send("Yes");
    await world.pass(1);
    tab.load();
  });

  await tab.visit();

  assert.deepEqual([tab.chat.draft, tab.chat.error.code], ["Yes", "unconfirmed"]);
});

test("a decision that is refused as under way is settled when the network is back", async () => {
  const { world, mount, tab } = await asked();
  await losing(world, "losesReply", () => void tab.chat.decide("q", true).catch(() => {}));
  mount.handle = () => Response.json({ error: { code: "maybe_sent" } }, { status: 409 });
  await Promise.all([assert.rejects(tab.chat.decide("q", true), { code: "maybe_sent" }), world.pass(60_000)]);
  delete mount.handle;

  tab.fire("online");
  await world.pass(100);

  assert.deepEqual(statuses(tab), ["confirmed"]);
});

test("a first message is not mistaken for an earlier conversation that began with the same words", async () => {
  const { world, mount, tab } = await begin();
  await tab.say("Track my order");
  tab.chat.newChat();
  await losing(world, "fails", () => tab.say("Track my order"));

  await tab.say("Track my order");

  assert.deepEqual([sentTexts(mount).length, tab.chat.conversationId], [2, "c2"]);
});

test("a message comes back if its conversation is left while the server is asked about it", async () => {
  const { world, mount, tab } = await begin();
  await tab.say("Hello");
  await losing(world, "fails", () => tab.say("Cancel it"));

  tab.chat.send("Cancel it");
  await world.pass(5);
  tab.chat.newChat();
  await world.finish();

  assert.deepEqual([sentTexts(mount), tab.chat.draft, tab.chat.error.code], [["Hello"], "Cancel it", "not_sent"]);
});

test("a suggested reply that had arrived is not sent again, and leaves the draft alone", async () => {
  const { world, mount, tab } = await begin();
  tab.chat.setDraft("Later");
  await losing(world, "losesReply", () => void tab.chat.send("Yes"));

  tab.chat.send("Yes");
  await world.finish();

  assert.deepEqual([sentTexts(mount), tab.transcript, tab.chat.draft], [["Yes"], ["Yes", "You said: Yes"], "Later"]);
});

test("a message whose reply was lost is shown with its answer, with nothing pressed", async () => {
  const { world, mount, tab } = await begin();
  world.losesReply = (path) => path.endsWith("messages");

  await tab.say("Hello");

  assert.deepEqual([tab.transcript, tab.chat.draft, tab.chat.error], [["Hello", "You said: Hello"], "", null]);
  assert.deepEqual([sentTexts(mount), tab.session["ago:v1:outbox"]], [["Hello"], undefined]);
});

test("a message that the server has no record of may have been sent, and goes again under the same key", async () => {
  const { world, mount, tab } = await begin();
  world.fails = (path) => path.endsWith("messages");
  await tab.say("Hello");
  await world.pass(60_000);
  assert.deepEqual([tab.chat.draft, tab.chat.error.code, sentTexts(mount)], ["Hello", "unconfirmed", []]);
  const key = mount.requests.at(-1).path.split("/")[2];
  world.fails = () => false;

  await (await tab.visit()).say(tab.chat.draft);

  assert.deepEqual(
    mount.requestsTo("messages").map(({ url }) => url.searchParams.get("once")),
    [key],
  );
});

test("a message that arrives just before its repeat is shown once", async () => {
  const { world, mount, tab } = await begin();
  await losing(world, "losesReply", () => tab.say("Hello"));
  const handle = mount.handle.bind(mount);
  mount.handle = (url, init) => {
    if (init.method === "POST") delete mount.handle;
    return url.href.includes("/once/") ? Response.json({ state: "unknown", ids: {} }) : handle(url, init);
  };

  await tab.say("Hello");
  await world.pass(1000);

  assert.deepEqual([sentTexts(mount), tab.transcript, tab.chat.draft], [["Hello"], ["Hello", "You said: Hello"], ""]);
});

for (const [state, code] of [
  ["in_doubt", "unconfirmed"],
  ["refused", "upstream_error"],
]) {
  test(`a message that fails at AGO and is ${state} comes back with the notice ${code}, and can be sent again`, async () => {
    const { mount, tab } = await begin();
    mount["POST messages"] = ({ user, url }) => {
      mount.keys[user + url.searchParams.get("once")] = state;
      return Response.json({ error: { code: "upstream_error" } }, { status: 502 });
    };
    await tab.say("Hello");
    assert.deepEqual([tab.chat.draft, tab.chat.error.code], ["Hello", code]);
    delete mount["POST messages"];

    await tab.say("Hello");

    assert.deepEqual(tab.transcript, ["Hello", "You said: Hello"]);
  });

  test(`a message that is under way after a reload, and then ${state}, comes back to the box`, async () => {
    const { world, mount, tab } = await begin();
    mount["POST messages"] = () => new Promise(() => {});
    tab.chat.send("Hello");
    mount.outcome = () => ({ state: "under_way", ids: {} });
    await tab.visit();
    assert.deepEqual([tab.transcript, tab.chat.busy], [["Hello", ""], true]);

    mount.outcome = () => ({ state, ids: {} });
    await world.pass(3000);

    const notice = state === "refused" ? "not_sent" : "unconfirmed";
    assert.deepEqual([tab.transcript, tab.chat.draft, tab.chat.error.code], [[], "Hello", notice]);
  });
}

test("a site whose authorize refuses the question about a key still gives the text back", async () => {
  const { world, mount, tab } = await begin();
  const handle = mount.handle.bind(mount);
  mount.handle = (url, init) => (url.href.includes("/once/") ? Response.json({}, { status: 403 }) : handle(url, init));
  tab.chat.send("Hello");
  await world.pass(1);

  await tab.visit();

  assert.deepEqual([tab.chat.phase, tab.chat.draft, tab.chat.error.code], ["ready", "Hello", "unconfirmed"]);
});
