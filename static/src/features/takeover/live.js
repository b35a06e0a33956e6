/** While a person has the conversation, AGO's live stream says when to read the history again. */

import { refresh } from "../../core/conversations.js";
import { readFrames } from "../../core/event-stream.js";
import { pathTo } from "../../core/http.js";

/** @import { Core } from "../../core/internals.js" */
/** @import { ChatError } from "../../core/types.js" */

const LONGEST_WAIT_SECONDS = 30;
/** Makes the first wait one second. */
const FIRST_ATTEMPT = 2;

/** A refusal that asking again will not change. @param {ChatError} error */
const isRefusal = ({ statusCode = 0 }) => statusCode >= 400 && statusCode < 500 && ![408, 429].includes(statusCode);

/**
 * Reads one connection to its end. Its first frame, `ready`, covers whatever was said while we were away.
 * @param {Core} core @param {() => void} onNews
 */
async function listen(core, onNews) {
  const connection = new AbortController();
  const { signal } = connection;
  core.signal.addEventListener("abort", () => connection.abort(), { signal });
  let reading = Promise.resolve();
  let queued = false;
  // Updates that come during a read share the next one.
  const onUpdate = () => {
    if (queued) return;
    queued = true;
    reading = reading.then(async () => {
      queued = false;
      // After a failed read the connection starts again, and its `ready` prompts another.
      await refresh(core).then(onNews, () => connection.abort());
      if (!core.state.handoff) connection.abort();
    });
  };
  try {
    const response = await core.api.request(pathTo("conversations", core.state.conversationId, "/live"), { signal });
    await readFrames(core.browser, response, onUpdate);
  } finally {
    await reading;
    connection.abort();
  }
}

/** `step` is to be taken whenever anything has changed. @param {Core} core */
export function followStaff(core) {
  const { signal } = core;
  let following = false;
  /** The state in which AGO refused the stream. It is asked again only in another. @type {string | undefined} */
  let refusedIn;

  async function follow() {
    for (let attempt = FIRST_ATTEMPT; core.state.handoff && !signal.aborted; attempt++) {
      const { state } = core.state.handoff;
      /** @type {ChatError | undefined} */
      const failure = await listen(core, () => (attempt = FIRST_ATTEMPT)).then(
        () => undefined,
        (error) => error,
      );
      if (failure && isRefusal(failure)) {
        refusedIn = state;
        // The person may have left already, which only history says.
        return signal.aborted ? undefined : refresh(core).catch(() => {});
      }
      if (core.state.handoff) await core.api.backOff(attempt, failure, LONGEST_WAIT_SECONDS);
    }
  }

  function step() {
    const state = core.state.handoff?.state;
    if (state !== refusedIn) refusedIn = undefined;
    if (following || !state || refusedIn || signal.aborted) return;
    following = true;
    follow().then(() => {
      following = false;
      step();
    });
  }

  return { step, isFollowing: () => following };
}
