/**
 * Keeps what the visitor has written safe through page loads and changes of viewer.
 *
 * While the viewer is known, their draft is in the tab's record. While nobody is, it is among the unsent texts.
 * One person's words never reach another's box.
 */

import { joinTexts } from "../model/state.js";

/** @import { Needs } from "../parts.js" */
/** @import { Session, Stored } from "../types.js" */
/** @import { Unsent } from "./records.js" */

/** @param {Needs<"records" | "store">} parts */
export function createBox({ records, store }) {
  /**
   * Drafts that are hidden until their author signs in again. Files last only as long as the page.
   * @type {(Unsent & { files?: File[] })[]}
   */
  let parked = records.unsent();

  /** The draft, after any message that has left the box and still waits for its viewer or conversation. */
  function text() {
    const { outbox, draft } = store.state;
    const waiting = outbox.filter(({ held, viewer }) => held && (!viewer || viewer === store.state.lastViewer));
    return joinTexts(...waiting.map((entry) => entry.text), draft);
  }

  function saveUnsent() {
    const onShow = store.state.session ? [] : [{ viewer: store.state.lastViewer, draft: text() }];
    records.writeUnsent([...parked.map(({ viewer, draft }) => ({ viewer, draft })), ...onShow]);
  }

  /** @param {string} viewer @param {string} draft @param {File[]} files */
  function park(viewer, draft, files) {
    if (draft || files.length) parked.push({ viewer, draft, files });
  }

  return {
    text,
    park,
    saveUnsent,

    /**
     * The box for a viewer who has just been named: what was saved, what waited for them, and what was typed meanwhile.
     * @param {Session} session
     * @param {Stored} record Theirs, or that of the guest that they were.
     */
    claim({ viewer, signed_in: signedIn }, { viewer: author, draft: saved = "" }) {
      const { draft, files } = store.state;
      park(store.state.lastViewer, draft, files);
      const theirs = parked.filter((entry) => [viewer, author].includes(entry.viewer || viewer));
      // A guest may be a user whose session has ended, and who will sign in again.
      parked = signedIn ? [] : parked.filter((entry) => !theirs.includes(entry));
      return {
        draft: joinTexts(String(saved), ...theirs.map((entry) => entry.draft)),
        files: theirs.flatMap((entry) => entry.files ?? []),
      };
    },

    /** Other pages have used this tab's storage while this one was in the back-forward cache. */
    reread() {
      parked = [...records.unsent(), ...parked.map(({ viewer, files }) => ({ viewer, files }))];
    },

    forget() {
      parked = [];
    },
  };
}
