// Runs the real AG-UI and AI SDK clients for clients.py: a JSON command per line in, a JSON report per line out.
import { createInterface } from "node:readline";
import { HttpAgent } from "@ag-ui/client";
import { importSnippet, page, report } from "./page.js";

console.log = console.info = console.debug = console.error;
console.warn = (...words) => report({ event: "warning", data: { text: words.join(" ") } });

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

const visitor = {
  runTool: (name, input) => ({ ran: name, input }),
  confirm: () => true,
  fillIn: (schema) => Object.fromEntries(Object.keys(schema.properties).map((name) => [name, "filled"])),
};

async function runAgUiSnippet(source, texts) {
  const { agent, send } = await importSnippet(source);
  for (const text of texts) await send(text, visitor);
  return agent.messages.filter(({ role, content }) => role === "assistant" && content).map(({ content }) => content);
}

async function runAiSdkSnippet(source, texts, version) {
  const ai = import.meta.resolve(`ai-${version}`);
  globalThis.Chat = chatClass(await import(ai));
  const binding = "data:text/javascript,export const Chat = globalThis.Chat;" + `//${version}`;
  const { createChat, decide, visibleParts } = await importSnippet(source, { ai, "@ai-sdk/react": binding });
  const chat = createChat(visitor);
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
    Object.assign(page, { address: config.baseUrl, cookie });
    const open = config.library ? (await import("./runtimes.js"))[config.library] : config.version ? aiSdk : agUi;
    client = await open(config);
  },
  snippet: (source, texts, version) => (version ? runAiSdkSnippet : runAgUiSnippet)(source, texts, version),
};

async function run({ id, method, args }) {
  try {
    const value = await (commands[method] ?? client[method])(...args);
    await page.recording;
    report({ id, value: value ?? null });
  } catch (error) {
    report({ id, error: { name: error.name, message: error.message } });
  }
}

for await (const line of createInterface({ input: process.stdin })) run(JSON.parse(line));
process.exit();
