import assert from "node:assert/strict";
import { test } from "node:test";

import { begin } from "../core/world.js";

test("an activity whose data has no JSON form is recorded all the same", async () => {
  const { tab, mount } = await begin();
  const kettle = { id: 7n };
  const lines = Array.from({ length: 51 }, () => kettle);
  const cart = { lines, last: kettle };
  lines[0] = lines;
  cart.self = cart;

  tab.ago.recordActivity({ name: "cart.add", summary: "Added a kettle", data: cart });
  await tab.say("Hello");

  const { data } = mount.requestsTo("messages")[0].body.client_context.entries["activity:recent"].data.events[0];
  assert.deepEqual(
    [data.self, data.lines[0], data.lines[1], data.lines[50], data.last],
    ["… circular", "… circular", { id: "7" }, "… and 1 more", { id: "7" }],
  );
});

test("a limit that is no number keeps the last ten events", async () => {
  const { tab } = await begin();
  tab.ago.updateConfig({ maxActivityEntries: NaN });

  for (let count = 0; count < 12; count++) tab.ago.recordActivity({ name: "click", summary: String(count) });

  assert.equal(tab.ago.getRecentActivity().length, 10);
});
