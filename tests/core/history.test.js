/** Where the visitor's own messages, which have no id, go when history is merged with what is on show. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { merged } from "../../static/src/core/model/history.js";
import { newMessage, textOf } from "../../static/src/core/model/messages.js";

const message = (key, role, id, text) => newMessage(key, role, { id, parts: [{ type: "text", key: 0, text }] });
const saved = (role, id, text) => message(`saved:${id}`, role, id, text);
const asked = (key, text) => message(`${key}:asked`, "user", "", text);
const summary = (messages) => messages.map((each) => `${each.key} ${each.id} ${textOf(each)}`);

test("a message is found by its answer's id, whatever AGO or a hook made of its text", () => {
  const shown = [asked("k", "One\nTwo"), message("k", "assistant", "m", "Yes")];

  const messages = merged(shown, [saved("user", "q", "One\r\n[removed]"), saved("assistant", "m", "Yes")]);

  assert.deepEqual(summary(messages), ["k:asked q One\nTwo", "k m Yes"]);
});

test("the same words from another tab are another message", () => {
  const shown = [asked("k", "Yes"), message("k", "assistant", "m2", "Second")];
  const history = [1, 2].flatMap((n) => [saved("user", `q${n}`, "Yes"), saved("assistant", `m${n}`, "")]);

  assert.deepEqual(
    merged(shown, history).map(({ key }) => key),
    ["saved:q1", "saved:m1", "k:asked", "k"],
  );
});

test("messages to a person, which have no answer, show once each and in history's order", () => {
  const history = [saved("user", "q1", "Other tab"), saved("user", "q2", "A\r\nB"), saved("staff", "s", "Hello")];

  const messages = merged([asked("k", "A\nB")], history);

  assert.deepEqual(messages.map(textOf), ["Other tab", "A\r\nB", "Hello"]);
  assert.deepEqual(merged(messages, history), messages);
});
