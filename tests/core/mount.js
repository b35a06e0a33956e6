/** A mount and its agent, in memory. An answer moves on only when a test says so. */

const json = (body, status = 200) => new Response(JSON.stringify(body), { status });
const refusal = (code, status) => json({ error: { code, message: code } }, status);

export const question = (id, type = "confirmation_input") => ({ tool_call_data: true, type, id, status: "pending" });
export const call = (id, name, values = {}) => ({
  tool_call_data: true,
  type: "client_function",
  id,
  status: "waiting_input",
  function_name: name,
  arguments: values,
});

class Answer {
  frames = [];
  readers = new Set();
  results = new Map();
  replayable = true;
  onFirstFrame = () => {};

  constructor(id, conversation, steps) {
    Object.assign(this, { conversation, steps: [{ status: "IN_PROGRESS" }, ...steps, { status: "DONE" }] });
    this.message = { id, role: "assistant", content: "", status: "IN_PROGRESS", tool_call_data: [] };
  }

  get writing() {
    return this.message.status === "IN_PROGRESS" && this.steps.length > 0;
  }

  step() {
    const step = this.steps.shift();
    this.emit(typeof step === "string" ? { content: step } : step);
    if (step.type === "client_function") this.emit({ status: "WAITING_CLIENT" });
    if (!this.writing) this.endStreams("close");
  }

  emit(fields) {
    const { message } = this;
    const frame = { message_id: message.id, thread: { id: this.conversation.id }, ...fields };
    if (frame.tool_call_data) message.tool_call_data.push({ ...fields });
    else
      Object.assign(message, {
        content: message.content + (frame.content ?? ""),
        status: frame.status ?? message.status,
      });
    if (this.frames.push(frame) === 1) this.onFirstFrame();
    for (const reader of this.readers) this.write(reader, this.frames.length - 1);
  }

  write(reader, index) {
    let frame = this.frames[index];
    if (this.results.has(frame.id)) return;
    if (frame.status === "WAITING_CLIENT" && index < this.frames.length - 1) frame = { status: "IN_PROGRESS" };
    reader.enqueue(new TextEncoder().encode(`id: ${index}\ndata: ${JSON.stringify(frame)}\n\n`));
  }

  endStreams(how) {
    for (const reader of this.readers) reader[how]();
    this.readers.clear();
  }

  stream(from, signal) {
    let reader;
    const start = (controller) => {
      reader = controller;
      for (let index = from; index < this.frames.length; index++) this.write(reader, index);
      if (this.writing) this.readers.add(reader);
      else reader.close();
      signal?.addEventListener("abort", () => this.readers.delete(reader) && reader.error());
    };
    return new Response(new ReadableStream({ start, cancel: () => void this.readers.delete(reader) }));
  }
}

export class Mount {
  user = "alice";
  /** More keys for `/session`. */
  session = {};
  config = {};
  conversations = [];
  answers = [];
  /** The requests that were not refused for who sent them, or as repeats. */
  requests = [];
  /** The answer that AGO has taken for each call, as the mount remembers it. */
  decisions = {};
  /** What became of each message, by its viewer and key: its answer, or a state. */
  keys = {};
  /** Whether a send gets its headers only with the answer's first frame. */
  lateHeaders = false;
  onAnswer = () => {};
  /** The steps of the answer to a message: texts and frames. */
  script = (text) => [`You said: ${text}`];

  requestsTo(ending) {
    return this.requests.filter(({ path }) => path.endsWith(ending));
  }

  handle(url, { method, headers, body, signal }) {
    const { user } = this;
    if (!user) return refusal("sign_in_required", 401);
    if ((headers.get("x-ago-viewer") ?? user) !== user) return refusal("viewer_changed", 409);
    const path = url.pathname.replace(/^\/ago\/(api\/(sdk\/v1\/)?)?/, "");
    const request = { path, url, method, headers, user, body: body && JSON.parse(body), signal };
    const [kind, id, action] = path.split("/");
    const once = url.searchParams.get("once");
    if (kind === "once") return this.requests.push(request) && json(this.outcome(user, action));
    if (kind === "messages") {
      const { state } = this.outcome(user, once);
      if (!["unknown", "refused"].includes(state))
        return refusal(state === "done" ? "already_sent" : "maybe_sent", 409);
    } else if (this.decisions[once]) return refusal("already_sent", 409);
    else if (once) this.decisions[once] = action;
    this.requests.push(request);
    const route = this[`${method} ${kind}${id ? "/id" : ""}${action ? `/${action}` : ""}`];
    return route ? route.call(this, request, id) : json({});
  }

