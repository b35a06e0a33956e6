/** Asks the mount what became of a press whose reply was lost. */

/** A mount that cannot be reached is asked for about three seconds. */
const MOST_FAILURES = 5;

/**
 * Waits for the outcome of a function that has begun, and gives nothing if none has. Rejects if the mount does not say.
 * @param {import("../../core/parts.js").AllParts["api"]} api
 * @param {string} key
 * @returns {Promise<import("./types.js").PressOutcome | undefined>}
 */
export async function lookUpPress(api, key) {
  for (let look = 0, failures = 0; ; look++) {
    const record = await api.json(`once/press/${key}`).catch((error) => {
      if (++failures === MOST_FAILURES) throw error;
    });
    if (record?.state === "done" || record?.state === "in_doubt") return record.ids.outcome ?? record.state;
    if (record && record.state !== "under_way") return undefined;
    await api.backOff(look, undefined, 1);
  }
}
