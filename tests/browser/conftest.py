import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


# Playwright's sync API keeps an event loop running in this thread, so it must end before any async test starts.
@pytest.fixture(scope="package")
def launch():
    """Starts a Chromium that reaches loopback only."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "Install Chromium, or run scripts/test."
    with sync_playwright() as playwright:
        # `plain.test` is a name that the browser does not treat as secure, unlike loopback.
        arguments = ["--host-resolver-rules=MAP plain.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield partial(playwright.chromium.launch, executable_path=executable, args=[*arguments, "--no-proxy-server"])


@pytest.fixture(scope="package")
def chromium(launch):
    """Chromium's headless shell, which opens a profile in under half the time."""
    executable = shutil.which("chromium-headless-shell")
    assert executable, "Install Chromium's headless shell, or run scripts/test."
    with launch(executable_path=executable) as browser:
        yield browser


@pytest.fixture
def new_context(chromium):
    """Open a fresh browser profile. An uncaught error in any of its pages fails the test."""
    contexts, errors = [], []

    def open_context(**options):
        context = chromium.new_context(**options)
        context.set_default_timeout(20_000)
        context.on("weberror", lambda error: errors.append(error.error))
        contexts.append(context)
        return context

    yield open_context
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_context):
    return new_context().new_page()
