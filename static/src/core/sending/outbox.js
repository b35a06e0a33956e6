/**
 * Sends messages. Each has a random key, under which the tab keeps it until AGO has named its answer.
 *
 * If the reply is lost, or the page is left first, `settle.js` asks the server what became of that key.
 */

import { AgoError, isAboutViewer, mayHaveArrived } from "../model/errors.js";
import { newMessage } from "../model/messages.js";
import { messageWithKey } from "../model/state.js";
import { API } from "../net/http.js";

/** @import { Turn } from "../answer/turn.js" */
/** @import { Needs } from "../parts.js" */
/** @import { ChatError, Outgoing, SendOptions, Session } from "../types.js" */

/**
 * What the tab keeps of a message.
 * @typedef {object} Entry
 * @property {string} text Empty if the message is hidden.
 * @property {string[]} fileNames
 * @property {string} conversationId Empty if the message begins one.
 * @property {string} [after] The id of the last message before it.
 * @property {string} [agentId] A starter's agent, which keeps the conversation.
 * @property {boolean} [stopped] The visitor has stopped its answer, and AGO has yet to hear of that.
 * @property {boolean} [returned] It has gone back to its sender, though it may have arrived.
 * @property {boolean} [checked] Since then, the server has said that it has no record of it.
 * @property {boolean} [copied] This tab is a copy of the one that sent it, and runs none of its functions.
 */

