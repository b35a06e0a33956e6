"""The widget as a visitor finds it: by roles and names."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 375, "height": 720}, "has_touch": True, "is_mobile": True}


class Widget:
    def __init__(self, page, pages):
        self.page = page
        self.pages = pages
        self.launcher = page.locator("#ago-chat-button")
        self.panel = page.locator("ago-chat [part~=panel]")
        self.input = self.panel.locator("[part~=composer]").get_by_role("textbox")
        self.log = self.panel.get_by_role("log")
        self.alert = self.panel.get_by_role("alert")
        self.answers = self.log.locator("[part~=assistant]:not([part~=welcome])")
        self.answer = self.answers.last
        self.console = []
        self.requests = []
        page.on("console", lambda message: self.console.append(message.text))
        page.on("request", lambda request: self.requests.append(request.url))

    def part(self, name):
        return self.panel.locator(f"[part~={name}]")

    def button(self, name):
        return self.panel.get_by_role("button", name=name, exact=True)

    def open(self):
        self.launcher.click()
        expect(self.log).to_have_attribute("aria-busy", "false")
        return self

    def send(self, text="Hello"):
        self.input.fill(text)
        # On a phone, Enter alone adds a line.
        self.input.press("Control+Enter")

    def ask(self, text="Hello"):
        """Send, and wait until the whole answer is drawn."""
        before = self.answers.count()
        self.send(text)
        expect(self.answers.nth(before)).to_have_attribute("aria-busy", "false")

    def with_client(self, code):
        """Run a page's own code, with `ago` imported."""
        return self.page.evaluate(f"async () => {{ const {{ ago }} = await import('/ago/client.js'); {code} }}")

    def style(self, locator, name):
        return locator.evaluate("(element, name) => getComputedStyle(element).getPropertyValue(name)", name)

    def violations(self):
        """What axe-core finds on the page as it stands, in light and in dark."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(AXE.read_text())
        found = []
        for scheme in ("light", "dark"):
            self.page.emulate_media(color_scheme=scheme)
            results = self.page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })")
            found += [
                (scheme, rule["id"], node["html"], node["failureSummary"])
                for rule in results["violations"]
                for node in rule["nodes"]
            ]
        return found
