/** The visitor leaves the page at every moment from Send onward, on a slow network and with a slow agent. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { call, question } from "./mount.js";
import { begin, define } from "./world.js";

/** Each way, so a reply takes 300 ms. */
const LATENCY_MS = 150;
const FIRST_BYTE_MS = 1500;
const STEP_MS = 150;
/** Nothing happens between two of these, until the answer has ended. */
const MOMENTS = Array.from({ length: 20 }, (_, index) => index * STEP_MS + 1);

/** The agent begins late, and then takes a step at a time. It waits at a server function's question. */
function actSlowly(world) {
  const { mount } = world;
  mount.onAnswer = (answer) => {
    const step = () => {
      const asked = answer.frames.at(-1)?.id;
      if (answer.writing && (!asked?.startsWith("host-") || mount.decisions[asked])) answer.step();
      if (/^(IN|WAIT)/.test(answer.message.status)) world.after(STEP_MS, step);
    };
    world.after(FIRST_BYTE_MS, step);
  };
}

/**
 * Sends "Go" and leaves, at each moment and in each way, and checks what every flow must end with.
 * `afterSend` and `check` are the flow's own.
 */
function sweep(name, steps, check, afterSend = () => {}) {
  for (const [way, { isFirst, failsFirst, lateHeaders }] of Object.entries({
    "a first message": { isFirst: true, lateHeaders: true },
    "a first message, whose request fails as the page goes": { isFirst: true, lateHeaders: true, failsFirst: true },
    "the same words as before, whose request fails as the page goes": { lateHeaders: true, failsFirst: true },
    "the same words as before, with headers long before the first frame": {},
  })) {
    test(`${name}: ${way}`, async () => {
      for (const moment of MOMENTS) {
        const runs = [];
        const { world, mount, tab } = await begin((ago) => define(ago, "act", () => runs.push(moment)));
        if (!isFirst) await tab.say("Go");
        const before = tab.transcript;
        Object.assign(mount, { lateHeaders, script: () => steps });
        world.latency = LATENCY_MS;
        actSlowly(world);

        tab.chat.setDraft("Go");
        tab.chat.send("Go");
        await world.pass(0);
        afterSend(tab);
        await world.pass(moment);
        if (failsFirst) await tab.failRequests();
        // The next page's panel is closed, so it starts only if it knows of something to finish.
        tab.load();
        await world.pass(1300);
        assert.ok(tab.transcript.length <= before.length + 2, `shown twice, leaving at ${moment} ms`);
        await world.pass(6000);
        const hadFinished = mount.answers.at(-1).message.status;
        tab.chat.start();
        await world.pass(1000);

        try {
          await check({ world, mount, tab, runs, statusWhileClosed: hadFinished });
          assert.deepEqual([tab.transcript.slice(0, -1), tab.chat.draft], [[...before, "Go"], ""]);
          assert.deepEqual([tab.chat.error, tab.chat.busy, tab.session["ago:v1:outbox"]], [null, false, undefined]);
          assert.equal(mount.requestsTo("messages").length, isFirst ? 1 : 2);
        } catch (cause) {
          throw new Error(`Leaving at ${moment} ms: ${cause.message}`, { cause });
        }
      }
    });
  }
}

sweep("an answer arrives whole", ["One ", "two ", "three"], ({ tab }) => {
  assert.deepEqual([tab.transcript.at(-1), tab.chat.messages.at(-1).status], ["One two three", "DONE"]);
});

sweep("a server function's question can be answered", [question("host-1"), "Canceled"], async ({ world, tab }) => {
  assert.equal(tab.chat.question?.id, "host-1");
  await Promise.all([tab.chat.decide("host-1", true), world.pass(2000)]);
  assert.equal(tab.transcript.at(-1), "Canceled");
});

sweep("a page function runs once", [call("f", "act"), "Done"], ({ tab, runs, statusWhileClosed }) => {
  assert.deepEqual([runs.length, statusWhileClosed, tab.calls.at(-1).status], [1, "DONE", "done"]);
});

sweep(
  "a stop reaches AGO, and no function runs",
  [...Array(40).fill("word "), call("f", "act")],
  ({ tab, runs, statusWhileClosed }) => {
    assert.deepEqual([runs, statusWhileClosed, tab.chat.messages.at(-1).status], [[], "CANCELED", "CANCELED"]);
  },
  (tab) => tab.chat.stop(),
);

/** A chat whose message "Go" has reached an agent that has yet to begin. */
async function waiting(script, steps = ["Late"]) {
  const { world, mount, tab } = await begin(script);
  Object.assign(mount, { lateHeaders: true, script: () => steps });
  tab.chat.send("Go");
  await world.pass(100);
  return { world, mount, tab };
}

test("page after page shows the message and waits with it, and any of them can stop it", async () => {
  const { world, mount, tab } = await waiting();
  for (let page = 0; page < 3; page++) {
    await tab.visit();
    assert.deepEqual([tab.transcript, tab.chat.busy, tab.chat.error], [["Go", ""], true, null]);
  }

  tab.chat.stop();
  await world.write();
  await world.pass(2000);

  assert.deepEqual([mount.answers[0].message.status, tab.transcript], ["CANCELED", ["Go", ""]]);
});

test("a copy of the tab shows the answer, and runs none of its functions", async () => {
  const runs = [];
  const script = (ago, tab) => define(ago, "act", () => runs.push(tab));
  const { world, tab } = await waiting(script, [call("f", "act"), "Done"]);
  const copy = Object.assign(world.tab(script), { session: { ...tab.session } });
  await copy.visit();
  await copy.visit();

  await world.finish();
  await world.pass(10_000);
  await world.finish();

  assert.deepEqual([runs.map((each) => each === tab), copy.transcript], [[true], ["Go", "Done"]]);
});

test("a message whose conversation was left for a new chat stays there after a reload", async () => {
  const { world, tab } = await waiting();
  tab.chat.newChat();

  await tab.visit();
  await world.finish();
  await world.pass(5000);

  assert.deepEqual([tab.transcript, tab.chat.draft, tab.session["ago:v1:outbox"]], [[], "", undefined]);
});

test("a message to a person, which gets no answer's id, is shown once after a reload", async () => {
  const { world, mount, tab } = await waiting();
  await tab.visit();
  const [conversation] = mount.conversations;
  conversation.messages.pop();
  conversation.handoff = { state: "human" };
  mount.outcome = () => ({ state: "done", ids: { conversation_id: conversation.id } });

  await world.pass(3000);

  assert.deepEqual([tab.transcript, tab.chat.busy, tab.chat.handoff?.state], [["Go"], false, "human"]);
  assert.equal(tab.session["ago:v1:outbox"], undefined);
});
