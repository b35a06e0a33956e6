"""A site's own brand: its markup in the panel, its changes at run time, its view of messages and its corners."""

import subprocess

import pytest
from playwright.sync_api import expect
from starlette.responses import Response

from ago_asgi.testing import Gate, Tool
from tests.support.recipes import ROOT, printed

from .tour import tour
from .widget import PHONE

SLOTS = '<ago-chat><b slot="header">Acme</b><a slot="footer" href="/terms">Terms</a></ago-chat>'
REACT_APP = """
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
const root = createRoot(document.querySelector("#app"));
window.render = (props) => root.render(<StrictMode>{props && <Support {...props} />}</StrictMode>);
render({ dark: false, path: "/login" });
"""
ROUND_CORNERS = """(panel) => [...document.querySelectorAll("#ago-wrapper *"), ...panel?.querySelectorAll("*") ?? []]
    .filter((element) => element.checkVisibility() && !element.matches(".typing i, .spinner"))
    .filter((element) => parseFloat(getComputedStyle(element).borderRadius) > 2)
    .map((element) => element.className || element.id || element.localName)"""


@pytest.mark.parametrize("placement", ["bubble", "inline"])
def test_the_slots_stand_in_place_of_the_title_and_under_the_message_box(load, placement):
    widget = load(body=SLOTS + "{widget}", placement=placement, title="Support")
    if placement == "bubble":
        widget.open()
    header, footer = widget.page.get_by_text("Acme"), widget.page.get_by_role("link", name="Terms")
    widget.ask()

    panel, box = widget.panel.bounding_box(), widget.input.bounding_box()
    assert panel["y"] < header.bounding_box()["y"] < widget.log.bounding_box()["y"]
    assert box["y"] + box["height"] < footer.bounding_box()["y"] < panel["y"] + panel["height"]
    expect(widget.part("title")).to_be_hidden()
    expect(widget.panel).to_have_accessible_name("Support")
    assert widget.violations() == []

    footer.press("Escape")
    expect(widget.panel).to_be_visible(visible=placement == "inline")


def test_the_guides_react_component_brands_hides_and_darkens_the_widget(start_pages, load):
    command = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--loader=jsx", "--jsx=automatic", "--format=esm"]
    source = printed("guide/front-ends.md", "Support.jsx") + REACT_APP
    bundle = subprocess.check_output([*command, "--external:/ago/*"], input=source.encode(), cwd=ROOT)
    pages = start_pages()
    pages.responses["/app.js"] = Response(bundle, media_type="text/javascript")
    pages.add(body='<div id="app"></div><script type="module" src="/app.js"></script>{widget}')
    widget = load(pages=pages)
    page = widget.page
    expect(page.locator("[slot=header]")).to_be_attached()
    expect(widget.launcher).to_be_hidden()

    page.evaluate("render({ dark: false, path: '/' })")
    widget.open().ask()
    expect(page.get_by_role("link", name="Terms")).to_be_visible()
    widget.input.fill("My draft")
    page.evaluate("render({ dark: true, path: '/' })")
    expect(widget.panel).to_have_css("background-color", "rgb(24, 26, 32)")
    expect(widget.input).to_be_focused()

    page.evaluate("render(null)")
    expect(widget.part("title")).to_be_visible()
    expect(widget.input).to_have_value("My draft")


