/** While a person has the conversation, AGO's live stream says when to read the history again. */

import { refresh } from "../../core/answer/open.js";
import { readFrames } from "../../core/net/event-stream.js";
import { pathTo } from "../../core/net/http.js";

/** @import { Needs } from "../../core/parts.js" */
/** @import { ChatError } from "../../core/types.js" */

/** @typedef {Needs<"answers" | "api" | "browser" | "page" | "records" | "store">} Parts */

/** A tab says on it that it is opening a stream. */
const CHANNEL = "ago:live";
const LONGEST_WAIT_SECONDS = 30;
/** Makes the first wait one second. */
const FIRST_ATTEMPT = 2;

/** A refusal that asking again will not change. @param {ChatError} error */
const isRefusal = ({ statusCode = 0 }) => statusCode >= 400 && statusCode < 500 && ![408, 429].includes(statusCode);

/**
 * Reads one connection to its end. Its first frame, `ready`, covers whatever was said while we were away.
 * @param {Parts} parts @param {AbortSignal} end @param {() => void} onNews
 */
async function listen(parts, end, onNews) {
  const { api, browser, store } = parts;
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
      await refresh(parts).then(onNews, () => connection.abort());
      if (!store.state.handoff) connection.abort();
    });
  };
  try {
    const response = await api.request(pathTo("conversations", store.state.conversationId, "/live"), { signal });
    await readFrames(browser, response, onUpdate);
  } finally {
    await reading;
    connection.abort();
  }
}

/** `step` is to be taken whenever anything has changed. @param {Parts} parts */
export function followStaff(parts) {
  const { api, browser, store } = parts;
  const { signal } = store;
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
    for (let attempt = FIRST_ATTEMPT; store.state.handoff && !end.aborted; attempt++) {
      const { state } = store.state.handoff;
      const onNews = () => {
        attempt = FIRST_ATTEMPT;
        isLive = true;
      };
      /** @type {ChatError | undefined} */
      const failure = await listen(parts, end, onNews).then(
        () => undefined,
        (error) => error,
      );
      isLive = false;
      if (end.aborted) return;
      if (failure && isRefusal(failure)) {
        refusedIn = state;
        // The person may have left already, which only history says.
        return refresh(parts).catch(() => {});
      }
      if (store.state.handoff) await api.backOff(attempt, failure, LONGEST_WAIT_SECONDS);
    }
  }

  function step() {
    const state = store.state.handoff?.state;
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
