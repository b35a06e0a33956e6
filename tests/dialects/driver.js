// Runs the real AG-UI and AI SDK clients for clients.py: a JSON command per line in, a JSON report per line out.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";

const report = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
console.log = console.info = console.debug = console.error;
console.warn = (...words) => report({ event: "warning", data: { text: words.join(" ") } });

// What a browser would add to a same-origin request. Each response's body is reported once it has ended.
let site;
let recording;
const plainFetch = globalThis.fetch;
globalThis.fetch = async (path, options = {}) => {
  const headers = new Headers(options.headers);
  headers.set("Cookie", site.cookie);
  const response = await plainFetch(site.address + path, { ...options, headers });
  if (response.status === 200) {
    // A copy, since a client may stop reading at an error. An aborted one has no end to report.
    const reportBody = (body) => report({ event: "stream", data: { body } });
    recording = response.clone().text().then(reportBody, Boolean);
  }
  return response;
};

const progress = (text) => report({ event: "text", data: { text } });

function agUi({ id, messages, state, headers }) {
  const agent = new HttpAgent({
    url: "/ago/ag-ui",
    headers,
    threadId: id,
    initialMessages: messages,
    initialState: state,
  });
  let events = [];
  agent.subscribe({
    onEvent: ({ event }) => void events.push(event),
    onTextMessageContentEvent: ({ event }) => void progress(event.delta),
  });
  return {
    async run(added, parameters) {
      events = [];
      agent.addMessages(added);
      const refusal = await agent.runAgent(parameters).then(
        () => null,
        (error) => ({ status: error.status, message: error.message }),
      );
      return { messages: agent.messages, state: agent.state, interrupts: agent.pendingInterrupts, events, refusal };
    },
    abort: () => agent.abortRun(),
    setState: (next) => agent.setState(next),
  };
}

// The `Chat` of a framework's binding is `AbstractChat` with a state that the framework can watch.
const chatClass = (ai) =>
  class extends ai.AbstractChat {
    constructor({ messages = [], ...options }) {
      const state = {
        status: "ready",
        messages,
        snapshot: structuredClone,
        pushMessage: (message) => state.replaceMessage(state.messages.length, message),
        replaceMessage(at, message) {
          state.messages = state.messages.toSpliced(at, 1, structuredClone(message));
          for (const part of message.parts) if (part.type === "text") progress(part.text);
        },
      };
      super({ ...options, state });
    }
  };

async function aiSdk({ id, messages, version, headers }) {
  const ai = await import(`ai-${version}`);
  const wantsToSend = (state) =>
    ai.lastAssistantMessageIsCompleteWithToolCalls(state) ||
    ai.lastAssistantMessageIsCompleteWithApprovalResponses(state);
  let finish;
  const chat = new (chatClass(ai))({
    id,
    messages,
    transport: new ai.DefaultChatTransport({ api: "/ago/ai-sdk", headers }),
    onFinish: ({ isAbort, finishReason }) => (finish = { isAbort, finishReason }),
  });
  return {
    async run(method, ...args) {
      finish = {};
      await chat[method](...args);
      const { messages, status, error } = chat;
      return { messages, status, error: error?.message, ...finish, wantsToSend: wantsToSend({ messages }) };
    },
    abort: () => chat.stop(),
  };
}

// A docs page's snippet, with only its imports redirected.
async function importSnippet(source, packages) {
  const resolved = source.replace(/from "(.+?)"/g, (_, name) => `from "${packages[name]}"`);
  return import(`data:text/javascript,${encodeURIComponent(`${resolved}//${crypto.randomUUID()}`)}`);
}

const page = {
  runTool: (name, input) => ({ ran: name, input }),
  confirm: () => true,
  fillIn: (schema) => Object.fromEntries(Object.keys(schema.properties).map((name) => [name, "filled"])),
};

async function runAgUiSnippet(source, texts) {
  const { agent, send } = await importSnippet(source, { "@ag-ui/client": import.meta.resolve("@ag-ui/client") });
  for (const text of texts) await send(text, page);
  return agent.messages.filter(({ role, content }) => role === "assistant" && content).map(({ content }) => content);
}

async function runAiSdkSnippet(source, texts, version) {
  const ai = import.meta.resolve(`ai-${version}`);
  globalThis.Chat = chatClass(await import(ai));
  const binding = "data:text/javascript,export const Chat = globalThis.Chat;" + `//${version}`;
  const { createChat, decide, visibleParts } = await importSnippet(source, { ai, "@ai-sdk/react": binding });
  const chat = createChat(page);
  for (const text of texts) {
    await chat.sendMessage({ text, files: [{ type: "file", mediaType: "text/plain", url: "data:,hello" }] });
    // The chat goes on by itself, and has no promise for that.
    while (chat.status !== "ready" || chat.lastMessage.metadata.ago.status !== "done") {
      if (chat.error) throw chat.error;
      const asking = chat.lastMessage.parts.find(({ state }) => state === "approval-requested");
      if (asking) await decide(chat, asking, true);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
  }
  const parts = chat.messages.filter(({ role }) => role === "assistant").flatMap(visibleParts);
  return parts.filter(({ type }) => type === "text").map(({ text }) => text);
}

let client;
const commands = {
  async connect(config, cookie) {
    site = { address: config.baseUrl, cookie };
    client = await (config.version ? aiSdk(config) : agUi(config));
  },
  snippet: (source, texts, version) => (version ? runAiSdkSnippet : runAgUiSnippet)(source, texts, version),
};

async function run({ id, method, args }) {
  try {
    const value = await (commands[method] ?? client[method])(...args);
    await recording;
    report({ id, value: value ?? null });
  } catch (error) {
    report({ id, error: { name: error.name, message: error.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) run(JSON.parse(line));
process.exit();
