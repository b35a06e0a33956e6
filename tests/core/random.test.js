/** Random orders of frames, reloads, failures, sign-ins and visitor actions. `SEEDS=5000` looks further. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { isQuestion } from "../../static/src/core/model/messages.js";
import { call, question } from "./mount.js";
import { begin, define } from "./world.js";

const SEEDS = Number(process.env.SEEDS ?? 100);
/** Seeds that have found a fault. */
const KNOWN_SEEDS = [246, 413, 1083];
const STEPS = 60;

function generator(seed) {
  let state = seed * 7919 + 1;
  const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
  return { below, pick: (items) => items[below(items.length)] };
}

const wordsIn = (text) => text.match(/w\d+/g) ?? [];

async function play(seed, log) {
  const { below, pick } = generator(seed);
  const runs = [];
  const decided = new Set();
  /** Who typed each word, for the words that must not be lost. */
  const typed = new Map();
  const authors = new Map();
  const { world, mount, tab } = await begin((ago) => {
    define(ago, "free", ({ id }) => runs.push(id));
    define(ago, "guarded", ({ id }) => (assert.ok(decided.has(id), "ran without consent"), runs.push(id)), {
      requiresApproval: true,
    });
  });
  mount.script = (_, number) =>
    Array.from({ length: 1 + below(4) }, (_, index) => {
      const id = `${number}-${index}`;
      return pick([
        `${id} `,
        `${id} `,
        question(id),
        question(id, "form"),
        call(id, pick(["free", "guarded"]), { id }),
      ]);
    });
  let owner = "alice";
  let words = 0;
  const sentWords = () => mount.requestsTo("messages").flatMap(({ body }) => wordsIn(body.content));

  const actions = {
    type() {
      const word = `w${++words}`;
      // What is typed before anyone is known goes to whoever comes next.
      const author = tab.chat.lastViewer;
      if (author) authors.set(word, author);
      if ((author || owner) === owner) typed.set(word, owner);
      tab.chat.setDraft(`${tab.chat.draft}\n${word}`);
    },
    send: () => tab.chat.busy || !tab.chat.draft || void tab.chat.send(tab.chat.draft),
    typeAndSend: () => (actions.type(), actions.send()),
    write: () => mount.answers.forEach((answer) => answer.writing && answer.step()),
    writeMore: () => [1, 2, 3].forEach(actions.write),
    answer() {
      const { chat } = tab;
      const asked = chat.question;
      if (!asked) return;
      if (asked.type === "client_function") decided.add(asked.id);
      const answering = asked.type === "form" ? chat.submitForm(asked.id, {}) : chat.decide(asked.id, below(2) === 0);
      answering.then(
        () => decided.add(asked.id),
        () => {},
      );
    },
    reload: () => void tab.load().chat.start(),
    cut: () => mount.answers.forEach((answer) => answer.endStreams(pick(["close", "error"]))),
    forgetTurns: () => mount.answers.forEach((answer) => (answer.replayable = false)),
    network() {
      const down = below(3) === 0;
      world.fails = () => down;
      world.losesReply = () => false;
      if (!down) tab.fire("online");
    },
    loseReplies: () => (world.losesReply = () => below(2) === 0),
    session: () => (mount.user = below(3) ? owner : null),
    focus: () => tab.fire("focus"),
    newChat: () => tab.chat.newChat(),
    open: () => void tab.chat.openConversation(pick(mount.conversations)?.id ?? "none"),
    stop: () => void tab.chat.stop(),
    changeUser() {
      if (below(4)) return;
      // Another person's sign-in discards the tab's unsent text.
      typed.clear();
      mount.user = owner = `user${words}-${world.now}`;
    },
  };

  function check() {
    const { chat } = tab;
    assert.deepEqual(sentWords(), [...new Set(sentWords())], "sent twice");
    assert.deepEqual(wordsIn(chat.draft), [...new Set(wordsIn(chat.draft))], "twice in the box");
    assert.deepEqual(runs, [...new Set(runs)], "ran twice");
    const answers = mount.requests
      // A function's result may be handed in again, and AGO takes only the first.
      .filter(({ path, body }) => path.startsWith("tool-calls/") && !body?.formData._type)
      .map(({ path }) => path.split("/")[1]);
    assert.deepEqual(answers, [...new Set(answers)], "decided twice");
    assert.deepEqual(
      tab.calls.filter((each) => decided.has(each.id) && isQuestion(each)),
      [],
      "reopened",
    );
    for (const { id, type, status } of tab.calls) {
      const isAnswered = type !== "client_function" && ["confirmed", "rejected", "done"].includes(status);
      if (isAnswered) assert.ok(mount.decisions[id], "answered only on screen");
    }
    for (const { user, body } of mount.requestsTo("messages")) {
      for (const word of wordsIn(body.content)) assert.equal(authors.get(word) ?? user, user, "sent as another");
    }
    const viewer = chat.session?.viewer;
    for (const word of viewer ? wordsIn([chat.draft, ...tab.transcript].join(" ")) : []) {
      assert.equal(authors.get(word) ?? viewer, viewer, "shown to another");
    }
    for (const [index, { id, role }] of chat.messages.entries()) {
      if (role === "assistant" && id)
        assert.ok(mount.answer(id).message.content.startsWith(tab.transcript[index]), "wrong text");
    }
  }

  const names = [
    ...Object.keys(actions),
    "typeAndSend",
    "write",
    "writeMore",
    "writeMore",
    "answer",
    "answer",
    "reload",
  ];
  for (let step = 0; step < STEPS; step++) {
    const [name, wait] = [pick(names), pick([0, 5, 15, 30, 300, 300, 2000])];
    log.push(`${name} ${wait}`);
    actions[name]();
    await world.pass(wait);
    check();
  }

  world.fails = world.losesReply = () => false;
  mount.user = owner;
  await world.pass(100);
  await tab.visit();
  await world.finish();
  check();
  const kept = [...sentWords(), ...wordsIn(tab.chat.draft)];
  assert.deepEqual(
    [...typed.keys()].filter((word) => !kept.includes(word)),
    [],
    "lost",
  );
  return { sent: sentWords().length, ran: runs.length, decided: decided.size };
}

test("nothing typed is lost, nothing is sent or run twice, and nothing decided reopens", async () => {
  const failures = [];
  const totals = { sent: 0, ran: 0, decided: 0 };
  for (const seed of [...KNOWN_SEEDS, ...Array(SEEDS).keys()]) {
    const log = [];
    try {
      for (const [name, count] of Object.entries(await play(seed, log))) totals[name] += count;
    } catch (error) {
      failures.push(`seed ${seed}: ${error.message} ${JSON.stringify(error.actual)} after ${log.join(", ")}`);
    }
  }

  assert.equal(
    failures.length,
    0,
    failures
      .sort((a, b) => a.length - b.length)
      .slice(0, 6)
      .join("\n\n"),
  );
  for (const [name, count] of Object.entries(totals)) assert.ok(count > SEEDS / 10, `only ${count} ${name}`);
});
