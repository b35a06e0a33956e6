"""Tool calls that ask something of the visitor, and those that a page draws itself."""

from playwright.sync_api import expect

from ago_asgi.testing import FunctionCall, Gate, Tool

from .samples import RETURN_FORM


def test_a_form_checks_its_fields_and_submits_typed_values(widget, fake):
    fake.script(Tool("form", message="Return an item", form_schema=RETURN_FORM))
    widget.ask()
    field = widget.log.get_by_label
    expect(field("Quantity")).to_have_value("1")
    field("Quantity").fill("9")
    widget.button("Submit").click()

    expect(field("Email")).to_be_focused()
    expect(field("Email")).to_have_accessible_description("This is required. We send the label here.")
    expect(field("Quantity")).to_have_accessible_description("Enter 5 or less.")
    assert fake.requests_to("/submit") == []

    field("Email").fill("alice@example.com")
    field("Quantity").fill(" 2 ")
    field("Reason").select_option("Damaged")
    field("Manual").check()
    fake.reply_next(502, "Bad gateway")
    widget.button("Submit").click()
    expect(widget.alert).to_have_text("The assistant ran into a problem.")
    widget.button("Submit").click()

    expect(widget.part("card")).to_have_text(
        "Return an itemEmailalice@example.comQuantity2ReasonDamagedExtrasManualCollect it from my homeNoSent"
    )
    expect(widget.part("tool")).to_be_focused()
    values = {"email": "alice@example.com", "quantity": 2, "reason": "Damaged", "extras": ["Manual"], "pick_up": False}
    assert fake.last_request.body == {"formData": values}


# A schema, something wrong to type, what the form says to it, something right, and the value that it gives.
FIELDS = [
    ({"type": "number"}, "1,500", "This could mean 1500 or 1.5. Enter the one that you mean.", "1 000,5", 1000.5),
    ({"type": "integer"}, "1.5", "Enter a whole number.", "-3", -3),
    ({"type": "number", "exclusiveMinimum": 0}, "0", "Enter more than 0.", ".1", 0.1),
    ({"type": "number", "multipleOf": 0.1}, "0.35", "Enter a multiple of 0.1.", "0.3", 0.3),
    ({"anyOf": [{"type": "integer", "minimum": 2}, {"type": "null"}]}, "1", "Enter 2 or more.", "2", 2),
    ({"type": ["string", "null"], "minLength": 2}, "😀", "Use at least 2 characters.", "ab", "ab"),
    ({"type": "string", "maxLength": 2}, "abc", "Use at most 2 characters.", "😀😀", "😀😀"),
    ({"type": "string", "pattern": r"^\d\-\d$"}, "12", "This is not in the expected format.", "1-2", "1-2"),
    ({"format": "email"}, "anna@gmailcom", "Enter an email address, such as name@example.com.", "a@b.fr", "a@b.fr"),
    ({"format": "uri"}, "shop", "Enter a web address, such as https://example.com.", "www.b.fr", "https://www.b.fr"),
    ({"type": "array", "items": {"type": "integer"}}, "1\nx", "Enter a whole number. One per line.", "1\n\n2", [1, 2]),
    ({"type": "array", "maxItems": 1}, "a\nb", "Give at most 1. One per line.", "a", ["a"]),
    (
        {"type": "array", "items": {"format": "email"}},
        "a@b.fr\nnope",
        "Enter an email address, such as name@example.com. One per line.",
        "a@b.fr",
        ["a@b.fr"],
    ),
    (
        {"type": "array", "items": {"format": "date"}},
        "2030-02-30",
        "Enter a date, such as 2030-12-31. One per line.",
        "2030-02-28",
        ["2030-02-28"],
    ),
    ({"type": "object"}, "{", "This is not in the expected format.", '{"a": 1}', {"a": 1}),
    ({"type": "string", "pattern": "(?P<x>a)"}, "", "This is required.", "b", "b"),
    ({"format": "date-time"}, "", "This is required.", "2030-01-02T03:04", "2030-01-02T02:04:00.000Z"),
]


def test_a_form_honours_each_keyword_of_its_schema(load, fake):
    widget = load(browser={"timezone_id": "Europe/Paris"}).open()
    checked = {f"field {number}": schema for number, (schema, *_) in enumerate(FIELDS)}
    address = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    others = {
        "size": {"oneOf": [{"const": 1, "title": "Small"}, {"const": 2, "title": "Large"}], "default": 2},
        "address": {**address, "properties": {"city": {"default": "Lyon"}}},
        "unused": address,
        "odd": None,
    }
    fake.script(Tool("form", form_schema={"properties": {**checked, **others}, "required": list(checked)}))
    widget.ask()
    controls = widget.part("control")

    for number, (_, wrong, *_) in enumerate(FIELDS):
        controls.nth(number).fill(wrong)
    widget.button("Submit").click()
    for number, (_, _, problem, right, _) in enumerate(FIELDS):
        expect(controls.nth(number)).to_have_accessible_description(problem)
        controls.nth(number).fill(right)
    widget.button("Submit").click()

    expect(widget.part("card")).to_contain_text("Sent")
    values = {name: field[-1] for name, field in zip(checked, FIELDS, strict=True)}
    assert fake.last_request.body == {"formData": {**values, "size": 2, "address": {"city": "Lyon"}}}


