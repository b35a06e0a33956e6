"""Forms as pydantic describes them, filled in as people type."""

from datetime import time
from decimal import Decimal
from enum import Enum
from typing import Literal

from playwright.sync_api import expect
from pydantic import BaseModel, Field, SecretStr

from ago_asgi.testing import FunctionCall, Gate, Tool
from tests.browser.panel.samples import RETURN_FORM


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


class Address(BaseModel):
    city: str
    country: str = "FR"


class Line(BaseModel):
    item: str
    price: Decimal


class ByCard(BaseModel):
    kind: Literal["card"]
    holder: str


class ByTransfer(BaseModel):
    kind: Literal["transfer"]
    iban: str


class Order(BaseModel):
    speed: Speed
    shipping: Address
    billing: Address | None = None
    lines: list[Line] = Field(min_length=1, max_length=2)
    payment: ByCard | ByTransfer = Field(discriminator="kind")
    note: str | None
    gift: bool | None = None
    greeting: str = "Hello"
    at: time
    box: tuple[int, int]


class Part(BaseModel):
    name: str
    inner: "Part | None" = None


class Login(BaseModel):
    email: str = Field(json_schema_extra={"format": "email"})
    key: SecretStr


def show(widget, fake, schema):
    fake.script(Tool("form", message="Details", form_schema=schema))
    widget.ask()


def submit(widget, fake):
    widget.button("Submit").click()
    expect(widget.part("card")).to_contain_text("Sent")
    return fake.requests_to("/submit")[-1].body["formData"]


def group(widget, name):
    return widget.log.get_by_role("group", name=name, exact=True)


def test_a_pydantic_model_is_drawn_whole_and_accepts_what_is_sent(load_strictly, fake):
    widget = load_strictly()
    show(widget, fake, Order.model_json_schema())
    field = widget.log.get_by_label
    field("Speed").select_option("fast")
    group(widget, "Shipping").get_by_label("City").fill("Lyon")
    widget.button("Add to Lines").click()
    expect(group(widget, "Lines 2").get_by_label("Item")).to_be_focused()
    expect(widget.button("Add to Lines")).to_be_hidden()
    group(widget, "Lines 2").get_by_label("Item").fill("Bell")
    group(widget, "Lines 2").get_by_label("Price").fill("9.90")
    widget.button("Remove Lines 1").click()
    widget.log.get_by_role("combobox", name="Payment").select_option("By transfer")
    field("Iban").fill("FR76")
    field("Greeting").clear()
    widget.log.locator("[type=time]").fill("09:30")
    widget.button("Submit").click()
    expect(widget.log.get_by_text("This is required.")).to_have_count(2)
    assert widget.violations() == []
    for box in group(widget, "Box").get_by_role("textbox").all():
        box.fill("3")

    sent = submit(widget, fake)

    assert sent == {
        "speed": "fast",
        "shipping": {"city": "Lyon", "country": "FR"},
        "lines": [{"item": "Bell", "price": 9.9}],
        "payment": {"kind": "transfer", "iban": "FR76"},
        "note": None,
        "greeting": "",
        "at": "09:30:00",
        "box": [3, 3],
    }
    assert Order.model_validate(sent).billing is None
    expect(widget.part("details")).to_contain_text("Shipping › CityLyon")
    expect(widget.part("details")).to_contain_text("Lines 1 › Price9.9Payment › KindtransferPayment › IbanFR76")


def test_a_model_that_holds_itself_unfolds_as_far_as_the_visitor_goes(widget, fake):
    show(widget, fake, Part.model_json_schema())
    widget.log.get_by_label("Name").fill("Wheel")
    widget.button("Add to Inner").click()
    widget.page.keyboard.type("Hub")

    assert submit(widget, fake) == {"name": "Wheel", "inner": {"name": "Hub"}}


