import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

import { applyFrame } from "../../static/src/core/model/assembly.js";
import { readFrames } from "../../static/src/core/net/event-stream.js";
import { newMessage, statusOfOutcome, toolCallFrom } from "../../static/src/core/model/messages.js";
import { ACTIONS, INITIAL } from "../../static/src/core/model/state.js";

const CASES = new URL("../assembly_cases/", import.meta.url);
const cases = readdirSync(CASES).map((name) => JSON.parse(readFileSync(new URL(name, CASES), "utf8")));
const emptyAnswer = () => newMessage("a", "assistant", { status: "IN_PROGRESS" });

function frozen(value) {
  if (value && typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

for (const { about, frames, ...expected } of cases) {
  test(about, () => {
    const answer = frames.reduce((sofar, frame) => applyFrame(frozen(sofar), frozen(frame)), emptyAnswer());

    const parts = answer.parts.map(({ type, text, call }) =>
      call ? { type, id: call.id, kind: call.type, message: call.message } : { type, text },
    );
    const sources = answer.sources.map(({ title, url }) => ({ title, url }));
    assert.deepEqual({ parts, sources, status: answer.status, follow_ups: answer.followUpReplies }, expected);
  });
}

test("a token leaves every other message and part the same object", () => {
  const earlier = newMessage("q", "user");
  const answer = [question(), { content: "a" }].reduce(applyFrame, emptyAnswer());
  const state = frozen({ ...INITIAL, messages: [earlier, answer] });

  const { messages } = ACTIONS.received(state, { key: "a", frame: { content: "b" } });

  assert.equal(messages[0], earlier);
  assert.equal(messages[1].parts[0], answer.parts[0]);
  assert.deepEqual(messages[1].parts[1], { ...answer.parts[1], text: "ab" });
});

function question() {
  return { tool_call_data: true, type: "form", id: "f", status: "waiting_input" };
}

test("a status is matched by substring, and an unknown one is never a success", () => {
  const statuses = {
    PENDING: "waiting_input",
    waiting_confirmation: "waiting_input",
    error: "failed",
    Failure: "failed",
    completed: "done",
    rejected_with_error: "rejected",
    confirmed: "confirmed",
    unconfirmed: "running",
    queued: "running",
    "": "running",
  };
  for (const [status, expected] of Object.entries(statuses)) {
    assert.equal(toolCallFrom({ type: "confirmation_input", status }).status, expected, status);
  }
});

test("a form that could not be sent reads as failed, and one that is still being filled does not", () => {
  for (const result of [{ submitted: false, error: "No" }, { ok: false }, { ok: true, submitError: "No" }]) {
    assert.equal(statusOfOutcome({ result }), "failed");
  }
  assert.equal(statusOfOutcome({ result: { ok: true, submitted: false, missing: ["a"] } }), "done");
});

test("tokens gather between reads unless the tab is hidden or the stream has no replay", async () => {
  // Each frame is `late` milliseconds in coming, on a clock that moves only then. A backlog is never late.
  async function waitsWith(prefix, hidden, late) {
    let [now, left, waits] = [0, 5, 0];
    const browser = Object.assign(new EventTarget(), {
      document: { hidden },
      performance: { now: () => now },
      setTimeout: (then) => then(waits++),
      setInterval() {},
      clearInterval() {},
    });
    function pull(stream) {
      now += late;
      if (left--) stream.enqueue(new TextEncoder().encode(`${prefix}data: {}\n\n`));
      else stream.close();
    }
    await readFrames(browser, new Response(new ReadableStream({ pull }, { highWaterMark: 0 })), () => {});
    return waits;
  }

  assert.equal(await waitsWith("id: 1\n", false, 1), 5);
  assert.equal(await waitsWith("id: 1\n", false, 0), 0);
  assert.equal(await waitsWith("id: 1\n", true, 1), 0);
  assert.equal(await waitsWith("", false, 1), 0);
});
