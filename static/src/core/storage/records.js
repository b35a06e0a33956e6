/** All that the browser keeps of a chat, which is never a transcript. docs/reference/page-api.md lists the keys. */

import { itemsOf } from "../model/messages.js";
import { storageOf } from "./json.js";

/** @import { Browser } from "../parts.js" */
/** @import { Session, Stored } from "../types.js" */
/** @import { Area } from "./json.js" */

/**
 * Text that waits for its viewer. With no viewer, it is for whoever comes next.
 * @typedef {{ viewer?: string, draft?: string }} Unsent
 */

const GUEST = "ago:v1:guest";
/** The viewer that the guest id stands for, while they have a chat that goes to whoever signs in next. */
const GUEST_CHAT = "ago:v1:guest-chat";
/** In `sessionStorage` it is this tab's chat. In `localStorage` it names the conversation that a new tab opens. */
export const CHAT = "ago:v1:chat";
const UNSENT = "ago:v1:unsent";
const LEDGER_LENGTH = 300;

/** @param {object} record */
const withoutEmptyFields = (record) => Object.fromEntries(Object.entries(record).filter(([, value]) => value));

/** Not `randomUUID`, which plain HTTP pages lack. */
export const randomId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** @param {Browser} browser */
export function createRecords(browser) {
  const { read, write } = storageOf(browser);
  /** Beside the latest record, which the loader reads, each tenant keeps its own. */
  let chatKeys = [CHAT];
  let lastShared = "";

  /** @param {Area} [area] @returns {Stored} */
  const chat = (area = "sessionStorage") => read(area, CHAT) ?? {};

  /** @param {Area} area @param {Stored} record */
  const writeChat = (area, record) => chatKeys.map((key) => write(area, key, withoutEmptyFields(record)))[0];

  /**
   * Values by viewer and id. The oldest go when there are too many.
   * @param {Area} area @param {string} name
   */
  function ledger(area, name) {
    const key = `ago:v1:${name}`;
    /** Each is a viewer, an id and a value. @returns {any[]} */
    const entries = () => itemsOf(read(area, key)).filter((entry) => Array.isArray(entry));
    /** @param {unknown[]} kept */
    const keep = (kept) => write(area, key, kept.length ? kept.slice(-LEDGER_LENGTH) : null);
    return {
      /** @param {string} viewer @returns {Record<string, any>} */
      all: (viewer) =>
        Object.fromEntries(entries().flatMap(([owner, id, value]) => (owner === viewer ? [[id, value]] : []))),
      /** Null removes the entry. @param {string} viewer @param {string} id @param {unknown} value */
      set(viewer, id, value) {
        const others = entries().filter((entry) => entry[0] !== viewer || entry[1] !== id);
        keep(value == null ? others : [...others, [viewer, id, value]]);
      },
      entries,
      /** @param {string} viewer */
      keepOnly: (viewer) => keep(entries().filter(([owner]) => owner === viewer)),
    };
  }

  const tabLedgers = {
    /** Decisions that are on their way. The page may unload before the reply comes. */
    deciding: ledger("sessionStorage", "deciding"),
    /** Messages that are on their way, by key. */
    outbox: ledger("sessionStorage", "outbox"),
    /** The first release's outbox, by text. `session/restore.js` empties it. */
    sending: ledger("sessionStorage", "sending"),
    /** How far each browser function call of the running answer has come. */
    calls: ledger("sessionStorage", "calls"),
    /** Half-filled forms, and whatever else a feature keeps for the tab. */
    notes: ledger("sessionStorage", "notes"),
  };

  return {
    chat,
    ledger,
    ...tabLedgers,
    /** Drops what the tab holds for anyone else. @param {string} viewer */
    keepOnly: (viewer) => Object.values(tabLedgers).forEach((each) => each.keepOnly(viewer)),
    decisions: ledger("localStorage", "decisions"),
    ratings: ledger("localStorage", "ratings"),
    read: ledger("localStorage", "read"),
    /** The agent of each conversation that a starter began with one of its own. */
    agents: ledger("localStorage", "agents"),
    /** How many staff messages are unread, in each conversation where more may come. */
    watched: ledger("localStorage", "watched"),
    /** The `earlier` and `guestId` of each conversation that began as a guest's. */
    carried: ledger("localStorage", "carried"),

    /** @returns {string | null} */
    guestChat: () => read("localStorage", GUEST_CHAT),
    /** @param {string | null} viewer */
    noteGuestChat: (viewer) => write("localStorage", GUEST_CHAT, viewer),

    /** @param {boolean} [renew] */
    guestId(renew) {
      const stored = read("localStorage", GUEST);
      if (!renew && typeof stored === "string" && /^[\w-]{16,128}$/.test(stored)) return stored;
      const id = randomId();
      write("localStorage", GUEST_CHAT, null);
      write("localStorage", GUEST, id);
      return id;
    },

    /**
     * This viewer's record, from the tab or else from the browser. From now on, records are written for their tenant.
     * @param {Session} session
     * @returns {Stored | undefined}
     */
    findChat({ viewer, tenant }) {
      chatKeys = tenant ? [CHAT, `${CHAT}:${tenant}`] : [CHAT];
      lastShared = "";
      const areas = /** @type {const} */ (["sessionStorage", "localStorage"]);
      return areas.flatMap((area) => chatKeys.map((key) => read(area, key))).find((found) => found?.viewer === viewer);
    },

    /** Returns false where storage is blocked. @param {Stored} record */
    writeTab: (record) => writeChat("sessionStorage", record),

    /** @param {Stored} fields */
    updateTab: (fields) => writeChat("sessionStorage", { ...chat(), ...fields }),

    /**
     * Other tabs hear of this, and check their viewer if it names another.
     * A tab in which nothing has happened writes nothing, so it does not displace the one in use.
     * @param {Stored} record @param {string} [questionId] The question that waits, if one does.
     */
    share({ viewer, agent, conversationId, handoff, waiting, turn }, questionId) {
      const news = [viewer, agent, conversationId, handoff, turn, questionId].join();
      if (news !== lastShared) writeChat("localStorage", { viewer, agent, conversationId, handoff, waiting });
      lastShared = news;
    },

    /** Tells other tabs that nobody is signed in. A tenant's own record stays, for when its viewer is back. */
    shareSignOut: () => write("localStorage", CHAT, {}),

    /** @returns {Unsent[]} */
    unsent() {
      const { others, ...first } = read("sessionStorage", UNSENT) ?? {};
      return [first, ...itemsOf(others)].filter(({ draft }) => draft);
    },

    /** @param {Unsent[]} entries */
    writeUnsent(entries) {
      const [first, ...others] = entries.filter(({ draft }) => draft).map(withoutEmptyFields);
      write("sessionStorage", UNSENT, others.length ? { ...first, others } : first);
    },
  };
}
