/** Keeps track of open questions, and of functions that run on after their answer. Loaded when the first appears. */

import { awaitOutcomes } from "./answer/outcomes.js";
import { questionsIn } from "./model/questions.js";
import { DERIVED } from "./model/state.js";

/** @typedef {import("../features/takeover/index.js").Parts} Parts */

/** History lacks the questions of server functions, so the tab keeps them. @param {Parts} parts */
function noteQuestions({ records, store: { state } }) {
  const answer = state.messages.findLast(({ role }) => role === "assistant");
  if (!answer) return;
  const asked = questionsIn(answer);
  if (asked.length) records.notes.set(state.lastViewer, `asked:${answer.id}`, asked);
}

/** Lasts as long as the page. @param {Parts} parts */
export function watch(parts) {
  const { browser, store } = parts;
  /** The session whose other conversations are being read. @type {unknown} */
  let watchedFor;

  function step() {
    const { state } = store;
    noteQuestions(parts);
    awaitOutcomes(parts);
    if (state.phase !== "ready" || watchedFor === state.session || !DERIVED.elsewhere(state).length) return;
    watchedFor = state.session;
    import("../features/takeover/index.js").then(
      ({ watchOthers }) => watchOthers(parts),
      () => (watchedFor = undefined),
    );
  }

  store.subscribe(({ type }) => type === "text" || step());
  step();
  // On a page that has only used its API, the loader must fetch the panel to mark the launcher.
  browser.document.dispatchEvent(new Event("ago:waiting"));
}
