"""The widget beside a page's other scripts and its CSS, in Chromium, Firefox and WebKit, with the real libraries."""

import subprocess
from functools import cache
from pathlib import Path

import pytest
from starlette.responses import FileResponse, Response

from tests.browser.panel.conftest import Pages
from tests.support.recipes import ROOT
from tests.support.site import make_ago

from .tab import BOX, Tab

HERE = Path(__file__).parent
LOG = "findAll('[role=log]')[0]"


@cache
def radix_dialog():
    command = [ROOT / "node_modules/.bin/esbuild", "--bundle", "--minify", "--jsx=automatic", HERE / "radix-dialog.jsx"]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout


@pytest.fixture
def open_page(driver, start_site, fake):
    pages = Pages(start_site, make_ago(fake.base_url))
    pages.responses["/watch.js"] = FileResponse(HERE / "watch.js")
    pages.responses["/radix.js"] = Response(radix_dialog(), media_type="text/javascript")
    tab = Tab(driver, pages.address)

    def open_with(query="", head="", **page):
        pages.add(head=f'<script src="/watch.js"></script>{head}', **page)
        tab.goto("/")
        driver.evaluate("fetch('/sign-in/alice').then(() => null)")
        tab.goto(f"/{query}")
        return tab

    yield open_with
    problems = tab.problems()
    driver.goto("about:blank")
    assert problems == []


def scroll_a_long_answer_up(tab, fake):
    fake.script("A paragraph.\n\n" * 60, "The end.")
    tab.say("Hello")
    tab.reads("The end.")
    tab.find("button", "Copy answer")
    pages_place = tab.driver.evaluate("scrollY")

    tab.driver.wheel(LOG, -300)

    tab.find("button", "Go to the latest message")
    assert tab.driver.evaluate("scrollY") == pages_place


def test_under_lenis_the_wheel_scrolls_the_transcript_and_not_the_page(open_page, fake):
    lenis = '<script src="/npm/lenis/dist/lenis.min.js"></script><style>main { height: 5000px }</style>'
    tab = open_page(head=lenis, body="{widget}<script>scrollTo(0, 900); new Lenis({ autoRaf: true })</script>")
    tab.open_chat()

    scroll_a_long_answer_up(tab, fake)


@pytest.mark.parametrize("query", ["", "?modeless"])
def test_a_half_filled_radix_dialog_stays_while_the_visitor_uses_the_chat(open_page, fake, query):
    tab = open_page(query, body='<div id="app"></div><script src="/radix.js"></script>{widget}')
    tab.press("Edit address")
    tab.fill("Street", "1 High St")

    tab.open_chat()
    tab.driver.click("street")
    tab.press("New chat")
    tab.wait_for(f"{tab.find(BOX)}.matches(':focus')")
    scroll_a_long_answer_up(tab, fake)
    tab.driver.escape()

    tab.wait_for("!findAll('[part~=panel]').length")
    assert tab.driver.evaluate("[window.street?.value, saved]") == ["1 High St", "1 High St"]


def test_the_launcher_keeps_its_look_when_the_page_assigns_its_own_style_sheets(open_page):
    tab = open_page(colors={"button": "rgb(1, 2, 3)"})
    launcher = tab.find("#ago-chat-button")

    for _ in range(2):
        tab.driver.evaluate("void (document.adoptedStyleSheets = [(window.own = new CSSStyleSheet())])")
        tab.wait_for(f"{launcher}.offsetWidth === 56")
        tab.wait_for(f"getComputedStyle({launcher}).backgroundColor === 'rgb(1, 2, 3)'")
        assert tab.driver.evaluate("document.adoptedStyleSheets.includes(own)")


def test_an_inline_tag_in_a_form_leaves_the_form_its_own_default_button(open_page):
    form = """<form onsubmit="window.pressed = event.submitter.textContent; return false" oninput="edits++">
        <input aria-label="Search">{widget}<button>Go</button></form><script>edits = 0</script>"""
    tab = open_page(body=form, placement="inline")
    tab.type("Hello")

    tab.fill("Search", "a\n")

    tab.wait_for("window.pressed === 'Go'")
    assert tab.driver.evaluate("edits") == 1


def test_the_teaser_and_the_panel_follow_a_launcher_that_the_site_moves(open_page):
    moves = """<style>
        #ago-chat-button { bottom: 90px !important; right: 70px !important }
        .higher #ago-chat-button { bottom: 140px !important }
        .corner #ago-chat-button { inset: 30px auto auto 40px !important; width: 80px !important }
    </style>"""
    tab = open_page(head=moves, prompt="Need a hand?")

    def stands_beside_the_launcher(selector):
        boxes = f"[{tab.find('#ago-chat-button')}, {tab.find(selector)}]"
        for name, gaps in {
            "": "[launcher.top - own.bottom, launcher.right - own.right]",
            "higher": "[launcher.top - own.bottom, launcher.right - own.right]",
            "corner": "[own.top - launcher.bottom, own.left - launcher.left]",
        }.items():
            tab.driver.evaluate(f"document.body.className = '{name}'")
            measure = f"([launcher, own]) => {gaps}.map(Math.round).join() === '12,0' && own.bottom < innerHeight"
            tab.wait_for(f"({measure})({boxes}.map((element) => element.getBoundingClientRect()))")

    stands_beside_the_launcher("#ago-prompt")
    tab.open_chat()
    # Under the pointer the launcher is a little larger.
    tab.press("New chat")
    stands_beside_the_launcher("[part~=panel]")


def test_the_sites_own_header_and_footer_show_in_a_floating_panel_and_nowhere_else(open_page):
    slots = '<ago-chat><b slot="header">Acme</b><button slot="footer" onclick="read = 1">Terms</button></ago-chat>'
    tab = open_page(body=slots + "{widget}")
    tab.find("#ago-chat-button")
    assert tab.texts("[slot]") == []

    tab.open_chat()
    tab.press("Terms")

    tab.wait_for("window.read")
    assert tab.texts("[slot], [part~=title]") == ["Acme", "Terms"]
