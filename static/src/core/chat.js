/** Makes a chat: the one owner of its state, and the intents that change it. `types.js` has the contract. */

import { createBox } from "./box.js";
import { guarded } from "./errors.js";
import { API, createApi } from "./http.js";
import { watchForStaff, watchViewer } from "./lifecycle.js";
import { createOutbox } from "./outbox.js";
import { createPage } from "./page.js";
import { createRecords } from "./records.js";
import { ACTIONS, DERIVED, INITIAL, isAnswering, messageWithKey } from "./state.js";
import { createViewer } from "./viewer.js";

/** @import { Browser, Core } from "./internals.js" */
/** @import { Change, Chat, Intents, Seams, State } from "./types.js" */

const LANGUAGES_AT_AGO = /^(en|fr|de|es|it|pt)\b/;

/** Writes what the next page needs to go on from here. @param {Core} core */
function save({ state, records, box, outbox }) {
  const { session, phase, turn, agent, conversationId, open } = state;
  box.saveUnsent();
  if (!session) return;
  const draft = box.text();
  // Until the conversation is back, the record still says what to bring back.
  if (phase !== "ready") return void records.updateTab({ draft });
  const running = turn?.own && isAnswering(state) && (messageWithKey(state, turn.key)?.id || true);
  const question = turn ? outbox.asked.get(turn.key) : undefined;
  // A starter's agent keeps the conversation, while one that the page's code names has only that message.
  const ownAgent = question?.byVisitor && question.options.agentId;
  if (ownAgent && conversationId) records.agents.set(session.viewer, conversationId, ownAgent);
  const record = {
    viewer: session.viewer,
    agent,
    conversationId,
    handoff: Boolean(state.handoff || DERIVED.unread(state)),
    turn: running,
    sent: running === true && !question?.options.hidden ? question?.text : "",
    guest: Boolean(session.carry_guest_chat && !session.signed_in && conversationId),
    earlier: records.chat().earlier,
    draft,
    open,
  };
  records.writeTab(record);
  records.share(record);
}

/** Reads `/config` once for each viewer and language, and again after a failure. @param {Core} core */
function configReader(core) {
  /** @type {Map<string, Promise<any>>} */
  const replies = new Map();
  return async () => {
    await core.viewer.ready();
    const language = core.page.options.language?.toLowerCase().match(LANGUAGES_AT_AGO)?.[0] ?? "en";
    const key = core.viewer.last + language;
    const reply = replies.get(key) ?? core.api.json(`${API}/config?ticket_form_i18n=1&language=${language}`);
    replies.set(key, reply);
    reply.catch(() => replies.delete(key));
    return reply;
  };
}

/** @param {Browser} browser @param {URL} mount */
function createCore(browser, mount) {
  /** @type {Set<(change: Change) => void>} */
  const listeners = new Set();
  const records = createRecords(browser);
  let conversation = new AbortController();
  const core = /** @type {Core} */ ({
    browser,
    records,
    page: createPage(browser),
    state: { ...INITIAL, open: Boolean(records.chat().open) },
    signal: conversation.signal,
    approvals: new Map(),
    deciding: new Map(),
    dispatch(action, payload, change = "state") {
      const reduce = /** @type {(state: State, payload: unknown) => State} */ (ACTIONS[action]);
      core.state = reduce(core.state, payload);
      if (change !== "text") save(core);
      core.notify(change);
    },
    notify(type) {
      for (const listener of listeners) guarded(() => listener({ type }));
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    leave() {
      conversation.abort();
      conversation = new AbortController();
      core.signal = conversation.signal;
      core.turn = undefined;
    },
    show(fields) {
      core.leave();
      core.dispatch("shown", { agent: core.page.agent, ...fields }, "reset");
    },
  });
  core.config = configReader(core);
  core.api = createApi(core, mount);
  core.box = createBox(core);
  core.viewer = createViewer(core);
  core.outbox = createOutbox(core);
  return core;
}

/** @param {Core} core @returns {Intents & Omit<Seams, "signal">} */
function intentsOf(core) {
  const { api, dispatch, outbox, page, records, viewer } = core;
  const conversations = () => viewer.ready().then(() => import("./conversations.js"));
  const decisions = () => viewer.ready().then(() => import("./decisions.js"));
  /** @type {Intents["report"]} */
  const report = (error) => dispatch("noticed", error);
  /** @type {Intents["formDraft"]} */
  const recall = (key) => records.notes.all(viewer.last)[key];
  /** @type {Intents["saveFormDraft"]} */
  const remember = (key, value) => void (viewer.last && records.notes.set(viewer.last, key, value));
  return {
    page,
    report,
    recall,
    remember,
    formDraft: recall,
    saveFormDraft: remember,
    subscribe: core.subscribe,
    config: core.config,
    start: viewer.start,
    newChat: viewer.newChat,
    send: outbox.send,
    retry: outbox.retry,
    stop: outbox.stop,
    setOpen(open) {
      records.updateTab({ open });
      dispatch("toggled", open);
    },
    setDraft: (draft) => dispatch("edited", { draft }),
    setFiles: (files) => dispatch("edited", { files }),
    async openConversation(id) {
      // After one conversation has failed to open, another can still be picked.
      const module = core.state.session ? import("./conversations.js") : conversations();
      await module.then(({ pick }) => pick(core, id)).catch(report);
    },
    listConversations: async (number, size) => (await conversations()).list(core, number, size),
    submitForm: async (id, values) => (await decisions()).submitForm(core, id, values),
    decide: async (id, approved) => (await decisions()).decide(core, id, approved),
    feedback: async (id, rating, details) => (await decisions()).rate(core, id, rating, details),
    settle(id, status) {
      records.decisions.set(viewer.last, id, status);
      viewer.recall();
    },
    render: (call) => page.render?.(call),
    json: (path, options) => viewer.ready().then(() => api.json(path, options)),
  };
}

/**
 * Sends no request until `start()`, unless this tab has an answer running.
 * @param {Browser} browser
 * @param {URL} mount With a trailing slash.
 * @returns {Chat & { core: Core }} `core` is for the page API, which is a face on the same parts.
 */
export function createChat(browser, mount) {
  const core = createCore(browser, mount);
  const chat = { ...intentsOf(core), core };
  /** @type {(name: string, get: () => unknown) => void} */
  const expose = (name, get) => void Object.defineProperty(chat, name, { get });
  for (const name of /** @type {(keyof State)[]} */ (Object.keys(INITIAL))) expose(name, () => core.state[name]);
  for (const [name, derive] of Object.entries(DERIVED)) expose(name, () => derive(core.state));
  expose("signal", () => core.signal);
  watchViewer(core);
  watchForStaff(core);
  return /** @type {Chat & { core: Core }} */ (chat);
}
