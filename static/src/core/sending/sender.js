/** The ways to send a message. Each holds it until its viewer and conversation are there, then hands it to the outbox. */

import { AgoError } from "../model/errors.js";
import { DERIVED, isAnswering } from "../model/state.js";
import { randomId } from "../storage/records.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, Intents, Outgoing, SendOptions } from "../types.js" */

const turnRunning = () => new AgoError("Wait for the answer, or stop it.", "turn_running");

/** @param {Needs<"answers" | "api" | "browser" | "outbox" | "page" | "records" | "store" | "viewer">} parts */
export function createSender(parts) {
  const { answers, outbox, page, store, viewer } = parts;
  const { isQueued } = outbox;

  /**
   * Resolves with the turn once the server has taken the message, or with nothing if it was stopped before it went.
   * @param {Outgoing} outgoing @param {string} text @param {SendOptions} options
   * @param {string} [author] The visitor who wrote it, and must still be here. Absent for the page's own code.
   */
  async function deliver(outgoing, text, options, author) {
    const { key } = outgoing;
    const { conversationId } = options;
    // A message that was stopped while it waited is back in the box, and cannot fail any more.
    const unlessStopped = (/** @type {unknown} */ error) => isQueued(key) && Promise.reject(error);
    try {
      if (!text.trim() && !options.files?.length) throw new AgoError("Write a message first.", "invalid_request");
      if (DERIVED.busy(store.state)) throw turnRunning();
      store.dispatch("queued", outgoing);
      if (!viewer.isReady()) await viewer.ready(author).catch(unlessStopped);
      if (conversationId && conversationId !== store.state.conversationId && isQueued(key)) {
        if (isAnswering(store.state)) throw turnRunning();
        await viewer.pick(conversationId);
        if (conversationId !== store.state.conversationId)
          throw new AgoError("That conversation was left.", "not_found");
      }
      if (author !== undefined && Object.values(outbox.entries()).some(({ returned }) => returned)) {
        const writtenIn = store.state.conversationId;
        await import("./settle.js")
          .then(({ settleBeforeSending }) => settleBeforeSending(parts, writtenIn))
          .catch(unlessStopped);
      }
      if (!isQueued(key)) return undefined;
      if (isAnswering(store.state)) throw turnRunning();
      return await outbox.post(outgoing, text, options, author !== undefined);
    } catch (caught) {
      const { message, code } = /** @type {ChatError} */ (caught);
      page.emit("message:error", { error: message, code, conversationId: store.state.conversationId });
      throw caught;
    }
  }

  /** A message that may have arrived goes again under its old key, so the server takes only one. @param {string} said */
  const keyFor = (said) =>
    Object.entries(outbox.entries()).find(([, { returned, text }]) => returned && said && text === said)?.[0] ??
    randomId();

  /** @param {string} said @param {string} text @param {File[]} files @returns {Outgoing} */
  const outgoingOf = (said, text, files) => ({
    key: keyFor(said),
    said,
    text,
    files,
    viewer: store.state.lastViewer,
    held: true,
  });

  const sender = {
    /**
     * Sends for the page's own code, which hears of a failure by the rejection.
     * @param {string} text
     * @param {SendOptions} options
     */
    ask(text, options) {
      const outgoing = outgoingOf("", "", []);
      return deliver(outgoing, text, options).catch((error) => {
        outbox.giveBack(outgoing, error);
        throw error;
      });
    },

    /** @type {Intents["send"]} */
    async send(text, files = [], options = {}) {
      const { draft } = store.state;
      const typed = draft.trim() === text.trim() ? draft : "";
      // If a suggested reply fails to send, do not put it over the visitor's draft.
      const kept = options.hidden ? "" : typed || (draft ? "" : text);
      const outgoing = outgoingOf(options.hidden ? "" : text, kept, files);
      try {
        return Boolean(await deliver(outgoing, text, { ...options, files }, outgoing.viewer));
      } catch (caught) {
        const error = /** @type {ChatError} */ (caught);
        if (outbox.giveBack(outgoing, error)) store.dispatch("noticed", error);
        return false;
      }
    },

    /** @type {Intents["retry"]} */
    async retry(key = store.state.messages.findLast(({ role }) => role === "assistant")?.key ?? "") {
      const known = outbox.asked.get(key);
      if (known) return sender.send(known.text, known.options.files, known.options);
      return import("./ask-again.js").then(
        ({ askAgain }) => askAgain(parts, key, sender.send),
        (error) => Boolean(store.dispatch("noticed", error)),
      );
    },

    async stop() {
      // A message that has not left yet goes back in the box.
      for (const outgoing of store.state.outbox.filter(({ held }) => held)) {
        store.dispatch("withdrawn", outgoing.key);
        store.dispatch("givenBack", outgoing);
      }
      const { turn } = answers;
      if (!turn || !isAnswering(store.state)) return null;
      outbox.update(turn.key, { stopped: true });
      return turn.stop();
    },
  };
  return sender;
}
