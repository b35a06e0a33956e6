"""What a server function asks the visitor, answered in the widget."""

from typing import Annotated, Literal

import pytest
from playwright.sync_api import expect
from pydantic import BaseModel, Field, SecretStr, field_validator, model_validator

from ago_asgi import Ask, Question
from ago_asgi.testing import FunctionCall
from tests.browser.panel.widget import PHONE, Widget

MARKUP = "<img src=x onerror=alert(1)>"
DAYS = {"mon": "Monday", "tue": f"Tuesday {MARKUP}"}


class Resident(BaseModel):
    name: str

    @field_validator("name")
    @classmethod
    def is_known(cls, name):
        if name == "Nobody":
            raise ValueError("We do not know them.")
        return name


class Address(BaseModel):
    city: str = Field(description=MARKUP)
    postcode: str
    residents: list[Resident]

    @field_validator("postcode")
    @classmethod
    def has_five_digits(cls, postcode):
        if len(postcode) != 5:
            raise ValueError(f"Not a postcode {MARKUP}")
        return postcode

    @model_validator(mode="after")
    def is_served(self):
        if self.city == "Atlantis":
            raise ValueError("We do not deliver there.")
        return self


class Login(BaseModel):
    user: str
    pin: SecretStr
    spare_codes: list[SecretStr]
    tokens: dict[str, SecretStr]


@pytest.fixture
def ran():
    return []


@pytest.fixture
def ask(start_pages, load_strictly, fake, ran):
    """Open the chat, and have the agent call one of these functions."""
    pages = start_pages()

    @pages.ago.function(confirm="Move it?")
    def move(
        address: Annotated[Address, Ask(lambda: Question(f"Where to? {MARKUP}", initial={"city": "Lyon"}))],
        day: Annotated[str, Ask(lambda: Question("Which day?", choices=DAYS))],
    ):
        """Move a delivery."""
        ran.append((address.model_dump(), day))

    @pages.ago.function
    def wrap(paper: Annotated[bool, Ask("In paper?")], ribbon: Annotated[Literal["red", "blue"], Ask("Ribbon?")]):
        """Wrap a gift."""
        ran.append((paper, ribbon))

    @pages.ago.function
    def unlock(login: Annotated[Login, Ask("Who are you?")]):
        """Unlock an account."""
        ran.append(login.pin.get_secret_value())

    def call(function, *, browser=None, **page):
        pages.add(**page)
        widget = load_strictly(pages=pages, browser=browser)
        fake.script("One moment.", FunctionCall(f"host__{function}"), "That is all.")
        widget.send()
        expect(widget.part("question")).to_be_visible()
        return widget

    return call


def fill_in(widget, **texts):
    for label, text in texts.items():
        widget.log.get_by_label(label).fill(text)


def test_a_form_a_choice_and_an_approval_each_survive_a_reload(ask, ran):
    widget = ask("move")
    field, reload = widget.log.get_by_label, widget.page.reload
    expect(field("City")).to_have_value("Lyon")
    fill_in(widget, Postcode="69001", Name=MARKUP)
    reload()
    expect(field("Name")).to_have_value(MARKUP)
    widget.button("Submit").dblclick()
    expect(widget.button("Monday")).to_be_visible()
    reload()
    widget.button(DAYS["tue"]).click()
    expect(widget.button("Confirm")).to_be_visible()
    reload()
    widget.button("Confirm").click()

    cards = [
        f"Where to? {MARKUP}CityLyonPostcode69001Residents 1 \u203a Name{MARKUP}Sent",
        f"Which day?{DAYS['tue']}Sent",
        "Move it?Confirmed",
        "MoveDone",
    ]
    for look in (lambda: None, reload):
        look()
        expect(widget.button("Copy answer")).to_be_visible()
        expect(widget.part("tool")).to_have_text(cards)
    expect(widget.log.locator("img")).to_have_count(0)
    assert ran == [({"city": "Lyon", "postcode": "69001", "residents": [{"name": MARKUP}]}, "tue")]


def test_the_servers_reasons_stand_at_their_fields_and_the_first_has_the_focus(ask, ran):
    widget = ask("move", browser=PHONE, html='lang="en" dir="rtl"')
    field = widget.log.get_by_label
    fill_in(widget, City="Atlantis", Postcode="1", Name="Nobody")
    field("City").press("Enter")

    expect(field("Postcode")).to_be_focused()
    expect(field("Postcode")).to_have_accessible_description(f"Not a postcode {MARKUP}")
    expect(field("Name")).to_have_accessible_description("We do not know them.")
    assert widget.violations() == []
    fill_in(widget, Postcode="69001", Name="Anna")
    expect(widget.log.locator("[aria-invalid]")).to_have_count(0)
    field("Name").press("Enter")
    expect(widget.log.get_by_text("We do not deliver there.")).to_be_focused()

    widget.page.reload()
    expect(field("City")).to_have_value("Atlantis")
    widget.button("Decline").click()
    expect(widget.part("card")).to_have_text(f"Where to? {MARKUP}Declined")
    expect(widget.button("Copy answer")).to_be_visible()
    assert (ran, "Atlantis" in stored(widget)) == ([], False)


def test_choices_are_answered_by_keyboard_and_a_double_click_answers_only_one_question(ask, ran):
    widget = ask("wrap")
    expect(widget.part("option")).to_have_text(["Yes", "No"])
    assert widget.violations() == []
    widget.button("Yes").focus()
    widget.page.keyboard.press("Tab")
    widget.page.keyboard.press("Enter")
    # The second click of a double click, which finds the next question under the pointer.
    widget.button("red").dispatch_event("click", {"detail": 2})
    widget.page.keyboard.press("Tab")
    expect(widget.button("red")).to_be_focused()
    widget.page.keyboard.press("Tab")
    widget.page.keyboard.press("Space")

    expect(widget.answer).to_contain_text("That is all.")
    assert ran == [(False, "blue")]


def test_two_tabs_answer_in_turn_and_neither_shows_what_it_did_not_send(ask, ran):
    widget = ask("move")
    other = Widget(widget.page.context.new_page(), widget.pages)
    other.page.goto("/")
    other.launcher.click()
    fill_in(widget, Postcode="11111", Name="Unsent")
    fill_in(other, Postcode="69001", Name="Anna")
    other.button("Submit").click()
    widget.button("Monday").click()
    other.button("Decline").and_(other.page.locator("[aria-label='Move it?'] button")).click()

    for look in (lambda: None, widget.page.reload):
        look()
        expect(widget.button("Copy answer")).to_be_visible()
        expect(widget.part("tool")).to_have_text(
            [f"Where to? {MARKUP}Sent", "Which day?MondaySent", "Move it?Declined"]
        )
    assert ran == []


def stored(widget):
    return widget.page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def test_a_secret_is_neither_stored_nor_shown_wherever_it_is_in_the_form(ask, ran):
    widget = ask("unlock")
    secrets = {"Pin": "hunter2", "Spare codes": "hunter3", "Tokens": '{"a": "hunter4"}'}
    fill_in(widget, **secrets, User="anna")
    assert ("anna" in stored(widget), "hunter" in stored(widget)) == (True, False)
    widget.page.reload()
    expect(widget.log.get_by_label("User")).to_have_value("anna")
    expect(widget.log.get_by_label("Pin")).to_have_value("")
    fill_in(widget, **secrets)
    widget.button("Submit").click()

    expect(widget.answer).to_contain_text("That is all.")
    expect(widget.part("details")).to_have_text("UserannaPin••••••••Spare codes••••••••Tokens••••••••")
    assert (ran, "hunter" in stored(widget)) == (["hunter2"], False)