def test_the_look_and_the_words_change_at_run_time_and_null_brings_back_the_tags(load, fake):
    widget = load(title="Support", prompt="Need help?", colors={"header": "rgb(4, 5, 6)"})
    expect(widget.page.locator("#ago-prompt")).to_contain_text("Need help?")
    widget.with_client("ago.updateWidget({ prompt: 'Besoin ?', colors: { button: 'rgb(1, 2, 3)' } })")
    expect(widget.page.locator("#ago-prompt")).to_contain_text("Besoin ?")
    expect(widget.launcher).to_have_css("background-color", "rgb(1, 2, 3)")
    gate = Gate()
    fake.script("One, ", gate, "two.")
    widget.open().send()
    expect(widget.answer).to_contain_text("One,")

    widget.with_client(
        "ago.updateWidget({ title: 'Aide', language: 'fr_FR', theme: ' Dark', strings: { you: 'Moi' } })"
    )
    expect(widget.part("title")).to_have_text("Aide")
    gate.open()
    expect(widget.answer.locator(".text")).to_have_text("One, two.")
    expect(widget.button("Envoyer")).to_be_visible()
    expect(widget.part("user")).to_contain_text("Moi")
    expect(widget.panel).to_have_css("color-scheme", "dark")
    expect(widget.part("header")).to_have_css("background-color", "rgb(4, 5, 6)")
    expect(widget.input).to_be_focused()

    widget.with_client("ago.updateWidget({ title: null, language: undefined })")
    expect(widget.part("title")).to_have_text("Support")
    expect(widget.button("Envoyer")).to_be_visible()


@pytest.mark.parametrize(
    ("options", "reason"),
    [("{ tittle: 'A' }", "no option"), ("{ theme: 'night' }", "auto, light, dark"), ("{ colors: 'red' }", "object")],
)
def test_a_wrong_change_is_refused_whole_with_the_reason(widget, options, reason):
    error = widget.with_client(
        f"try {{ ago.updateWidget({{ title: 'B', ...{options} }}) }} catch (e) {{ return e.message }}"
    )

    assert reason in error
    widget.ask()
    expect(widget.part("title")).to_have_text("Assistant")


def test_hiding_frees_the_page_and_showing_brings_the_chat_back_as_it_was(load, fake):
    widget = load(browser=PHONE).open()
    gate = Gate()
    fake.script("One, ", gate, "two.")
    widget.send()
    expect(widget.answer).to_contain_text("One,")
    widget.input.fill("My draft")

    widget.with_client("ago.hide(); ago.open()")
    expect(widget.panel).to_have_count(0)
    expect(widget.launcher).to_be_hidden()
    expect(widget.page.locator("body")).to_have_css("overflow", "visible")
    gate.open()

    widget.with_client("ago.show()")
    expect(widget.answer.locator(".text")).to_have_text("One, two.")
    expect(widget.input).to_have_value("My draft")
    expect(widget.input).to_be_visible()


def test_a_renderer_draws_its_roles_text_around_tool_calls_until_it_is_undone(widget, fake):
    fake.script("You said: **Before**")
    widget.ask("**Before**")
    widget.with_client("""
      const draw = ({ role, content }, { complete }) =>
        content.includes("built-in") ? undefined : new Text(`${role}: ${content}${complete ? "" : "…"}`);
      window.undo = ["user", "assistant"].map((role) => ago.registerRenderer({ role }, draw));
    """)
    texts = widget.part("text")
    expect(texts).to_have_text(["user: **Before**", "assistant: You said: **Before**"])

    gate = Gate()
    fake.script("The **built-in** view.", Tool("status_message", message="Looked"), "One", gate, " two")
    widget.send("Go")
    expect(texts.last).to_have_text("assistant: One…")
    gate.open()
    expect(texts.last).to_have_text("assistant: One two")
    expect(texts.locator("strong")).to_have_text(["built-in"])
    expect(widget.part("activity")).to_be_visible()

    widget.page.evaluate("undo.forEach((each) => each())")
    expect(texts).to_have_text(["**Before**", "You said: Before", "Go", "The built-in view.", "One two"])


def test_the_radius_reaches_every_corner(load, fake):
    widget = load(prompt="Need help?", head="<style>:root { --ago-radius: 2px }</style>")

    for state in tour(widget, fake):
        panel = widget.panel.element_handle() if state != "closed" else None
        assert widget.page.evaluate(ROUND_CORNERS, panel) == [], state


def test_a_long_word_in_the_teaser_leaves_its_cross_on_a_narrow_screen(load):
    widget = load(browser={**PHONE, "viewport": {"width": 360, "height": 640}}, prompt="Versicherungs" * 8)

    cross, teaser = (widget.page.locator(name).bounding_box() for name in ("#ago-prompt-close", "#ago-prompt"))
    assert 0 < teaser["x"] < cross["x"] + cross["width"] <= 340
