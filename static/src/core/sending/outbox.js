/** Sends the visitor's messages. Each stays in the outbox until the server has taken it, or it is back in the box. */

import { AgoError, isAboutViewer, mayHaveArrived } from "../model/errors.js";
import { newMessage, timesSaid } from "../model/messages.js";
import { messageWithKey } from "../model/state.js";
import { API } from "../net/http.js";

/** @import { Needs } from "../parts.js" */
/** @import { ChatError, Message, Outgoing, SendOptions } from "../types.js" */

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

/** @param {Needs<"answers" | "api" | "box" | "browser" | "page" | "records" | "store">} parts */
export function createOutbox(parts) {
  const { answers, api, box, page, records, store } = parts;
  /**
   * What each answer on show replies to, by its key.
   * @type {Map<string, { text: string, options: SendOptions, byVisitor: boolean }>}
   */
  const asked = new Map();
  /** The conversations that have been on show. @type {Set<string>} */
  const shownIds = new Set();
  store.subscribe(() => shownIds.add(store.state.conversationId));
  /** @param {string} key */
  const isQueued = (key) => store.state.outbox.some((entry) => entry.key === key);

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

  /** @param {Outgoing} outgoing @param {string} text @param {SendOptions} options @param {boolean} byVisitor */
  async function post({ key, said, files: attached }, text, options, byVisitor) {
    const { files = [], hidden } = options;
    const { conversationId } = store.state;
    const author = store.state.lastViewer;
    const answer = newMessage(key, "assistant", { conversationId, status: "IN_PROGRESS" });
    /** @type {Message[]} */
    const messages = hidden ? [answer] : [questionFrom(key, text, files, conversationId), answer];
    const turn = answers.begin(answer, true);
    for (const old of asked.keys()) if (!messageWithKey(store.state, old) && !isQueued(old)) asked.delete(old);
    asked.set(key, { text, options, byVisitor });
    if (said || attached.length) {
      const timesBefore = timesSaid(store.state.messages, text);
      const fileNames = attached.map(({ name }) => name);
      const knownIds = [...shownIds];
      records.sending.set(author, said, { conversationId, at: Date.now(), timesBefore, knownIds, fileNames });
    }
    store.dispatch("sent", { key, messages });
    if (files.length) store.dispatch("uploaded", { key, uploaded: 0 });
    try {
      const request = await requestFor(key, text, options, conversationId);
      if (store.state.session?.viewer !== author) throw new AgoError("Your message was not sent.", "not_sent");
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
    store.dispatch("accepted", key);
    return turn;
  }

  /**
   * Gives a refused message back to its author, wherever they now are.
   * @param {Outgoing} outgoing
   * @param {ChatError} error
   */
  function giveBack({ key, said, text, files, viewer: author }, error) {
    const wasPosted = asked.delete(key);
    // The starter that chose this conversation's agent has been withdrawn, so the page's agent takes over.
    if (error.code === "agent_not_allowed") records.agents.set(author, store.state.conversationId, null);
    const isElsewhere = error.code === "viewer_changed" || (author && author !== store.state.lastViewer);
    const isOutOfSight = wasPosted && !store.state.session;
    // The message may have arrived as the page went. The tab has a note of it, and the next start finds out.
    const isInDoubt = isOutOfSight && !isAboutViewer(error);
    if (wasPosted && !isInDoubt) {
      const note = mayHaveArrived(error) && records.sending.all(author || store.state.lastViewer)[said];
      records.sending.set(author || store.state.lastViewer, said, note ? { ...note, isInBox: true } : null);
    }
    if (isOutOfSight && !isInDoubt) records.updateTab({ turn: false, sent: "" });
    if (isInDoubt || isElsewhere) box.park(author, isInDoubt ? "" : text, files);
    store.dispatch("withdrawn", key);
    if (!isInDoubt && !isElsewhere) store.dispatch("givenBack", { text, files });
    if (!isInDoubt) store.dispatch("noticed", error);
  }

  return { asked, post, giveBack, isQueued };
}
