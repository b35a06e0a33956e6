// CopilotKit and assistant-ui, set up by the recipes in the docs, for test_runtimes.py. driver.js loads this on first use.
import { createElement } from "react";
import { importSnippet, page } from "./page.js";

process.env.COPILOTKIT_TELEMETRY_DISABLED = "true";
process.env.DO_NOT_TRACK = "1";
delete process.env.NEXT_PUBLIC_ASSISTANT_BASE_URL;

const [{ CopilotKitCore }, assistantUi, agUiHooks, { createRoot }, { z }] = await Promise.all([
  import("@copilotkit/core"),
  import("@assistant-ui/react"),
  import("@assistant-ui/react-ag-ui"),
  import("react-dom/client"),
  import("zod"),
  import("@copilotkit/runtime/v2"),
]);

const showBasket = { description: "Show the basket", parameters: z.object({ note: z.string().nullable().optional() }) };

// Neither library has a promise for "all is done", since each starts further runs by itself.
async function until(isReached, describe) {
  const deadline = Date.now() + 20_000;
  while (!isReached()) {
    if (Date.now() > deadline) throw new Error(`Still waiting, with ${JSON.stringify(describe())}`);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

// CopilotKit's core connects only where there is a window, and React asks it for the focus and the current event.
function openWindow() {
  globalThis.window ??= Object.assign(new EventTarget(), {
    HTMLIFrameElement: class {},
    location: new URL("http://127.0.0.1"),
  });
}

export async function copilotKit({ recipe, baseUrl, id, tool = {}, headers }) {
  process.env.SITE_URL = baseUrl;
  const { handler } = await importSnippet(recipe);
  page.routes.set("/api/copilotkit", handler);
  openWindow();
  const handleTool = () => {
    if (tool.throws) throw new Error(tool.throws);
    return "Shown";
  };
  const core = new CopilotKitCore({
    runtimeUrl: "/api/copilotkit",
    headers,
    tools: [{ name: "showBasket", ...showBasket, followUp: tool.followUp, handler: handleTool }],
  });
  let errors = [];
  core.subscribe({ onError: ({ error }) => void errors.push(error.message) });
  await until(
    () => core.getAgent("default"),
    () => errors,
  );
  const agent = core.getAgent("default");
  agent.threadId = id;
  const seenAfter = async (running) => {
    errors = [];
    await running();
    return { messages: agent.messages, state: agent.state, interrupts: agent.pendingInterrupts, errors };
  };
  return {
    statusOf: async (path) => (await fetch(path)).status,
    reconnect: () => seenAfter(() => core.connectAgent({ agent })),
    send(content) {
      agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
      return seenAfter(() => core.runAgent({ agent }));
    },
    answer(payload) {
      const resume = agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: "resolved", payload }));
      return seenAfter(() => core.runAgent({ agent, resume }));
    },
    // As CopilotKit's renderer reports a click: the property stays until all the runs that follow are over.
    async click(userAction) {
      core.setProperties({ a2uiAction: { userAction } });
      return seenAfter(() => core.runAgent({ agent })).finally(() => core.setProperties({}));
    },
  };
}

let root;

export async function assistant({ recipe }) {
  const { useAgoRuntime } = await importSnippet(recipe);
  const isAgUi = recipe.includes("useAgUiRuntime");
  const hooks = {};
  const tool = { toolName: "showBasket", ...showBasket, execute: () => "Shown" };
  function Page() {
    assistantUi.useAssistantTool(tool);
    assistantUi.useAssistantInstructions("Talk like a pirate.");
    hooks.interrupts = agUiHooks.useAgUiInterrupts();
    hooks.submit = agUiHooks.useAgUiSubmitInterruptResponses();
    hooks.steerAway = agUiHooks.useAgUiSteerAway();
    hooks.click = agUiHooks.useAgUiSendA2uiAction();
    return null;
  }
  function App() {
    hooks.runtime = useAgoRuntime();
    return createElement(assistantUi.AssistantRuntimeProvider, { runtime: hooks.runtime }, createElement(Page));
  }
  openWindow();
  root?.unmount();
  // Nothing is drawn, so React needs no more of an element than this.
  const ownerDocument = new EventTarget();
  root = createRoot(Object.assign(new EventTarget(), { nodeType: 1, tagName: "DIV", ownerDocument }));
  root.render(createElement(App));
  const thread = () => hooks.runtime.thread;
  await until(
    () => hooks.runtime && thread().getModelContext().tools?.showBasket,
    () => "no tool",
  );

  const messages = () => thread().getState().messages;
  const seen = () => ({ messages: messages(), interrupts: hooks.interrupts });
  async function seenAfter(requests, act) {
    const expected = page.finishedRequests + requests;
    // The thread shows a failure too.
    await Promise.resolve(act()).catch(console.error);
    await until(() => page.finishedRequests >= expected && !thread().getState().isRunning, seen);
    return seen();
  }
  const lastPart = () => {
    const message = thread().getMessageByIndex(messages().length - 1);
    return message.getMessagePartByIndex(message.getState().content.findLastIndex(({ type }) => type === "tool-call"));
  };
  // Each waits for so many requests, since a page's tool makes one more.
  return {
    send: (text, requests) =>
      seenAfter(requests, () => {
        thread().composer.setText(text);
        return thread().composer.send();
      }),
    steerAway: (text) => seenAfter(1, () => hooks.steerAway(text)),
    decide: (approved, requests = 1) => seenAfter(requests, () => lastPart().respondToToolApproval({ approved })),
    fillIn: (payload) =>
      seenAfter(1, () =>
        isAgUi
          ? hooks.submit([{ interruptId: hooks.interrupts[0].id, status: "resolved", payload }])
          : lastPart().addToolResult(payload),
      ),
    reload: () =>
      seenAfter(1, () =>
        thread()
          .getMessageByIndex(messages().length - 1)
          .reload(),
      ),
    click: (action) => seenAfter(1, () => hooks.click(action)),
  };
}
