"""Pages that use the client without the panel, under the strictest policy, and a way to look into them."""

from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

POLICY = "default-src 'self'; require-trusted-types-for 'script'"

# `changes` is what the panel would be told, `events` what the page's own code is.
PRELUDE = """
import * as client from "%s/ago/client.js";
Object.assign(window, client, { chat: globalThis[Symbol.for("ago.chat")], events: [], changes: [] });
const emit = chat.page.emit.bind(chat.page);
chat.page.emit = (name, data) => { events.push([name, data]); emit(name, data); };
chat.subscribe((change) => changes.push(change.type));
document.addEventListener("securitypolicyviolation", (event) => reportError(new Error(event.violatedDirective)));
window.setOptions = (options) => {
  globalThis[Symbol.for("ago.options")] = options;
  document.dispatchEvent(new Event("ago:options"));
};
window.define = (name, handler, more) =>
  ago.register({ name, description: name, parameters: { type: "object", properties: {} }, handler, ...more });
window.transcript = () =>
  chat.messages.map(({ role, parts }) => [role, parts.map((part) => part.text ?? "").join("")]);
window.last = () => chat.messages.at(-1);
window.calls = () => last()?.parts.flatMap((part) => part.call ?? []) ?? [];
"""


def pages(script="", *, body="", mount_origin=""):
    """Every address under /pages/ is a page that runs `script`."""

    async def html(request):
        policy = POLICY.replace("'self'", f"'self' {mount_origin}")
        markup = f'<!doctype html><title>A page</title><script type="module" src="/page.js"></script>{body}'
        return HTMLResponse(markup, headers={"content-security-policy": policy})

    async def javascript(request):
        return Response(PRELUDE % mount_origin + script, media_type="text/javascript")

    return [Route("/pages/{name:path}", html), Route("/page.js", javascript)]


class Tab:
    def __init__(self, page, address):
        self.page = page
        self.address = address

    def __call__(self, expression, argument=None):
        return self.page.evaluate(expression, argument)

    def go(self, path="/pages/home"):
        self.page.goto(self.address + path)
        return self

    def sign_in(self, name):
        """Changes the cookie behind the page's back, as another tab would."""
        self.page.context.request.get(self.address + (f"/sign-in/{name}" if name else "/sign-out"))
        return self

    def until(self, condition):
        """Playwright's own wait needs `eval`, which the policy forbids."""
        self(f"""async () => {{
            const deadline = performance.now() + 30_000;
            while (!({condition})) {{
                if (performance.now() > deadline) throw new Error(JSON.stringify([chat.error, chat.messages]));
                await new Promise((resolve) => setTimeout(resolve, 10));
            }}
        }}""")

    def send(self, text="Hello"):
        return self("(text) => chat.send(text)", text)

    def finished(self):
        self.until("chat.phase === 'ready' && last() && !chat.busy && !chat.turn")
        return self.transcript

    def ask(self, text="Hello"):
        assert self.send(text)
        return self.finished()[-1][1]

    def shows(self, text):
        self.until(f"transcript().at(-1)?.[1] === {text!r}")

    def events(self, name):
        return self("(wanted) => events.filter(([name]) => name === wanted).map(([, data]) => data)", name)

    def failure(self, expression):
        return self(f"(async () => {expression})().then(() => 'no error', (error) => error.code)")

    @property
    def transcript(self):
        return self("transcript()")

    @property
    def ending(self):
        return self("[last().status, last().error?.code ?? null]")