def test_an_optional_group_that_is_emptied_again_no_longer_holds_the_form_up(widget, fake):
    place = {"properties": {"city": {}}, "required": ["city"]}
    gift = {"properties": {"note": {}, "name": {}, "place": place}, "required": ["name", "place"]}
    fake.script(Tool("form", form_schema={"properties": {"gift": gift}}))
    widget.ask()
    widget.log.get_by_label("Note").fill("Enjoy")
    widget.button("Submit").click()
    expect(widget.log.get_by_text("This is required.")).to_have_count(2)

    widget.log.get_by_label("Note").clear()
    widget.button("Submit").click()
    expect(widget.part("card")).to_contain_text("Sent")
    assert fake.last_request.body == {"formData": {}}


def test_a_half_filled_form_survives_the_rest_of_the_answer(widget, fake):
    gate, form = Gate(), Tool("form", form_schema=RETURN_FORM)
    fake.script(form, gate, form, "Take your time.")
    widget.send()
    widget.log.get_by_label("Email").fill("alice@")
    gate.open()

    expect(widget.button("Copy answer")).to_be_visible()
    expect(widget.log.get_by_label("Email")).to_have_value("alice@")
    expect(widget.log.get_by_label("Email")).to_be_focused()


def test_a_confirmation_is_settled_once_however_often_it_is_clicked(widget, fake):
    gate = Gate()
    fake.script(
        Tool("confirmation_input", id="one", message="Cancel order 1?"),
        Tool("confirmation_input", id="two", message="Cancel order 2?"),
        Tool("confirmation_input", id="three", message="Cancel order 3?", status="expired"),
    )
    widget.ask()
    fake.reply_next(200, {"status": "ok"}, after=gate)
    widget.button("Confirm").first.dblclick()
    widget.button("Decline").first.click()
    gate.open()
    expect(widget.button("Decline")).to_have_count(1)
    widget.button("Decline").click()

    outcomes = ["Cancel order 1?Confirmed", "Cancel order 2?Declined", "Cancel order 3?Expired"]
    expect(widget.part("card")).to_have_text(outcomes)
    decisions = [request.path for request in fake.requests_to("/")]
    assert decisions == ["/api/tool-calls/one/confirm/", "/api/tool-calls/two/reject/"]


def test_a_browser_function_that_asks_first_shows_its_arguments_and_runs_only_if_allowed(widget, fake):
    widget.with_client("""window.emptied = [];
        ago.register({ name: "emptyBasket", description: "Empty it", parameters: { type: "object" },
            requiresApproval: true, handler: ({ basket_id }) => emptied.push(basket_id) })""")
    fake.script(FunctionCall("emptyBasket", {"basket_id": 1}), FunctionCall("emptyBasket", {"basket_id": 2}), "Done.")
    widget.send()

    expect(widget.part("details")).to_have_text("Empty basketBasket id1")
    assert widget.violations() == []
    widget.button("Decline").click()
    expect(widget.part("details")).to_contain_text("2")
    widget.button("Allow").click()

    expect(widget.answer).to_contain_text("Done.")
    expect(widget.part("activity")).to_have_text(["Empty basketDeclined", "Empty basketDone"])
    assert widget.page.evaluate("emptied") == [2]


def test_an_unknown_type_gets_a_plain_card_unless_the_page_draws_it(widget, fake):
    widget.with_client("""
        const tag = (call) => Object.assign(document.createElement("mark"), { textContent: call.data.text });
        ago.registerRenderer({ type: "map" }, tag);
        ago.registerRenderer({ tool: "weather" }, tag);""")
    fake.script(
        Tool("mcp_ui_resource", tool_display_name="Seat plan", data={"html": "<script>alert(1)</script>"}),
        Tool("hologram", message="<b>Look</b>"),
        Tool("map", data={"text": "Lyon"}),
        Tool("status_message", tool_name="weather", data={"text": "Sunny"}),
    )
    widget.ask()

    expect(widget.part("card")).to_have_text(["Seat planThis content cannot be shown here.", "Hologram<b>Look</b>"])
    expect(widget.log.locator("mark")).to_have_text(["Lyon", "Sunny"])
