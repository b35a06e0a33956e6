"""The panel says how things really ended, and keeps what the visitor gave it."""

import pytest
from playwright.sync_api import expect

from ago_asgi import Limits, Refusal
from ago_asgi.testing import Tool

from .test_files import pick


def test_a_status_is_never_taken_for_a_success(widget, fake):
    fake.script(
        Tool("confirmation_input", message="Pending?", status="pending"),
        Tool("confirmation_input", message="Odd?", status="mulling"),
        Tool("status_message", message="Looking", status="error"),
        "Text.",
    )
    widget.ask()

    expect(widget.part("tool")).to_have_text(["Pending?ConfirmDecline", "Odd?Not done", "LookingFailed"])


@pytest.mark.parametrize("answer", [[" \n"], [Tool("status_message", message="Looking")]], ids=["blank", "status"])
def test_an_answer_with_nothing_to_read_is_a_notice_with_try_again(widget, fake, answer):
    fake.script(answer)
    widget.ask()

    expect(widget.alert).to_have_text("The assistant sent no answer.")
    expect(widget.answer.locator(".text")).to_have_count(0)
    widget.button("Try again").click()
    expect(widget.answer).to_contain_text("You said: Hello")


def test_the_offline_notice_goes_when_the_network_comes_back(widget):
    widget.page.context.set_offline(True)
    widget.send()
    expect(widget.alert).to_contain_text("Check your connection.")

    widget.page.context.set_offline(False)
    expect(widget.alert).to_have_count(0)


def test_a_signed_in_visitor_is_not_asked_to_sign_in_when_ago_refuses_the_servers_token(widget, fake):
    fake.refuse_next(401, "Invalid token", to="/messages")
    widget.send()

    expect(widget.alert).to_have_text("The assistant could not verify your account. Please try again later.")


def test_the_sites_own_refusal_is_shown_as_text_in_any_language(load):
    def authorize(request, identity, action):
        if action.name == "send":
            raise Refusal("<b>Quota</b> épuisé", status=429)
        return True

    widget = load(language="fr", settings={"authorize": authorize}).open()
    widget.send()

    expect(widget.alert).to_have_text("<b>Quota</b> épuisé")
    expect(widget.input).to_have_value("Hello")


def test_a_second_thumb_down_keeps_the_comment_and_the_rating_outlives_the_page(widget):
    widget.ask()
    widget.button("Not helpful").click()
    comment = widget.log.get_by_label("Comment")
    comment.focus()
    widget.page.keyboard.insert_text("x" * 5001)
    widget.button("Not helpful").click()
    expect(widget.log.get_by_label("Inaccurate")).to_be_focused()
    expect(comment).to_have_value("x" * 5000)

    widget.page.reload()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")


def test_a_dropped_folder_is_named_and_not_attached(widget, tmp_path):
    (tmp_path / "Holiday").mkdir()
    box = widget.log.bounding_box()
    devtools = widget.page.context.new_cdp_session(widget.page)
    data = {"items": [], "files": [str(tmp_path / "Holiday")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 50, "y": box["y"] + 50, "data": data})

    expect(widget.alert).to_contain_text("Holiday cannot be read.")
    expect(widget.part("file")).to_have_count(0)


def test_a_file_that_was_saved_again_is_named(widget, tmp_path):
    report = tmp_path / "report.txt"
    report.write_text("First")
    widget.panel.locator("input[type=file]").set_input_files(report)
    expect(widget.part("file")).to_be_visible()
    report.write_text("Second, and longer")
    widget.send()

    expect(widget.alert).to_contain_text("report.txt cannot be read.")
    expect(widget.input).to_have_value("Hello")


def test_the_largest_file_that_the_tray_accepts_is_delivered(load, fake):
    widget = load(settings={"limits": Limits(upload_bytes=100_000)}).open()
    pick(widget, {f"{size}.txt": size for size in range(100_000, 85_000, -500)})
    expect(widget.part("file")).to_have_count(1)
    widget.ask("A long message. " * 300)

    assert [file.size for file in fake.last_request.files] == [89_500]


def test_what_a_guest_said_stands_above_a_divider_after_signing_in(load):
    widget = load(user=None, settings={"allow_anonymous": True, "carry_guest_chat": True}).open()
    widget.ask("As a guest")
    expect(widget.part("divider")).to_be_hidden()
    widget.page.request.get("/sign-in/alice")
    widget.page.reload()
    expect(widget.part("divider")).to_be_visible()
    widget.ask("Done")

    expect(widget.part("earlier")).to_contain_text("You said: As a guest")
    expect(widget.part("earlier").get_by_role("button")).to_have_count(0)
    expect(widget.part("messages")).not_to_contain_text("As a guest")
    assert widget.violations() == []
    widget.button("New chat").click()
    expect(widget.part("divider")).to_be_hidden()
