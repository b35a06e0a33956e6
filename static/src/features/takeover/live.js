/** While a person has the conversation, AGO's live stream says when to read the history again. */

import { refresh } from "../../core/conversations.js";
import { readFrames } from "../../core/event-stream.js";
import { pathTo } from "../../core/http.js";

/** @import { Core } from "../../core/internals.js" */
/** @import { ChatError } from "../../core/types.js" */

/** A tab says on it that it is opening a stream. */
const CHANNEL = "ago:live";
const LONGEST_WAIT_SECONDS = 30;
/** Makes the first wait one second. */
const FIRST_ATTEMPT = 2;

/** A refusal that asking again will not change. @param {ChatError} error */
const isRefusal = ({ statusCode = 0 }) => statusCode >= 400 && statusCode < 500 && ![408, 429].includes(statusCode);

/**
 * Reads one connection to its end. Its first frame, `ready`, covers whatever was said while we were away.
 * @param {Core} core @param {AbortSignal} end @param {() => void} onNews
 */
async function listen(core, end, onNews) {
  const connection = new AbortController();
  const { signal } = connection;
  end.addEventListener("abort", () => connection.abort(), { signal });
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
  const { browser, signal } = core;
  /** Aborting it lets go of the stream. @type {AbortController | undefined} */
  let following;
  /** Whether the stream is open and has spoken. One that fails or is held up by a proxy brings no news. */
  let isLive = false;
  /** The state in which AGO refused the stream. It is asked again only in another. @type {string | undefined} */
  let refusedIn;
  let gaveWay = false;

  // Over HTTP/1.1, six tabs with a stream each would leave the site no connection. So hidden tabs give way.
  const tabs = new browser.BroadcastChannel(CHANNEL);
  tabs.onmessage = () => {
    gaveWay = browser.document.hidden;
    if (gaveWay) following?.abort();
  };
  signal.addEventListener("abort", () => {
    tabs.close();
    following?.abort();
  });

  /** @param {AbortSignal} end */
  async function follow(end) {
    for (let attempt = FIRST_ATTEMPT; core.state.handoff && !end.aborted; attempt++) {
      const { state } = core.state.handoff;
      const onNews = () => {
        attempt = FIRST_ATTEMPT;
        isLive = true;
      };
      /** @type {ChatError | undefined} */
      const failure = await listen(core, end, onNews).then(
        () => undefined,
        (error) => error,
      );
      isLive = false;
      if (end.aborted) return;
      if (failure && isRefusal(failure)) {
        refusedIn = state;
        // The person may have left already, which only history says.
        return refresh(core).catch(() => {});
      }
      if (core.state.handoff) await core.api.backOff(attempt, failure, LONGEST_WAIT_SECONDS);
    }
  }

  function step() {
    const state = core.state.handoff?.state;
    if (state !== refusedIn) refusedIn = undefined;
    gaveWay &&= browser.document.hidden;
    if (following || !state || refusedIn || gaveWay || signal.aborted) return;
    following = new AbortController();
    tabs.postMessage(0);
    follow(following.signal).then(() => {
      following = undefined;
      step();
    });
  }

  return { step, isLive: () => isLive };
}
