/** All that the browser keeps, and never a transcript. Every access may throw: the chat then lives in memory. */

/** @import { Stored } from "./types.js" */

export const PREFIX = "ago:";
const GUEST = "ago:v1:guest";
/** In `sessionStorage` it is this tab's chat. In `localStorage` it names the conversation that a new tab opens. */
export const CHAT = "ago:v1:chat";
/** Text that waits for its viewer to sign in. */
export const UNSENT = "ago:v1:unsent";

/** @typedef {"localStorage" | "sessionStorage"} Area */

/** @param {Area} area @param {string} key */
export function read(area, key) {
  try {
    return JSON.parse(window[area].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @param {Area} area @param {string} key @param {unknown} value */
export function write(area, key, value) {
  try {
    const withoutEmptyFields = JSON.stringify(value, (_, field) => field || undefined);
    if (value) window[area].setItem(key, withoutEmptyFields);
    else window[area].removeItem(key);
    return true;
  } catch {
    return false;
  }
}

let guest = "";

/** @param {boolean} [renew] */
export function guestId(renew) {
  const stored = read("localStorage", GUEST);
  if (!renew && typeof stored === "string" && /^[\w-]{16,128}$/.test(stored)) return (guest = stored);
  if (renew || !guest) {
    // Not `randomUUID`, which plain HTTP pages lack.
    guest = Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join(
      "",
    );
  }
  write("localStorage", GUEST, guest);
  return guest;
}

/** @param {Area} [area] @returns {Stored} */
export const stored = (area = "sessionStorage") => read(area, CHAT) ?? {};

/**
 * Returns false where storage is blocked.
 * @param {Stored} fields
 */
export const updateTab = (fields) => write("sessionStorage", CHAT, { ...stored(), ...fields });

/** @param {Stored} record */
export function store(record) {
  const { viewer, agent, conversationId } = record;
  write("sessionStorage", CHAT, record);
  write("localStorage", CHAT, { viewer, agent, conversationId });
}
