/** The context entry `state:delta`: what changed in the page's state since the agent last heard of it. */

/** @typedef {Record<string, import("../../core/types.js").ContextEntry>} Entries */

export const PAGE_STATE_PREFIX = "page-state:";

/**
 * The fields of all the page's state entries together.
 * @param {Entries} entries
 * @returns {Record<string, unknown>}
 */
export function pageStateOf(entries) {
  const stateEntries = Object.entries(entries).filter(([key]) => key.startsWith(PAGE_STATE_PREFIX));
  return Object.assign({}, ...stateEntries.map(([, entry]) => entry.data));
}

/**
 * Which page the entries describe, if they say.
 * @param {Entries} entries
 */
function pageOf(entries) {
  const current = entries["current-page"]?.data;
  return current?.page ?? current?.url ?? entries["browser-page"]?.data?.url;
}

export class StateChanges {
  /** @type {{ page: unknown, state: Record<string, unknown> } | undefined} */
  #sent;

  forget() {
    this.#sent = undefined;
  }

  /**
   * A context filter: it is given the entries of each send and continue.
   * @param {Entries} entries
   * @returns {Entries}
   */
  addTo = (entries) => {
    const page = pageOf(entries);
    const state = pageStateOf(entries);
    const before = this.#sent && this.#sent.page === page ? this.#sent.state : {};
    this.#sent = { page, state };
    const changes = Object.keys(state)
      .map((field) => ({ field, from: before[field], to: state[field] }))
      .filter(({ field, from, to }) => field in before && JSON.stringify(from) !== JSON.stringify(to));
    if (!changes.length) return entries;
    const description = "Fields of the page's state that have a new value since you last saw them.";
    return { ...entries, "state:delta": { name: "State changes", description, data: { changes } } };
  };
}
