/** Staff mostly step in soon after the last message, so for that long a chat is under way even with its panel closed. */

import { storageOf } from "../../core/storage/json.js";

/** Until when, in milliseconds since 1970. The loader reads it, to go on looking on the next page. */
const KEY = "ago:v1:watch";
export const UNDER_WAY_MS = 30 * 60_000;

/** `step` is to be taken whenever anything has changed. @param {import("../../core/parts.js").Needs<"browser" | "store">} parts */
export function trackUnderWay({ browser, store }) {
  const { read, write } = storageOf(browser);
  const until = () => Number(read("localStorage", KEY)) || 0;
  return {
    step() {
      const end = Number(store.state.messages.at(-1)?.createdAt) + UNDER_WAY_MS;
      if (end > Math.max(until(), Date.now())) write("localStorage", KEY, end);
    },
    isUnderWay: () => Date.now() < until(),
  };
}