def test_numbers_are_read_by_the_pages_language(load, fake):
    widget = load(html='lang="nl"').open()
    numbers = {"price": {"type": "number"}, "count": {"type": "integer"}, "rate": {"type": "number", "default": 1.234}}
    show(widget, fake, {"properties": numbers})
    expect(widget.log.get_by_label("Rate")).to_have_value("1,234")
    widget.log.get_by_label("Price").fill("1.500")
    widget.log.get_by_label("Count").fill("1,000")
    widget.button("Submit").click()
    problem = "This could mean 1000 or 1. Enter the one that you mean."
    expect(widget.log.get_by_label("Count")).to_have_accessible_description(problem)
    widget.log.get_by_label("Count").fill("1.000")

    assert submit(widget, fake) == {"price": 1500, "count": 1000, "rate": 1.234}


def test_a_time_that_the_clocks_skip_is_refused(load, fake):
    widget = load(browser={"timezone_id": "Europe/Paris"}).open()
    show(widget, fake, {"properties": {"when": {"format": "date-time"}}})
    widget.log.get_by_label("When").fill("2030-03-31T02:30")
    widget.button("Submit").click()

    expect(widget.log.get_by_text("This time does not exist")).to_be_visible()


def test_an_address_and_a_password_go_as_typed_and_the_password_is_neither_shown_nor_stored(widget, fake):
    show(widget, fake, Login.model_json_schema())
    widget.log.get_by_label("Email").press_sequentially("anna@müller.de")
    widget.log.get_by_label("Key").fill(" hunter2 ")
    stored = "JSON.stringify([sessionStorage, localStorage])"
    assert "hunter2" not in widget.page.evaluate(stored)

    assert submit(widget, fake) == {"email": "anna@müller.de", "key": " hunter2 "}
    widget.page.reload()
    expect(widget.part("details")).to_have_text("Emailanna@müller.deKey••••••••")
    assert "hunter2" not in widget.page.evaluate(stored)


def fill_return_form(widget):
    widget.log.get_by_label("Email").fill("alice@example.com")
    widget.log.get_by_label("Reason").select_option("Damaged")
    widget.log.get_by_label("Manual").check()


def test_a_filled_form_survives_the_end_of_the_session_and_a_page_load(widget, fake):
    show(widget, fake, RETURN_FORM)
    fill_return_form(widget)
    widget.page.request.get("/sign-out")
    widget.button("Submit").click()
    expect(widget.part("card")).to_have_count(0)
    widget.page.request.get("/sign-in/alice")
    widget.page.reload()

    sent = submit(widget, fake)

    assert (sent["email"], sent["reason"], sent["extras"]) == ("alice@example.com", "Damaged", ["Manual"])


def test_a_form_that_was_sent_while_the_answer_ran_stays_answered_after_a_reload(widget, fake):
    gate = Gate()
    fake.script(Tool("form", form_schema=RETURN_FORM), gate, "Thanks.")
    widget.send()
    fill_return_form(widget)
    submit(widget, fake)
    widget.page.reload()
    expect(widget.part("details")).to_contain_text("alice@example.com")
    gate.open()

    expect(widget.answer).to_contain_text("Thanks.")
    expect(widget.button("Submit")).to_have_count(0)


def test_a_form_whose_reply_was_lost_closes_with_what_was_sent(widget, fake):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    show(widget, fake, RETURN_FORM)
    fill_return_form(widget)
    widget.page.route("**/submit?*", lose_the_reply, times=1)
    widget.button("Submit").click()

    expect(widget.part("details")).to_contain_text("alice@example.com")
    assert len(fake.requests_to("/submit")) == 1


def test_a_helper_or_a_collector_that_could_not_submit_reads_failed(load, fake):
    widget = load(body="<form><input name=code required></form>{widget}").open()
    widget.with_client("""
        const [{ submitForm }, { createFormCollector }] = await Promise.all(
            [import("/ago/helpers.js"), import("/ago/client.js")]);
        ago.register(submitForm);
        const schema = { properties: { seats: { type: "integer" } }, required: ["seats"] };
        createFormCollector({ name: "quote", description: "A quote", schema, submit: "/nowhere" }).install(ago);""")
    fake.script(FunctionCall("submitForm", {"selector": "form"}), FunctionCall("update_quote", {"seats": 2}), "Sorry.")
    widget.ask()

    expect(widget.part("activity")).to_have_text(["Submit formFailed", "Update quoteFailed"])
