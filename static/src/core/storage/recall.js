/** Puts in the state what this browser remembers for the viewer: decisions, ratings, and what is read and unread. */

/** @import { Needs } from "../parts.js" */

/** Another tab may have added to it. @param {Needs<"records" | "store">} parts */
export function recall({ records, store }) {
  const viewer = store.state.session?.viewer;
  if (!viewer) return;
  store.dispatch("recalled", {
    decisions: records.decisions.all(viewer),
    ratings: records.ratings.all(viewer),
    read: records.read.all(viewer),
    watched: records.watched.all(viewer),
  });
}

/**
 * Keeps a fact about the viewer in one of those ledgers.
 * @param {Needs<"records" | "store">} parts
 * @param {"decisions" | "ratings" | "read" | "watched"} ledger @param {string} id @param {string | number} value
 */
export function remember(parts, ledger, id, value) {
  parts.records[ledger].set(parts.store.state.lastViewer, id, value);
  recall(parts);
}
