/** The chat's state, and the pure reducer that is the only way to change it. `types.js` explains each field. */

import { applyFrame } from "./assembly.js";
import { callsOf, handoffFrom, isFinal, isOpen, isQuestion, withStatuses } from "./messages.js";

/** @import { CallStatus, ChatError, Message, Outgoing, State, TurnPhase, TurnState } from "../types.js" */

/** The `event` that ends `earlier` if a person had the guest's conversation at sign-in. */
export const LEFT_BEHIND = "handoff_left_behind";

/** What belongs to one conversation, and goes with it. */
const NO_CONVERSATION = {
  conversationId: "",
  title: "",
  messages: [],
  turn: null,
  connected: true,
  uploaded: null,
  handoff: null,
  error: null,
};
/** What belongs to one viewer. */
const NO_VIEWER = { session: null, earlier: [], decisions: {}, ratings: {}, read: {}, watched: {} };
const EMPTY_BOX = { draft: "", files: [] };

/** @type {State} */
export const INITIAL = {
  phase: "loading",
  lastViewer: "",
  open: false,
  agent: "",
  outbox: [],
  ...NO_CONVERSATION,
  ...NO_VIEWER,
  ...EMPTY_BOX,
};

/** Several texts as one draft, without blanks or repeats. @param {(string | undefined)[]} texts */
export const joinTexts = (...texts) => [...new Set(texts)].filter(Boolean).join("\n");

/** @param {Message} answer @returns {TurnPhase} */
const phaseOf = (answer) => (isFinal(answer) ? "closing" : answer.status === "WAITING_CLIENT" ? "paused" : "streaming");

/**
 * Shows how the visitor answered each call. That replaces `done`, which AGO says of any answered call, and the
 * `canceled` of a stop that came before the decision's reply.
 * @param {Message} message @param {State["decisions"]} decisions
 */
const withDecisions = (message, decisions) =>
  withStatuses(
    message,
    (call) => ((isOpen(call) || ["done", "canceled"].includes(call.status)) && decisions[call.id]) || call.status,
  );

/** @param {State} state @returns {State} */
const decided = (state) => ({
  ...state,
  messages: state.messages.map((message) => withDecisions(message, state.decisions)),
});

/**
 * Puts a newer version of an answer in its place, and moves its turn along.
 * @param {State} state
 * @param {Message} answer
 */
function withAnswer(state, answer) {
  const { key } = answer;
  const settled = withDecisions(answer, state.decisions);
  const messages = state.messages.map((message) => (message.key === key ? settled : message));
  const phase = phaseOf(answer);
  const turn = state.turn?.key === key && state.turn.phase !== phase ? { ...state.turn, phase } : state.turn;
  return { ...state, messages, turn };
}

/** @param {State} state @param {string} key */
const withoutTurn = (state, key) =>
  state.turn?.key === key ? { ...state, turn: null, connected: true, uploaded: null } : state;

/** @param {State} state @param {string} key */
const withoutOutgoing = (state, key) => ({ ...state, outbox: state.outbox.filter((entry) => entry.key !== key) });

/** @param {State} state @param {string} key */
export const messageWithKey = (state, key) => state.messages.findLast((message) => message.key === key);

