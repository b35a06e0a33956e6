"""Chromium, Firefox and WebKit behind the same few commands. An element is named by a JavaScript expression.

Playwright drives only its own builds of Firefox and WebKit, so Debian's are driven by Puppeteer and Selenium.
"""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from functools import partialmethod
from pathlib import Path

from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys, Proxy, Remote, WebKitGTKOptions
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.file_detector import UselessFileDetector
from selenium.webdriver.remote.remote_connection import RemoteConnection
from urllib3.exceptions import ReadTimeoutError

from tests.support.servers import process, reserved_port

WIDTH, HEIGHT = 1200, 900


class DriverError(Exception):
    """A command failed, as one does while the page is being replaced."""


def program(name):
    path = shutil.which(name)
    assert path, f"Install {name}, or run scripts/test."
    return path


@contextmanager
def dead_end():
    """A port that refuses every connection. As a browser's proxy, it leaves the browser only loopback."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


class Puppeteer:
    def __init__(self, node):
        self._node = node

    def _command(self, *words):
        print(json.dumps(words), file=self._node.stdin, flush=True)
        reply = json.loads(self._node.stdout.readline())
        if "error" in reply:
            raise DriverError(reply["error"])
        return reply["value"]

    goto = partialmethod(_command, "goto")
    reload = partialmethod(_command, "reload")
    evaluate = partialmethod(_command, "evaluate")
    click = partialmethod(_command, "click")
    type = partialmethod(_command, "type")
    upload = partialmethod(_command, "upload")
    wheel = partialmethod(_command, "wheel")
    escape = partialmethod(_command, "escape")


class Selenium:
    def __init__(self, session):
        self._session = session
        self._wheeled = 0
        self.goto = session.get
        self.reload = session.refresh

    def evaluate(self, expression):
        try:
            return self._session.execute_script(f"return {expression}")
        except WebDriverException as error:
            raise DriverError(error.msg) from error

    def click(self, expression):
        self.evaluate(expression).click()

    def type(self, expression, text):
        self.evaluate(expression).send_keys(text.replace("\n", Keys.ENTER))

    def upload(self, expression, path):
        self.evaluate(expression).send_keys(path)

    def wheel(self, expression, distance):
        box = self.evaluate(f"{expression}.getBoundingClientRect().toJSON()")
        origin = ScrollOrigin.from_viewport(int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2))
        # WebKit's driver takes each distance as a total for the session.
        self._wheeled += distance
        ActionChains(self._session).scroll_from_origin(origin, 0, self._wheeled).perform()

    def escape(self):
        ActionChains(self._session).send_keys(Keys.ESCAPE).perform()


@contextmanager
def _puppeteer(**options):
    options["defaultViewport"] = {"width": WIDTH, "height": HEIGHT}
    command = ["node", Path(__file__).with_name("puppeteer.js"), json.dumps(options)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as node:
        yield Puppeteer(node)


@contextmanager
def chromium():
    with dead_end() as port:
        # Chromium's sandbox cannot start as root, which is what a container runs as.
        arguments = ["--no-sandbox", f"--proxy-server=127.0.0.1:{port}", "--disable-component-update"]
        with _puppeteer(executablePath=program("chromium"), args=arguments) as driver:
            yield driver


@contextmanager
def firefox():
    with dead_end() as port:
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.http": "127.0.0.1",
            "network.proxy.http_port": port,
            "network.proxy.ssl": "127.0.0.1",
            "network.proxy.ssl_port": port,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
            "network.trr.mode": 5,
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "app.update.disabledForTesting": True,
            "app.normandy.enabled": False,
            "extensions.update.enabled": False,
            "media.gmp-manager.updateEnabled": False,
            "datareporting.policy.dataSubmissionEnabled": False,
            "datareporting.healthreport.uploadEnabled": False,
            "toolkit.telemetry.enabled": False,
            "dom.push.connection.enabled": False,
        }
        executable = program("firefox-esr")
        with _puppeteer(browser="firefox", executablePath=executable, extraPrefsFirefox=preferences) as driver:
            yield driver


@contextmanager
def _virtual_display():
    """WebKitGTK has no headless mode. Xvfb picks a free display and prints its number."""
    # Without `-noreset` it restarts whenever its last client leaves, and turns away one that is just connecting.
    flags = ["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"]
    command = [program("Xvfb"), *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def webkit():
    """The driver waits for ever if its browser fails to come up, which is rare. It then gets a second start."""
    with ExitStack() as stack:
        try:
            driver = stack.enter_context(_webkit())
        except ReadTimeoutError:
            driver = stack.enter_context(_webkit())
        yield driver


@contextmanager
def _webkit():
    port = reserved_port()
    with dead_end() as proxy_port, _virtual_display() as display:
        proxy = f"127.0.0.1:{proxy_port}"
        options = WebKitGTKOptions()
        options.set_capability(
            "proxy", {"proxyType": "manual", "httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]}
        )
        environment = {
            **os.environ,
            "DISPLAY": display,
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        command = [program("WebKitWebDriver"), f"--port={port}"]
        connection = RemoteConnection(
            client_config=ClientConfig(f"http://127.0.0.1:{port}", proxy=Proxy({"proxyType": "DIRECT"}), timeout=40)
        )
        with (
            process(command, port, env=environment),
            # Any other detector sends a file to upload through a command that only Selenium Grid has.
            Remote(connection, options=options, file_detector=UselessFileDetector()) as session,
        ):
            session.set_window_size(WIDTH, HEIGHT)
            yield Selenium(session)
