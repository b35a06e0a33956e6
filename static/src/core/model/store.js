/** Holds a chat's state, changes it through the reducer, and tells the subscribers. */

import { guarded } from "./errors.js";
import { ACTIONS, INITIAL } from "./state.js";

/** @import { Change, Page, State } from "../types.js" */

/** @param {Pick<Page, "agent">} page @param {boolean} open */
export function createStore(page, open) {
  /** @type {Set<(change: Change) => void>} */
  const listeners = new Set();
  let state = { ...INITIAL, open };
  let conversation = new AbortController();

  /** @param {Change["type"]} type */
  function notify(type) {
    for (const listener of listeners) guarded(() => listener({ type }));
  }

  /**
   * @type {<Name extends keyof typeof ACTIONS>(action: Name, payload: Parameters<(typeof ACTIONS)[Name]>[1],
   *   change?: Change["type"] | ((before: State, after: State) => Change["type"])) => void}
   */
  const dispatch = (action, payload, change = "state") => {
    const reduce = /** @type {(state: State, payload: unknown) => State} */ (ACTIONS[action]);
    const before = state;
    state = reduce(state, payload);
    notify(typeof change === "string" ? change : change(before, state));
  };

  /** Stops all work on the conversation on show. */
  function leave() {
    conversation.abort();
    conversation = new AbortController();
  }

  return {
    dispatch,
    notify,
    leave,

    /** @returns {State} */
    get state() {
      return state;
    },

    /** Aborted when the conversation on show is left. */
    get signal() {
      return conversation.signal;
    },

    /** @param {(change: Change) => void} listener */
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },

    /** Leaves the conversation for another, or for an empty one. @param {Partial<State>} fields */
    show(fields) {
      leave();
      dispatch("shown", { agent: page.agent, ...fields }, "reset");
    },
  };
}
