/** A server function can run on after its answer has ended. This reads its outcome from history. */

import { callsOf, runningOn } from "../model/messages.js";
import { isGone, read } from "../net/conversations.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError } from "../types.js" */

const LONGEST_WAIT_SECONDS = 10;
/** The signals of the conversations that are being watched. @type {WeakSet<AbortSignal>} */
const watched = new WeakSet();

/** @param {Needs<"api" | "browser" | "store">} parts */
export async function awaitOutcomes(parts) {
  const { browser, store } = parts;
  const { signal } = store;
  const running = () => (signal.aborted ? [] : runningOn(store.state.messages));
  if (watched.has(signal)) return;
  watched.add(signal);
  for (let seconds = 0.5; running().length; seconds = Math.min(seconds * 2, LONGEST_WAIT_SECONDS)) {
    await new Promise((wake) => browser.setTimeout(wake, seconds * 1000));
    const calls = running();
    const saved = calls.length ? await savedCalls(parts, signal) : undefined;
    if (!saved || signal.aborted) continue;
    for (const { id } of calls) {
      // The id of a progress step begins with the id of its call.
      const status = saved.find((call) => call.id && id.startsWith(call.id))?.status ?? "in_doubt";
      if (status !== "running") store.dispatch("advanced", { id, status });
    }
  }
  watched.delete(signal);
}

/** Undefined if history cannot be read just now. @param {Needs<"api" | "store">} parts @param {AbortSignal} signal */
async function savedCalls(parts, signal) {
  try {
    return (await read(parts, parts.store.state.conversationId, signal)).messages.flatMap(callsOf);
  } catch (error) {
    return isGone(/** @type {ChatError} */ (error)) ? [] : undefined;
  }
}
