/** What the loader needs of the core's record of the chat. Storage may be blocked, or hold anything. */

const KEY = "ago:v1:chat";

/** @type {(area: "sessionStorage" | "localStorage") => import("../core/types.js").Stored | undefined} */
export function stored(area) {
  try {
    return JSON.parse(window[area][KEY]);
  } catch {
    return undefined;
  }
}

/** The teaser stays away from a tab that has a record. */
export function rememberDismissal() {
  try {
    sessionStorage[KEY] ??= "{}";
  } catch {
    // Then it is back on the next page.
  }
}

/**
 * Whether the panel has work to do before anyone opens it.
 * @param {import("./types.js").Options} options
 */
export function isChatUnderWay({ notifications }) {
  const tab = stored("sessionStorage");
  const mayHaveNews = [tab, stored("localStorage")].some(
    (record) => record?.handoff || (notifications && record?.conversationId),
  );
  return tab?.open || tab?.turn || mayHaveNews;
}
