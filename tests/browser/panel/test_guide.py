"""The examples of docs/guide/widget.md run as they are printed, and the reference agrees with the widget."""

import re
from pathlib import Path

import jinja2
import pytest
from playwright.sync_api import expect

from ago_asgi import ConfigurationError
from ago_asgi.testing import Tool
from tests.support.recipes import code_blocks

from .tour import tour

ROOT = Path(__file__).parents[3]
GUIDE = (ROOT / "docs/guide/widget.md").read_text()
REFERENCE = (ROOT / "docs/reference/widget.md").read_text()


def section(heading, page=GUIDE):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#+ |\Z)", page, re.S | re.M)[1]


def example(heading, language):
    return re.search(rf"```{language}\n(.*?)```", section(heading), re.S)[1]


def names_in(heading, column=0):
    rows = [line.split("|")[1:] for line in section(heading, REFERENCE).splitlines() if line.startswith("|")]
    return {name for row in rows for name in re.findall(r"`(.+?)`", row[column])}


@pytest.fixture
def load_example(start_pages, load):
    def load_page(heading, language="jinja", **page):
        pages, environment = start_pages(), jinja2.Environment()
        pages.ago.install(environment)
        pages.add(body=environment.from_string(example(heading, language)).render(csp_nonce="abc123"), **page)
        return load(pages=pages)

    return load_page


def test_the_snippet_with_the_style_sheet(load_example):
    widget = load_example("The widget", head=f"<style>{example('Your own look', 'css')}</style>").open()

    expect(widget.part("welcome").locator("strong")).to_have_text("delivery")
    expect(widget.launcher).to_have_css("background-color", "rgb(35, 73, 59)")
    expect(widget.input).to_have_css("font-family", "Georgia, serif")
    expect(widget.panel).to_have_css("border-radius", "4px")
    expect(widget.part("title")).to_have_css("text-transform", "uppercase")


def test_the_handwritten_tag_with_its_attributes(load_example):
    widget = load_example("The widget", "html").open()

    expect(widget.part("title")).to_have_text("Support")
    expect(widget.button("Attach files")).to_have_count(0)


def test_the_slots_with_the_change_at_run_time_and_the_moved_launcher(load_example):
    script = f'<script type="module">{example("Changes at run time", "js")}</script>'
    widget = load_example("Your own header and footer", head=f"{script}<style>{example('Placements', 'css')}</style>")
    widget.open()

    expect(widget.page.get_by_role("dialog", name="Night desk")).to_have_css("color-scheme", "dark")
    expect(widget.page.get_by_role("link", name="terms")).to_be_visible()
    expect(widget.launcher).to_have_css("background-color", "rgb(159, 212, 189)")
    expect(widget.panel).to_have_css("bottom", "158px")


def test_the_inline_panel(load_example):
    widget = load_example("Placements")

    expect(widget.page.get_by_role("complementary").get_by_role("textbox")).to_be_visible()


def test_another_language_and_a_tools_label(load_example, fake):
    widget = load_example("Languages").open()
    fake.script(Tool("status_message", tool_name="track_parcel", tool_display_name="Tracking"))
    widget.input.fill("Hallo")
    widget.button("Senden").click()

    expect(widget.part("activity")).to_contain_text("Paket wird gesucht")
    expect(widget.panel).to_have_attribute("lang", "de")


def test_the_microphone_button(load_example, fake):
    fake.configure(speech_to_text_enabled=True)

    expect(load_example("Dictation").open().part("dictate")).to_be_visible()


def test_the_tag_of_the_guide_to_migrating(load):
    widget = load(body=code_blocks("guide/migrating.md", "html")[0]).open()

    expect(widget.part("title")).to_have_text("Support")
    expect(widget.launcher).to_have_css("background-color", "rgb(0, 187, 85)")


def test_the_nonce_policy(load_example):
    name, policy = example("Content security policy", "http").strip().split(": ")
    widget = load_example("Content security policy", headers={name: policy}).open()
    widget.ask()

    expect(widget.panel).to_have_css("width", "400px")


def test_the_tables_list_every_option_colour_and_variable(start_pages):
    ago = start_pages().ago
    with pytest.raises(ConfigurationError) as options:
        ago.widget(unknown=1)
    with pytest.raises(ConfigurationError) as colours:
        ago.widget(colors={"unknown": "red"})
    styles = "".join((ROOT / "static/src" / name).read_text() for name in ("loader/launcher.css", "panel/panel.css"))

    assert names_in("Options") == set(re.findall(r"\w+", str(options.value).partition("It has")[2]))
    assert names_in("Colours") == set(re.findall(r"'(\w+)'", str(colours.value).partition("should be")[2]))
    variables = names_in("Variables") | names_in("Colours", 1)
    assert variables == set(re.findall(r"var\((--ago-[\w-]+)", styles))


def test_the_table_of_strings_lists_every_key():
    tables = [
        re.search(r"export const ENGLISH = \{(.*?)\};", path.read_text(), re.S)[1]
        for path in (ROOT / "static/src").rglob("strings.js")
    ]
    keys = {key for table in tables for key in re.findall(r'(?:^|",) *(\w+):', table, re.M)}

    assert names_in("Strings", 1) == keys | {"oldBrowser", "nudgeAccepted"}


def test_the_starters(load_example):
    widget = load_example("Starters").open()
    widget.button("Returns").click()

    expect(widget.answer).to_contain_text("You said: How do I return an item?")


def test_every_listed_part_exists(load, fake):
    widget = load(prompt="Need help?", welcome="# Hello")
    missing = names_in("Parts")
    assert "panel" in missing

    for _ in tour(widget, fake):
        missing -= set(widget.page.locator("[part]").evaluate_all("all => all.flatMap(({ part }) => [...part])"))
    assert missing == set()
