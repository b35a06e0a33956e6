/** Sends the visitor's messages. Each stays in the outbox until the server has taken it, or it is back in the box. */

import { AgoError, isAboutViewer, mayHaveArrived } from "./errors.js";
import { API } from "./http.js";
import { newMessage, timesSaid } from "./messages.js";
import { DERIVED, isAnswering, messageWithKey } from "./state.js";
import { Turn } from "./turn.js";

/** @import { Core } from "./internals.js" */
/** @import { ChatError, Message, Outgoing, SendOptions } from "./types.js" */

/** @param {string} key Its answer's. @param {string} text @param {File[]} files @param {string} conversationId */
const questionFrom = (key, text, files, conversationId) =>
  newMessage(`${key}:asked`, "user", {
    conversationId,
    parts: text ? [{ type: "text", key: 0, text }] : [],
    attachments: files.map((file) => ({
      id: "",
      name: file.name,
      contentType: file.type,
      fileSize: file.size,
      isSafeImage: false,
      file,
    })),
  });

const turnRunning = () => new AgoError("Wait for the answer, or stop it.", "turn_running");

/** @param {Core} core */
export function createOutbox(core) {
  const { api, box, page, records, viewer } = core;
  /**
   * What each answer on show replies to, by its key.
   * @type {Map<string, { text: string, options: SendOptions, byVisitor: boolean }>}
   */
  const asked = new Map();
  let count = 0;
  /** The conversations that have been on show. @type {Set<string>} */
  const shownIds = new Set();
  core.subscribe(() => shownIds.add(core.state.conversationId));
  /** @param {string} key */
  const isQueued = (key) => core.state.outbox.some((entry) => entry.key === key);

  /** @param {string} key @param {string} text @param {SendOptions} options @param {string} conversationId */
  async function requestFor(key, text, { files = [], hidden, agentId, clientFunctionsMode }, conversationId) {
    const { functions, context, contextFilters, options, config } = page;
    const offers =
      functions.size || context.size || contextFilters.size || options.routes?.length || options.pageContext;
    const body = {
      content: text,
      conversation_id: conversationId || undefined,
      guest_conversation_id: records.chat().earlier,
      agent_id: agentId || records.agents.all(viewer.last)[conversationId] || page.agent || undefined,
      hidden: hidden || undefined,
      metadata: config.metadata ?? options.metadata,
      ...(offers && (await (await import("./offer.js")).forMessage(core, clientFunctionsMode))),
    };
    return files.length ? (await import("./upload.js")).withFiles(core, key, body, files) : { body };
  }

  /** @param {Outgoing} outgoing @param {string} text @param {SendOptions} options @param {boolean} byVisitor */
  async function post({ key, said, files: attached }, text, options, byVisitor) {
    const { files = [], hidden } = options;
    const { conversationId } = core.state;
    const author = viewer.last;
    const answer = newMessage(key, "assistant", { conversationId, status: "IN_PROGRESS" });
    /** @type {Message[]} */
    const messages = hidden ? [answer] : [questionFrom(key, text, files, conversationId), answer];
    const turn = new Turn(core, answer, true);
    for (const old of asked.keys()) if (!messageWithKey(core.state, old) && !isQueued(old)) asked.delete(old);
    asked.set(key, { text, options, byVisitor });
    if (said || attached.length) {
      const timesBefore = timesSaid(core.state.messages, text);
      const fileNames = attached.map(({ name }) => name);
      const knownIds = [...shownIds];
      records.sending.set(author, said, { conversationId, at: Date.now(), timesBefore, knownIds, fileNames });
    }
    core.dispatch("sent", { key, messages });
    if (files.length) core.dispatch("uploaded", { key, uploaded: 0 });
    try {
      const request = await requestFor(key, text, options, conversationId);
      if (core.state.session?.viewer !== author) throw new AgoError("Your message was not sent.", "not_sent");
      const response = await api.request(`${API}/messages`, { ...request, signal: turn.requestSignal });
      turn.follow(response);
    } catch (error) {
      // A stop is no failure: the message stays in the transcript, with a way to send it again.
      if (!turn.requestSignal.aborted) {
        turn.abandon();
        throw error;
      }
    }
    records.sending.set(author, said, null);
    core.dispatch("accepted", key);
    return turn;
  }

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
      if (DERIVED.busy(core.state)) throw turnRunning();
      core.dispatch("queued", outgoing);
      if (!viewer.isReady()) await viewer.ready(author).catch(unlessStopped);
      if (conversationId && conversationId !== core.state.conversationId && isQueued(key)) {
        if (isAnswering(core.state)) throw turnRunning();
        await (await import("./conversations.js")).pick(core, conversationId);
        if (conversationId !== core.state.conversationId)
          throw new AgoError("That conversation was left.", "not_found");
      }
      if (author !== undefined && Object.values(records.sending.all(viewer.last)).some(({ isInBox }) => isInBox)) {
        const { signal } = core;
        await import("./unheard-messages.js")
          .then(({ holdBackRepeat }) => holdBackRepeat(core, outgoing, signal))
          .catch(unlessStopped);
      }
      if (!isQueued(key)) return undefined;
      if (isAnswering(core.state)) throw turnRunning();
      return await post(outgoing, text, options, author !== undefined);
    } catch (caught) {
      const { message, code } = /** @type {ChatError} */ (caught);
      page.emit("message:error", { error: message, code, conversationId: core.state.conversationId });
      throw caught;
    }
  }

  /** @param {string} said @param {string} text @param {File[]} files @returns {Outgoing} */
  const outgoingOf = (said, text, files) => ({
    key: `sent:${++count}`,
    said,
    text,
    files,
    viewer: viewer.last,
    held: true,
  });

  /**
   * Gives a refused message back to its author, wherever they now are.
   * @param {Outgoing} outgoing
   * @param {ChatError} error
   */
  function giveBack({ key, said, text, files, viewer: author }, error) {
    const wasPosted = asked.delete(key);
    // The starter that chose this conversation's agent has been withdrawn, so the page's agent takes over.
    if (error.code === "agent_not_allowed") records.agents.set(author, core.state.conversationId, null);
    const isElsewhere = error.code === "viewer_changed" || (author && author !== viewer.last);
    const isOutOfSight = wasPosted && !core.state.session;
    // The message may have arrived as the page went. The tab has a note of it, and the next start finds out.
    const isInDoubt = isOutOfSight && !isAboutViewer(error);
    if (wasPosted && !isInDoubt) {
      const note = mayHaveArrived(error) && records.sending.all(author || viewer.last)[said];
      records.sending.set(author || viewer.last, said, note ? { ...note, isInBox: true } : null);
    }
    if (isOutOfSight && !isInDoubt) records.updateTab({ turn: false, sent: "" });
    if (isInDoubt || isElsewhere) box.park(author, isInDoubt ? "" : text, files);
    core.dispatch("withdrawn", key);
    if (!isInDoubt && !isElsewhere) box.giveBack(text, files);
    if (!isInDoubt) core.dispatch("noticed", error);
  }

  const outbox = {
    asked,

    /**
     * Sends for the page's own code, which hears of a failure by the rejection.
     * @param {string} text
     * @param {SendOptions} options
     */
    ask(text, options) {
      const outgoing = outgoingOf("", "", []);
      return deliver(outgoing, text, options).catch((error) => {
        core.dispatch("withdrawn", outgoing.key);
        throw error;
      });
    },

    /** @type {import("./types.js").Intents["send"]} */
    async send(text, files = [], options = {}) {
      const { draft } = core.state;
      const typed = draft.trim() === text.trim() ? draft : "";
      // A suggested reply is not worth pushing in before the visitor's own words.
      const kept = options.hidden ? "" : typed || (draft ? "" : text);
      const outgoing = outgoingOf(options.hidden ? "" : text, kept, files);
      try {
        return Boolean(await deliver(outgoing, text, { ...options, files }, outgoing.viewer));
      } catch (error) {
        giveBack(outgoing, /** @type {ChatError} */ (error));
        return false;
      }
    },

    /** @type {import("./types.js").Intents["retry"]} */
    async retry(key = core.state.messages.findLast(({ role }) => role === "assistant")?.key ?? "") {
      const known = asked.get(key);
      if (known) return outbox.send(known.text, known.options.files, known.options);
      return import("./conversations.js").then(
        ({ askAgain }) => askAgain(core, key),
        (error) => Boolean(core.dispatch("noticed", error)),
      );
    },

    /** Puts messages that have not left yet back in the box. @param {(outgoing: Outgoing) => boolean} isOne */
    takeBack(isOne) {
      for (const { key, text, files } of core.state.outbox.filter((entry) => entry.held && isOne(entry))) {
        core.dispatch("withdrawn", key);
        box.giveBack(text, files);
      }
    },

    async stop() {
      outbox.takeBack(() => true);
      return isAnswering(core.state) && core.turn ? core.turn.stop() : null;
    },
  };
  return outbox;
}