  outcome(user, key) {
    const known = this.keys[user + key] ?? "unknown";
    if (typeof known === "string") return { state: known, ids: {} };
    if (!known.frames.length) return { state: "under_way", ids: {} };
    return { state: "done", ids: { conversation_id: known.conversation.id, message_id: known.frames[0].message_id } };
  }

  answer = (id) => this.answers.find(({ message }) => message.id === id);

  "GET session"({ user }) {
    const open = this.answers.filter(
      ({ conversation, frames, message }) =>
        conversation.user === user && frames.length && /^(IN|WAIT)/.test(message.status),
    );
    const turns = open.map(({ message, conversation }) => ({
      message_id: message.id,
      conversation_id: conversation.id,
    }));
    return json({ viewer: user, signed_in: user !== "guest", upload_bytes: 1000, open_turns: turns, ...this.session });
  }

  "GET decisions/id"(_, id) {
    return json({ taken: this.decisions[id] ?? null, under_way: false });
  }

  "GET config"() {
    return json(this.config);
  }

  "GET conversations"({ user }) {
    return json({ data: this.conversations.filter((conversation) => conversation.user === user).reverse() });
  }

  "GET conversations/id"({ user }, id) {
    const conversation = this.conversations.find((each) => each.id === id && each.user === user);
    return conversation ? json(conversation) : refusal("not_found", 404);
  }

  "GET guest-conversations/id"(_, id) {
    return this["GET conversations/id"]({ user: "guest" }, id);
  }

  "GET conversations/id/live"() {
    return refusal("not_found", 404);
  }

  "POST messages"({ user, body, signal, url }) {
    const number = this.answers.length + 1;
    let conversation = this.conversations.find(({ id }) => id === body.conversation_id);
    if (!conversation) this.conversations.push((conversation = { id: `c${number}`, user, messages: [] }));
    const answer = new Answer(`m${number}`, conversation, this.script(body.content, number));
    conversation.messages.push({ id: `q${number}`, role: "user", content: body.content }, answer.message);
    conversation.last_message_at = new Date().toISOString();
    this.answers.push(answer);
    this.keys[user + url.searchParams.get("once")] = answer;
    this.onAnswer(answer);
    if (!this.lateHeaders) return answer.stream(0, signal);
    return new Promise(
      (resolve) => (answer.onFirstFrame = () => queueMicrotask(() => resolve(answer.stream(0, signal)))),
    );
  }

  "GET turns/id"({ headers, signal }, id) {
    const answer = this.answer(id);
    const from = Number(headers.get("last-event-id") ?? -1) + 1;
    return answer?.replayable ? answer.stream(from, signal) : refusal("not_found", 404);
  }

  "POST tool-calls/id/submit"({ body }, id) {
    for (const answer of this.answers) {
      const saved = answer.message.tool_call_data.find((each) => each.id === id && each.type === "client_function");
      if (!saved) continue;
      if (answer.results.has(id)) return refusal("conflict", 409);
      answer.results.set(id, body.formData);
      Object.assign(saved, { status: "done", data: body.formData });
    }
    return json({});
  }

  "POST messages/id/continue"({ signal }, id) {
    const answer = this.answer(id);
    if (answer.message.status !== "WAITING_CLIENT") return refusal("not_resumable", 409);
    const from = answer.frames.length;
    answer.emit({ status: "IN_PROGRESS" });
    return answer.stream(from, signal);
  }

  "POST messages/id/stop"(_, id) {
    const answer = this.answer(id);
    if (answer.message.status !== "DONE") answer.emit({ status: "CANCELED" });
    answer.endStreams("close");
    return json({ status: "stopping" });
  }
}
