/** Makes a chat from its parts, with the interface that `types.js` describes. */

import { createAnswers } from "./answer/answers.js";
import { runningOn } from "./model/messages.js";
import { DERIVED, INITIAL, isWaiting } from "./model/state.js";
import { createStore } from "./model/store.js";
import { configReader } from "./net/config.js";
import { createApi } from "./net/http.js";
import { createPage } from "./page/page.js";
import { createOutbox } from "./sending/outbox.js";
import { createSender } from "./sending/sender.js";
import { watchViewer } from "./session/lifecycle.js";
import { save } from "./session/save.js";
import { createViewer } from "./session/viewer.js";
import { watchForStaff } from "./staff.js";
import { createBox } from "./storage/box.js";
import { remember } from "./storage/recall.js";
import { createRecords } from "./storage/records.js";

/** @import { AllParts, Browser } from "./parts.js" */
/** @import { Chat, Intents, Seams, State } from "./types.js" */

/** `parts` is for the page API, which uses them directly. @typedef {Chat & { parts: Readonly<AllParts> }} WholeChat */

/** @param {Browser} browser @param {URL} mount @returns {AllParts} */
function createParts(browser, mount) {
  const page = createPage(browser);
  const records = createRecords(browser);
  const store = createStore(page, Boolean(records.chat().open));
  const box = createBox({ records, store });
  const api = createApi({ browser, page, records, store }, mount, (error) => viewer.lose(error));
  const config = configReader({ api, page, store });
  const answers = createAnswers({ api, browser, page, records, store });
  const outbox = createOutbox({ answers, api, box, browser, page, records, store });
  const viewer = createViewer({ answers, api, box, browser, outbox, page, records, store });
  const sender = createSender({ answers, api, browser, outbox, page, records, store, viewer });
  // The first subscriber, so that a change is saved before anyone acts on it.
  store.subscribe(({ type }) => (type === "state" || type === "reset") && save({ box, outbox, records, store }));
  return { answers, api, box, browser, config, outbox, page, records, sender, store, viewer };
}

/** @param {AllParts} parts @returns {Intents & Omit<Seams, "signal">} */
function intentsOf({ answers, api, browser, config, page, records, sender, store, viewer }) {
  const { dispatch } = store;
  const forDecisions = { answers, api, browser, page, records, store };
  const decisions = () => viewer.ready().then(() => import("./answer/decisions.js"));
  /** @type {Intents["report"]} */
  const report = (error) => dispatch("noticed", error);
  return {
    page,
    report,
    recall: (key) => records.notes.all(store.state.lastViewer)[key],
    remember(key, value) {
      if (store.state.lastViewer) records.notes.set(store.state.lastViewer, key, value);
    },
    subscribe: store.subscribe,
    config: () => viewer.ready().then(config),
    start: viewer.start,
    newChat: viewer.newChat,
    send: sender.send,
    retry: sender.retry,
    stop: sender.stop,
    setOpen(open) {
      records.updateTab({ open });
      dispatch("toggled", open);
    },
    setDraft: (draft) => dispatch("edited", { draft }),
    setFiles: (files) => dispatch("edited", { files }),
    // After one conversation has failed to open, another can still be picked.
    openConversation: (id) =>
      (store.state.session ? viewer.pick(id) : viewer.ready().then(() => viewer.pick(id))).catch(report),
    async listConversations(number, size) {
      await viewer.ready();
      return (await import("./net/conversations.js")).listForViewer({ api, records, store }, number, size);
    },
    submitForm: async (id, values) => (await decisions()).submitForm(forDecisions, id, values),
    decide: async (id, approved) => (await decisions()).decide(forDecisions, id, approved),
    feedback: async (...given) => (await decisions()).rate(forDecisions, ...given),
    settle: (id, status) => remember({ records, store }, "decisions", id, status),
    render: (call) => page.render?.(call),
    json: (path, options) => viewer.ready().then(() => api.json(path, options)),
  };
}

/**
 * Sends no request until `start()`, unless this tab has an answer running or a guest's chat awaits a sign-in.
 * @param {Browser} browser
 * @param {URL} mount With a trailing slash.
 */
export function createChat(browser, mount) {
  const parts = createParts(browser, mount);
  const { store } = parts;
  const chat = { ...intentsOf(parts), parts };
  /** @type {(name: string, get: () => unknown) => void} */
  const expose = (name, get) => void Object.defineProperty(chat, name, { get });
  for (const name of /** @type {(keyof State)[]} */ (Object.keys(INITIAL))) expose(name, () => store.state[name]);
  for (const [name, derive] of Object.entries(DERIVED)) expose(name, () => derive(store.state));
  expose("signal", () => store.signal);
  watchViewer(parts);
  watchForStaff(parts);
  /** @type {Promise<unknown> | undefined} */
  let watching;
  store.subscribe(({ type }) => {
    if (type === "text" || !(isWaiting(store.state) || runningOn(store.state.messages)[0])) return;
    watching ??= import("./waiting.js").then(
      ({ watch }) => watch(parts),
      () => (watching = undefined),
    );
  });
  return /** @type {WholeChat} */ (chat);
}