/** Everything that can happen. Each takes the state and what happened, and returns the next state. */
export const ACTIONS = {
  /** @type {(state: State, open: boolean) => State} */
  toggled: (state, open) => ({ ...state, open }),

  /** @type {(state: State, box: { draft?: string, files?: File[] }) => State} */
  edited: (state, box) => ({ ...state, ...box }),

  /**
   * Puts text and files back in the box, before whatever has been written since.
   * @type {(state: State, message: { text: string, files?: File[] }) => State}
   */
  givenBack: (state, { text, files = [] }) => ({
    ...state,
    draft: joinTexts(text, state.draft),
    files: [...new Set([...files, ...state.files])],
  }),

  /** @type {(state: State, error: ChatError | null) => State} */
  noticed: (state, error) => ({ ...state, error }),

  /** @type {(state: State, viewer: Pick<State, "session" | "lastViewer" | "draft" | "files">) => State} */
  viewerNamed: (state, viewer) => ({ ...state, ...viewer }),

  /** @type {(state: State, nothing: null) => State} */
  viewerForgotten: (state) => ({ ...state, lastViewer: "" }),

  /**
   * What this browser remembers for the viewer.
   * @type {(state: State, facts: Pick<State, "decisions" | "ratings" | "read" | "watched">) => State}
   */
  recalled: (state, facts) => decided({ ...state, ...facts, decisions: { ...state.decisions, ...facts.decisions } }),

  /** @type {(state: State, lost: { error?: ChatError, keepsBox?: boolean }) => State} */
  viewerLost: (state, { error = null, keepsBox }) => ({
    ...state,
    ...NO_CONVERSATION,
    ...NO_VIEWER,
    ...(!keepsBox && EMPTY_BOX),
    phase: error ? "unavailable" : "loading",
    error,
  }),

  /** Another conversation, or an empty one. @type {(state: State, conversation: Partial<State>) => State} */
  shown: (state, conversation) => decided({ ...state, ...NO_CONVERSATION, phase: "ready", ...conversation }),

  /** @type {(state: State, error: ChatError) => State} */
  loadFailed: (state, error) => ({ ...state, phase: "unavailable", error }),

  /** History has more than is on show. @type {(state: State, news: Partial<State>) => State} */
  refreshed: (state, news) => decided({ ...state, ...news }),

  /** @type {(state: State, outgoing: Outgoing) => State} */
  queued: (state, outgoing) => ({
    ...state,
    draft: state.draft === outgoing.text ? "" : state.draft,
    files: state.files.filter((file) => !outgoing.files.includes(file)),
    outbox: [...state.outbox, outgoing],
  }),

  /**
   * The last of the messages is the empty answer.
   * @type {(state: State, sent: { key: string, own: boolean, messages: Message[] }) => State}
   */
  sent: (state, { key, own, messages }) => ({
    ...state,
    messages: [...state.messages, ...messages],
    outbox: state.outbox.map((entry) => (entry.key === key ? { ...entry, held: false } : entry)),
    turn: { key, phase: "sending", own, source: "stream" },
    error: null,
  }),

  /** @type {(state: State, upload: { key: string, uploaded: number }) => State} */
  uploaded: (state, { key, uploaded }) =>
    state.turn?.key === key && state.turn.phase === "sending" ? { ...state, uploaded } : state,

  /** @type {(state: State, key: string) => State} */
  accepted(state, key) {
    const next = withoutOutgoing(state, key);
    return state.turn?.key === key ? { ...next, turn: { ...state.turn, phase: "streaming" }, uploaded: null } : next;
  },

  /** Takes a message back, with its empty answer. @type {(state: State, key: string) => State} */
  withdrawn: (state, key) => ({
    ...withoutTurn(withoutOutgoing(state, key), key),
    messages: state.messages.filter((message) => message.key !== key && message.key !== `${key}:asked`),
  }),

  /** @type {(state: State, received: { key: string, frame: any }) => State} */
  received(state, { key, frame }) {
    const before = messageWithKey(state, key);
    if (!before) return state;
    const answer = applyFrame(before, frame);
    const next = withAnswer(state, answer);
    if (answer.conversationId) next.conversationId = answer.conversationId;
    if (frame.title && typeof frame.title === "string" && !frame.tool_call_data) next.title = frame.title;
    if (frame.handoff !== undefined) {
      const handoff = handoffFrom(frame.handoff);
      // Only history says whether the team is offline.
      next.handoff = handoff?.state === "waiting" && state.handoff?.state === "waiting" ? state.handoff : handoff;
    }
    return next;
  },

  /** @type {(state: State, answer: Message) => State} */
  revised: withAnswer,

  /** @type {(state: State, turn: TurnState | null) => State} */
  followed: (state, turn) => ({ ...state, turn }),

  /** @type {(state: State, connected: boolean) => State} */
  connectionChanged: (state, connected) => ({ ...state, connected }),

  /**
   * Without an answer, a person replies in place of the agent.
   * @type {(state: State, ended: { key: string, answer?: Message }) => State}
   */
  ended(state, { key, answer }) {
    const next = withoutTurn(state, key);
    if (answer) return withAnswer(next, answer);
    return { ...next, messages: state.messages.filter((message) => message.key !== key) };
  },

  /**
   * Gives a call a new status, unless it has already ended.
   * @type {(state: State, step: { id: string, status: CallStatus }) => State}
   */
  advanced: (state, { id, status }) => ({
    ...state,
    messages: state.messages.map((message) =>
      withStatuses(message, (call) => (call.id === id && isOpen(call) ? status : call.status)),
    ),
  }),

  /** @type {(state: State, decisions: State["decisions"]) => State} */
  decided: (state, decisions) => decided({ ...state, decisions: { ...state.decisions, ...decisions } }),
};

/** Whether an answer keeps the visitor from sending. @param {State} state */
export const isAnswering = ({ turn }) => Boolean(turn && turn.phase !== "closing");

/** What is worked out from the state. */
export const DERIVED = {
  /** @param {State} state */
  busy: (state) => isAnswering(state) || state.outbox.some(({ held }) => held),

  /** @param {State} state */
  signedIn: (state) => Boolean(state.session?.signed_in),

  /** @param {State} state */
  question({ messages }) {
    const answer = messages.findLast(({ role }) => role === "assistant");
    return answer && callsOf(answer).find(isQuestion);
  },

  /** @param {State} state */
  unread({ messages, read, conversationId }) {
    const lastRead = messages.findIndex(({ id }) => id === read[conversationId]);
    return messages.slice(lastRead + 1).filter(({ role }) => role === "staff").length;
  },

  /** @param {State} state */
  elsewhere: ({ watched, conversationId }) => Object.keys(watched).filter((id) => id !== conversationId),

  /** @param {State} state */
  leftBehind: ({ earlier, messages }) => earlier.at(-1)?.event === LEFT_BEHIND && !messages.length,
};

/** Whether the launcher has something to show, or soon may. @param {State} state */
export const isWaiting = (state) =>
  Boolean(DERIVED.question(state) || DERIVED.unread(state) || DERIVED.elsewhere(state)[0] || DERIVED.leftBehind(state));
