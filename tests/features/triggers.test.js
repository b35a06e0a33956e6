import assert from "node:assert/strict";
import { test } from "node:test";

import { Pacing } from "../../static/src/features/nudges/pacing.js";
import { nudgeHistory } from "../../static/src/features/nudges/record.js";
import { findProblem } from "../../static/src/features/nudges/triggers.js";

const trigger = (keys) => ({ id: "help", when: {}, intervene: "agent", ...keys });
const withAction = (action) => ({ intervene: { message: "Stuck?", action } });

test("a trigger that would nudge everyone, never rest or show a dead button is refused by name", () => {
  const wrong = [
    [{ when: { fieldErrors: 2 } }, /^fieldErrors does not/],
    [{ when: { fieldErrors: { promo: "two" } } }, /^fieldErrors.promo is not a number/],
    [{ when: { pageState: "late" } }, /^pageState does not/],
    [{ cooldownMs: "60000" }, /^cooldownMs is not a number/],
    [{ resurfaceAfterMs: NaN }, /^resurfaceAfterMs is not a number/],
    [withAction({ functionName: "openGuide" }), /no label/],
    [withAction({ label: "Open", function_name: "openGuide" }), /no functionName/],
  ];
  for (const [keys, problem] of wrong) assert.match(findProblem(trigger(keys)), problem);

  const right = [{ cooldownMs: null }, { resurfaceAfterMs: Infinity }, withAction({ label: "Go", setPageState: {} })];
  for (const keys of right) assert.equal(findProblem(trigger(keys)), undefined);
});

test("a wait or a cap that is null has its default", () => {
  const storage = { getItem: () => null, setItem() {} };
  for (const event of ["lastFiredAt", "dismissedAt"]) {
    const pacing = new Pacing(nudgeHistory({ storage }), { perSession: null, perDay: null });
    const unset = trigger({ cooldownMs: null, resurfaceAfterMs: null });
    assert.equal(pacing.allows(unset), true);

    pacing.stamp(event, "help");

    assert.equal(pacing.allows(unset), false);
  }
});
