"""A tab of the shop as a customer uses it, in any of the three browsers. Each step waits for what it needs."""

import json
from contextlib import suppress

from tests.support.servers import wait_until

from .drivers import DriverError

BOX = "[part~=composer] textarea"


def _all(selector, name=""):
    return f"findAll({json.dumps(selector)}, {json.dumps(name)})"


class Tab:
    def __init__(self, driver, address):
        self.driver = driver
        self.address = address

    def goto(self, path):
        self.driver.goto(self.address + path)

    def reload(self):
        self.driver.reload()

    def wait_for(self, expression):
        def holds():
            with suppress(DriverError):
                return self.driver.evaluate(f"Boolean({expression})")

        try:
            wait_until(holds)
        except AssertionError:
            raise AssertionError(f"Never true: {expression}. The chat says {self.texts('[part~=panel]')}") from None

    def find(self, selector, name=""):
        element = f"{_all(selector, name)}[0]"
        self.wait_for(element)
        return element

    def texts(self, selector):
        return self.driver.evaluate(f"{_all(selector)}.map(element => element.textContent.trim())")

    def press(self, name):
        self.driver.click(self.find("button", name))

    def fill(self, label, text):
        self.driver.type(self.find("input, textarea", label), text)

    def sign_in(self, name):
        self.goto("/sign-in")
        self.press(name)
        self.find(".account", name)
        self.wait_for("location.pathname === '/' && document.readyState === 'complete'")

    def open_chat(self):
        self.driver.click(self.find("#ago-chat-button"))
        self.find("[role=log][aria-busy=false]")
        # A click misses while the panel is sliding in.
        self.wait_for(f"!{_all('[part~=panel]')}[0].getAnimations().length")

    def attach(self, path):
        self.driver.upload(self.find("[part~=composer] [type=file]"), str(path))
        self.find("[part~=composer]", path.name)

    def type(self, text):
        self.driver.type(self.find(BOX), text)

    def say(self, text):
        self.type(f"{text}\n")

    def reads(self, text):
        """Wait until the transcript holds `text`, and return all of the transcript."""
        self.wait_for(f"{_all('[role=log]')}[0]?.textContent.includes({json.dumps(text)})")
        return self.texts("[role=log]")[0]

    def settle(self):
        """Wait until no answer is being written."""
        self.find("[part~=composer] button", "Send")

    def problems(self):
        """The uncaught errors and breaches of the CSP since this was last asked."""
        noted = self.driver.evaluate("sessionStorage.problems ?? ''")
        self.driver.evaluate("sessionStorage.removeItem('problems')")
        return noted.splitlines()
