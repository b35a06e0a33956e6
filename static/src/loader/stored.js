/** What the loader needs of the core's record of the chat. Storage may be blocked, or hold anything. */

const KEY = "ago:v1:chat";
/** Until when staff are likely to take the last conversation over. Only a tenant with live handoff has it. */
const WATCH = "ago:v1:watch";

/** A page in a frame of the same site has keys of its own in the tab's storage. */
const frame = /** @type {HTMLIFrameElement | null} */ (frameElement);
const OWN = frame ? `@${frame.id || frame.name}` : "";

/** @type {(area: "sessionStorage" | "localStorage", key?: string) => any} */
export function stored(area, key = KEY) {
  try {
    return JSON.parse(window[area][area === "sessionStorage" ? key + OWN : key]);
  } catch {
    return undefined;
  }
}

/** The teaser stays away from a tab that has a record. */
export function rememberDismissal() {
  try {
    sessionStorage[KEY + OWN] ??= "{}";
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
  const looks = notifications || Date.now() < stored("localStorage", WATCH);
  const mayHaveNews = [tab, stored("localStorage")].some(
    (record) => record?.handoff || record?.waiting || (looks && record?.conversationId),
  );
  return tab?.open || tab?.turn || mayHaveNews;
}

/** Whether a guest has written something that is for whoever signs in next. */
export function awaitsSignIn() {
  const unsent = stored("sessionStorage", "ago:v1:unsent");
  // The first release made no note, and flagged the tab's record.
  return stored("sessionStorage")?.guest || stored("localStorage", "ago:v1:guest-chat") || (unsent && !unsent.viewer);
}
