"""The React components in the docs run as they are printed, with the real libraries."""

import subprocess
from functools import cache

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from ago_asgi.testing import FunctionCall, Gate
from tests.support.recipes import ROOT, printed
from tests.support.site import make_ago

PAGES = {"AiSdkChat": "guide/ai-sdk.md", "VendorChat": "guide/front-ends.md"}
RENDER = """
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
createRoot(document.querySelector("main")).render(<StrictMode><COMPONENT /></StrictMode>);
"""


@cache
def bundle(component):
    source = printed(PAGES[component], f"{component}.jsx") + RENDER.replace("COMPONENT", component)
    options = ["--bundle", "--loader=jsx", "--jsx=automatic", "--alias:@useago/sdk=ago-sdk-1.9.0", "--alias:ai=ai-6"]
    command = [ROOT / "node_modules/.bin/esbuild", *options]
    return subprocess.run(command, input=source.encode(), cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


@pytest.fixture
def ago(fake):
    return make_ago(fake.base_url)


@pytest.fixture
def send_through(ago, start_site, page):
    def send(component):
        routes = [
            Route("/", HTMLResponse('<!doctype html><main></main><script src="/app.js"></script>')),
            Route("/app.js", Response(bundle(component), media_type="text/javascript")),
        ]
        site = start_site(ago, routes=routes)
        page.request.get(f"{site}/sign-in/alice")
        page.goto(site)
        page.get_by_label("Message").fill("Cancel my order")
        page.keyboard.press("Enter")

    return send


def test_use_chat_draws_text_as_it_arrives(send_through, fake, page):
    gate = Gate()
    fake.script("It ships ", gate, "tomorrow.")

    send_through("AiSdkChat")

    expect(page.get_by_text("It ships", exact=True)).to_be_visible()
    gate.open()
    expect(page.get_by_text("It ships tomorrow.")).to_be_visible()


@pytest.mark.parametrize("component", ["AiSdkChat", "VendorChat"])
@pytest.mark.parametrize(("button", "cancelled"), [("Confirm", [7]), ("Decline", [])])
def test_a_component_settles_an_approval(ago, send_through, fake, page, component, button, cancelled):
    calls = []

    @ago.function(confirm="Cancel order {order_id}?")
    def cancel_order(order_id: int) -> str:
        """Cancel an order."""
        calls.append(order_id)
        return "Cancelled"

    fake.script("Let me look. ", FunctionCall("host__cancel_order", {"order_id": 7}), "That is settled.")

    send_through(component)
    page.get_by_text("Cancel order 7?").get_by_role("button", name=button).click()

    expect(page.get_by_text("That is settled.")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
    assert calls == cancelled
