/** Learns from history how the server functions ended that ran on after their answer had. */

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
      // A step's id begins with its call's.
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