/** @param {Needs<"answers" | "api" | "box" | "browser" | "page" | "records" | "store">} parts */
export function createOutbox(parts) {
  const { answers, api, box, browser, page, records, store } = parts;
  /**
   * The message that each answer on show replies to, by the answer's key.
   * @type {Map<string, { text: string, options: SendOptions }>}
   */
  const asked = new Map();
  /** The messages that this page is following, for as long as this session lasts. @type {Map<string, Session | null>} */
  const followed = new Map();
  /**
   * The key of the newest message in each conversation, by the conversation's abort signal.
   * @type {WeakMap<AbortSignal, string>}
   */
  const newest = new WeakMap();

  /** @param {string} key @param {string} text @param {SendOptions} options @param {string} conversationId */
  async function requestFor(key, text, { files = [], hidden, agentId, clientFunctionsMode }, conversationId) {
    const { functions, context, contextFilters, options, config } = page;
    const offers =
      functions.size || context.size || contextFilters.size || options.routes?.length || options.pageContext;
    const body = {
      content: text,
      conversation_id: conversationId || undefined,
      guest_conversation_id: records.chat().earlier,
      agent_id: agentId || records.agents.all(store.state.lastViewer)[conversationId] || page.agent || undefined,
      hidden: hidden || undefined,
      metadata: config.metadata ?? options.metadata,
      ...(offers && (await (await import("../page/offer.js")).forMessage(page, clientFunctionsMode))),
    };
    return files.length ? (await import("./upload.js")).withFiles(parts, key, body, files) : { body };
  }

  const outbox = {
    asked,

    /** By key. @returns {Record<string, Entry>} */
    entries: (viewer = store.state.lastViewer) => records.outbox.all(viewer),

    /** Changes an entry, if it is still there. Null removes it. @param {string} key @param {Partial<Entry> | null} fields */
    update(key, fields, viewer = store.state.lastViewer) {
      const entry = outbox.entries(viewer)[key];
      if (entry) records.outbox.set(viewer, key, fields && { ...entry, ...fields });
    },

    /** @param {string} key */
    isQueued: (key) => store.state.outbox.some((entry) => entry.key === key),

    /** @param {string} key */
    isFollowed: (key) => followed.get(key) === store.state.session,

    /** The key of this conversation's newest message, if the next page would have to ask whether it arrived. */
    pendingKey() {
      const key = newest.get(store.signal) ?? "";
      const entry = outbox.entries()[key];
      return entry && !entry.checked ? key : "";
    },

    /** Asks the server about messages whose reply was lost. If that fails, the next check asks again. */
    settle() {
      if (!Object.keys(outbox.entries()).length) return;
      import("./settle.js").then(
        ({ keepSettling }) => keepSettling({ ...parts, outbox }),
        () => {},
      );
    },

    /**
     * Puts a message on show with its empty answer, and returns that answer's turn.
     * @param {string} key @param {Entry} entry @param {File[]} [files]
     */
    show(key, entry, files = []) {
      const { text, fileNames, conversationId } = entry;
      const { session, lastViewer } = store.state;
      const question = newMessage(`${key}:asked`, "user", {
        conversationId,
        parts: text ? [{ type: "text", key: 0, text }] : [],
        attachments: fileNames.map((name, index) => {
          const file = files[index];
          return { id: "", name, contentType: file?.type, fileSize: file?.size, isSafeImage: false, file };
        }),
      });
      const answer = newMessage(key, "assistant", { conversationId, status: "IN_PROGRESS" });
      const turn = answers.begin(answer, !entry.copied);
      turn.onNamed = (id) => {
        if (entry.agentId && id) records.agents.set(lastViewer, id, entry.agentId);
        outbox.update(key, null, lastViewer);
      };
      records.outbox.set(lastViewer, key, entry);
      followed.set(key, session);
      newest.set(store.signal, key);
      store.dispatch("sent", {
        key,
        own: turn.own,
        messages: text || fileNames.length ? [question, answer] : [answer],
      });
      return turn;
    },

    /** @param {Turn} turn @param {Response} [response] Without it, the answer is found by its key. */
    async follow(turn, response) {
      const { key } = turn;
      const following = turn.follow(response);
      store.dispatch("accepted", key);
      await following;
      const entry = outbox.entries()[key];
      // The entry can go once the server has the message, unless a stop is still to be passed on.
      const isOver = outbox.isFollowed(key) && !entry?.stopped && (response || !turn.signal.aborted);
      followed.delete(key);
      if (!entry) return;
      if (isOver) return outbox.update(key, null);
      if (turn.answer.error) store.dispatch("withdrawn", key);
      outbox.settle();
    },

    /** @param {Outgoing} outgoing @param {string} text @param {SendOptions} options @param {boolean} byVisitor */
    async post({ key }, text, options, byVisitor) {
      const { files = [], hidden } = options;
      const { conversationId, messages, lastViewer: author } = store.state;
      for (const old of asked.keys()) if (!messageWithKey(store.state, old)) asked.delete(old);
      asked.set(key, { text, options });
      const entry = {
        text: hidden ? "" : text,
        fileNames: hidden ? [] : files.map(({ name }) => name),
        conversationId,
        after: messages.findLast(({ id }) => id)?.id,
        // An agent named in `sendMessage` answers only that message, so it is not kept for the conversation.
        agentId: byVisitor ? options.agentId : undefined,
      };
      const turn = outbox.show(key, entry, files);
      if (files.length) store.dispatch("uploaded", { key, uploaded: 0 });
      let response;
      try {
        const request = await requestFor(key, text, options, conversationId);
        if (store.state.session?.viewer !== author) throw new AgoError("Your message was not sent.", "not_sent");
        response = await api.request(`${API}/messages?once=${key}`, { ...request, signal: turn.requestSignal });
      } catch (error) {
        if (!turn.requestSignal.aborted) {
          turn.abandon();
          throw error;
        }
        // A stop is no failure: the message stays in the transcript, with a way to send it again.
        outbox.update(key, { text: "", fileNames: [] }, author);
      }
      outbox.follow(turn, response);
      return turn;
    },

    /**
     * Takes back a message that failed, and returns its text and files to their author, wherever they now are.
     * @param {Outgoing} outgoing
     * @param {ChatError} error
     * @returns {boolean} Whether the author is to be told of the failure.
     */
    giveBack({ key, text, files, viewer }, error) {
      const { session, lastViewer, conversationId } = store.state;
      const author = viewer || lastViewer;
      const wasPosted = followed.has(key);
      // The page was left meanwhile, or its session ended. The next start finds out what became of the message.
      const isLeftOver = wasPosted && !outbox.isFollowed(key) && !isAboutViewer(error);
      const isElsewhere = error.code === "viewer_changed" || author !== lastViewer;
      followed.delete(key);
      // The starter that chose this conversation's agent has been withdrawn, so the page's agent takes over.
      if (error.code === "agent_not_allowed") records.agents.set(author, conversationId, null);
      if (wasPosted && !isLeftOver) {
        const kept = mayHaveArrived(error) ? { returned: true, checked: !browser.navigator.onLine } : null;
        outbox.update(key, kept, author);
        if (!session) records.updateTab({ turn: "" });
      }
      if (isLeftOver || isElsewhere) box.park(author, isLeftOver ? "" : text, files);
      store.dispatch("withdrawn", key);
      if (!isLeftOver && !isElsewhere) store.dispatch("givenBack", { text, files });
      if (wasPosted) outbox.settle();
      return !isLeftOver;
    },
  };
  return outbox;
}
