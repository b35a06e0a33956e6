"""Placements, themes, colours, languages and direction."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import FunctionCall

from .widget import PHONE

DESKTOP = {"viewport": {"width": 1000, "height": 800}}
WHITE, DARK = "rgb(255, 255, 255)", "rgb(24, 26, 32)"


@pytest.mark.parametrize(
    ("placement", "box"), [("bubble", [580, 88, 400, 624]), ("left", [0, 0, 400, 800]), ("right", [600, 0, 400, 800])]
)
def test_each_floating_placement_stands_in_its_place(load, placement, box):
    widget = load(browser=DESKTOP, placement=placement).open()

    assert list(widget.panel.bounding_box().values()) == box
    widget.button("Close chat").click()
    expect(widget.panel).to_be_hidden()
    expect(widget.launcher).to_be_focused()


@pytest.mark.parametrize(
    "body",
    ['<div id="spot">{widget}</div>', '<div id="spot"><ago-chat></ago-chat></div><footer>Footer</footer>{widget}'],
)
def test_an_inline_chat_fills_its_place_in_the_page_with_no_launcher(load, body):
    widget = load(head="<style>#spot { width: 500px; --ago-height: 400px }</style>", body=body, placement="inline")
    widget.ask()

    assert widget.panel.bounding_box() == widget.page.locator("#spot").bounding_box()
    assert widget.panel.bounding_box()["height"] == 400
    expect(widget.launcher).to_be_hidden()
    expect(widget.button("Close chat")).to_be_hidden()
    assert widget.violations() == []


def test_on_a_phone_the_panel_is_a_full_screen_dialog_that_a_link_leaves(load, fake):
    widget = load(browser=PHONE, body='<nav><a href="/" id="behind">Home</a></nav>{widget}').open()
    fake.script("See [the terms](#terms).")
    widget.ask()

    assert list(widget.panel.bounding_box().values()) == [0, 0, 375, 720]
    expect(widget.page.locator("body")).to_have_class("ago-chat-open")
    widget.page.locator("#behind").focus()
    expect(widget.input).to_be_focused()
    assert widget.violations() == []

    widget.page.set_viewport_size(DESKTOP["viewport"])
    expect(widget.panel).to_have_css("width", "400px")
    widget.page.set_viewport_size(PHONE["viewport"])
    widget.page.reload()
    expect(widget.log).to_be_focused()
    widget.log.get_by_role("link").click()
    expect(widget.panel).to_be_hidden()
    expect(widget.page.locator("body")).to_have_class("")


@pytest.mark.parametrize("browser", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_the_panel_closes_only_if_it_would_hide_the_page_that_the_agent_opens(start_pages, load, fake, browser):
    pages = start_pages()
    for path in ("/", "/orders/7"):
        pages.add(path, routes=[{"name": "order", "path": "/orders/{order_id}"}])
    widget = load(pages=pages, browser=browser).open()
    fake.script(FunctionCall("navigateToPage", {"page": "order", "order_id": "7"}), "Here it is.")
    widget.send()

    widget.page.wait_for_url("**/orders/7")
    expect(widget.part("text").last).to_have_text("Here it is.")
    expect(widget.panel).to_be_visible(visible=browser is DESKTOP)


@pytest.mark.parametrize(("theme", "dark_when"), [("auto", ["dark"]), ("light", []), ("dark", ["light", "dark"])])
def test_the_theme_follows_the_system_unless_it_is_set(load, theme, dark_when):
    widget = load(theme=theme, colors={"button": f"light-dark({WHITE}, {DARK})"}).open()

    for scheme in ("light", "dark"):
        widget.page.emulate_media(color_scheme=scheme)
        for part in (widget.panel, widget.launcher, widget.part("avatar")):
            expect(part).to_have_css("background-color", DARK if scheme in dark_when else WHITE)


def test_every_colour_key_paints_its_part_and_a_page_can_restyle_parts(load):
    keys = [
        "button",
        "header",
        "background",
        "font",
        "agentMessage",
        "agentMessageFont",
        "userMessage",
        "userMessageFont",
    ]
    colors = {key: f"rgb({number}, 0, 0)" for number, key in enumerate(keys)}
    css = "<style>:root { --ago-radius: 3px } ago-chat::part(title) { letter-spacing: 2px }</style>"
    widget = load(colors=colors, head=css).open()
    widget.ask()

    agent, user = widget.answer.locator(".text"), widget.part("user").locator(".text")
    backgrounds = [widget.launcher, widget.part("header"), widget.panel]
    painted = [widget.style(part, "background-color") for part in backgrounds] + [widget.style(widget.panel, "color")]
    painted += [widget.style(bubble, name) for bubble in (agent, user) for name in ("background-color", "color")]
    assert painted == list(colors.values())
    expect(widget.panel).to_have_css("border-radius", "3px")
    expect(widget.part("title")).to_have_css("letter-spacing", "2px")


@pytest.mark.parametrize("color", ["#fde047", "#0b1f3a"])
def test_text_stays_readable_on_a_sites_own_colours(load, color):
    widget = load(colors=dict.fromkeys(["button", "header", "agentMessage", "userMessage"], color)).open()
    widget.ask()

    assert widget.violations() == []


def test_the_pages_own_styles_do_not_reach_the_widget(load):
    hostile = """<style>html { font-size: 40px } * { color: red; font: italic 30px serif; text-transform: uppercase;
        letter-spacing: 5px; text-align: right }
        button, span, div, dialog { padding: 30px; margin: 9px; border: 5px solid;
        min-width: 300px; background: lime }</style>"""
    looks = []
    for head in ("", hostile):
        widget = load(head=head, welcome="Hello").open()
        widget.page.mouse.move(0, 0)
        expect(widget.launcher).to_have_css("scale", "none")
        parts = [widget.launcher, widget.panel, widget.part("title"), widget.part("text"), widget.input]
        names = ["color", "font", "text-transform", "letter-spacing", "background-color"]
        looks.append([(part.bounding_box(), [widget.style(part, name) for name in names]) for part in parts])

    assert looks[0] == looks[1]


def test_the_title_welcome_placeholder_and_agent_name_show_as_text(load, fake):
    widget = load(title="<i>Help</i>", welcome="Hi, **ask** <b>me</b>", placeholder='Say "hi"').open()
    fake.script({"agent": {"id": "a", "name": "sales", "display_name": "<u>Sam</u>"}}, "Hello")
    widget.ask("<img src=x>")

    expect(widget.part("title")).to_have_text("<i>Help</i>")
    expect(widget.part("welcome")).to_have_text("Hi, ask <b>me</b>")
    expect(widget.input).to_have_attribute("placeholder", 'Say "hi"')
    expect(widget.answer.locator("[part=author]")).to_have_text("<u>Sam</u>")
    expect(widget.part("user")).to_contain_text("<img src=x>")


def test_a_french_page_gets_french_and_any_string_can_be_replaced(load, fake):
    widget = load(html='lang="fr-FR"', strings={"send": "Go", "noHistory": "Rien", "launcher": "Aide"}).open()
    fake.reply_next(429, {"error": {"code": "slow_down", "message": "English"}}, {"retry-after": "120"})
    widget.input.fill("Bonjour")
    widget.button("Go").click()

    expect(widget.alert).to_have_text("Vous allez trop vite. Vous pourrez réessayer dans 2 minutes.")
    expect(widget.launcher).to_have_accessible_name("Aide")
    expect(widget.panel).to_have_attribute("lang", "fr-FR")
    widget.button("Historique").click()
    expect(widget.part("history")).to_contain_text("Rien")


@pytest.mark.parametrize("page", [{"html": 'lang="ar" dir="rtl"'}, {"language": "he"}])
def test_a_right_to_left_page_or_language_mirrors_the_layout(load, page):
    widget = load(browser=DESKTOP, **page).open()
    widget.ask("שלום")

    def left_of(locator):
        return locator.bounding_box()["x"]

    assert left_of(widget.panel) == 20
    assert left_of(widget.button("Send")) < left_of(widget.input)
    assert left_of(widget.part("user").locator(".text")) < 50
    expect(widget.answer.locator(".text")).to_have_css("direction", "ltr")


def test_a_wide_table_scrolls_rather_than_stacking_a_sentence_word_by_word(widget, fake):
    sentence = "It was held at the depot as the address was not all there"
    fake.script("| Column " * 7 + "|\n" + "|-" * 7 + f"|\n| {sentence} |")
    widget.ask()

    assert widget.log.get_by_role("cell", name=sentence).bounding_box()["height"] < 100
    assert widget.log.evaluate("log => log.scrollWidth === log.clientWidth")
