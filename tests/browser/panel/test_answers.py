"""An answer as it streams: its parts, its buttons, and the reader's place."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool
from tests.support.servers import wait_until

from .samples import MARKDOWN, RICH_ANSWER, source

AT_BOTTOM = "log => log.scrollHeight - log.clientHeight - log.scrollTop < 2"


def test_text_grows_as_it_streams_and_a_selection_survives(widget, fake):
    gate = Gate()
    fake.script("First paragraph.\n\nSecond ", gate, "one, **bold**.")
    widget.send()
    paragraphs = widget.answer.locator("p")
    expect(paragraphs).to_have_text(["First paragraph.", "Second"])
    expect(widget.input).to_have_value("")
    paragraphs.first.select_text()

    gate.open()
    expect(paragraphs).to_have_text(["First paragraph.", "Second one, bold."])
    expect(widget.button("Copy answer")).to_be_visible()
    assert widget.page.evaluate("getSelection().toString().trim()") == "First paragraph."


def test_activity_keeps_its_place_in_the_text_and_updates_there(widget, fake):
    gate = Gate()
    fake.script(
        "Let me look.",
        Tool("progress_indicator", id="step", status="running", message="Asking the warehouse"),
        Tool("reasoning", id="thought", message="Stock first."),
        "Meanwhile, hello.",
        gate,
        Tool("progress_indicator", id="step", status="failed", message="Asked the warehouse"),
        Tool("reasoning", id="thought", message="Stock first. Then price."),
        Tool("status_message", tool_name="check_price"),
    )
    widget.send()
    parts = widget.answer.locator("[part=parts] > *")
    expect(parts).to_contain_text(["Let me look.", "Asking the warehouseIn progress", "Reasoning", "Meanwhile, hello."])
    expect(widget.log.get_by_text("Stock first.")).to_be_hidden()
    widget.log.get_by_text("Reasoning").click()

    gate.open()
    expect(parts).to_contain_text(["Let me look.", "warehouseFailed", "Reasoning", "Meanwhile", "Check priceDone"])
    expect(widget.log.get_by_text("Stock first. Then price.")).to_be_visible()


def test_text_that_ago_replaces_is_not_shown_twice(widget, fake):
    gate = Gate()
    fake.script("A first try", gate, {"full_content": "The final text"})
    widget.send()
    expect(widget.answer).to_contain_text("A first try")
    gate.open()

    expect(widget.answer.locator(".text")).to_have_text(["The final text"])


def test_only_safe_sources_and_attachments_become_links_and_only_listed_hosts_give_images(load, fake):
    widget = load(image_hosts=["images.test"]).open()
    fake.script(
        "![ours](https://images.test/a.png) ![theirs](https://other.test/b.png)",
        {"knowledge_sources": [source("Guide", "https://help.test/guide"), source("Trap", "javascript:alert(1)")]},
        {"attachments": [{"id": "1", "name": "label.pdf", "file_url": "https://files.test/label.pdf"}]},
    )
    widget.ask()

    expect(widget.part("sources").last).to_have_text("SourcesGuideTrap")
    expect(widget.part("sources").last.get_by_role("link")).to_have_attribute("href", "https://help.test/guide")
    expect(widget.log.get_by_role("link", name="label.pdf")).to_have_attribute("rel", "noopener noreferrer")
    expect(widget.log.locator("img")).to_have_attribute("src", "https://images.test/a.png")


def test_a_follow_up_sends_its_text_and_leaves_the_draft(widget, fake):
    fake.script(RICH_ANSWER)
    widget.ask()
    widget.input.fill("Half a thought")
    widget.button("Talk to a person").click()

    expect(widget.answer).to_contain_text("You said: Talk to a person")
    expect(widget.button("Cancel order #1042")).to_be_hidden()
    expect(widget.input).to_have_value("Half a thought")
    expect(widget.input).to_be_focused()


@pytest.mark.parametrize("host", ["127.0.0.1", "plain.test"])
def test_an_answer_and_its_code_can_be_copied_even_on_plain_http(load, fake, host):
    widget = load(user=None, settings={"allow_anonymous": True})
    widget.page.goto(widget.pages.address.replace("127.0.0.1", host))
    fake.script(MARKDOWN)
    widget.open().ask()

    def copied_by(name):
        copies = widget.panel.get_by_text("Copied").count()
        widget.button(name).click()
        expect(widget.panel.get_by_text("Copied").nth(copies)).to_be_attached()
        widget.input.clear()
        widget.input.press("Control+V")
        return widget.input.input_value()

    assert copied_by("Copy answer") == MARKDOWN
    assert copied_by("Copy code").strip() == MARKDOWN.splitlines()[-2]


def test_the_transcript_follows_the_stream_only_while_the_reader_is_at_the_bottom(widget, fake):
    gates = [Gate(), Gate()]
    fake.script("Line.\n\n" * 40, "One", gates[0], "\n\nLine." * 40, " Two", gates[1], "\n\nLine." * 40, " Three")
    widget.send()
    expect(widget.log.get_by_text("One")).to_be_in_viewport()

    widget.log.evaluate("log => log.scrollTop = 100")
    expect(widget.button("Go to the latest message")).to_be_visible()
    gates[0].open()
    expect(widget.log).to_contain_text("Two")
    widget.button("Go to the latest message").hover()
    expect(widget.log).to_have_js_property("scrollTop", 100)

    widget.button("Go to the latest message").click()
    gates[1].open()
    expect(widget.button("Copy answer")).to_be_in_viewport()
    wait_until(lambda: widget.log.evaluate(AT_BOTTOM))


def test_a_burst_of_text_is_drawn_whole_over_several_frames(widget, fake):
    fake.script("😀 word " * 3000)
    widget.log.evaluate("""log => new MutationObserver(() => (window.sizes ??= new Set()).add(log.textContent.length))
        .observe(log, { subtree: true, childList: true, characterData: true })""")
    widget.ask()

    assert widget.answer.locator(".text").text_content().strip() == ("😀 word " * 3000).strip()
    assert widget.page.evaluate("sizes.size") > 10


def test_a_thumb_counts_at_once_and_a_thumb_down_asks_why(widget, fake):
    widget.ask()
    fake.reply_next(500, {"error": {"code": "oops", "message": "It did not work."}})
    widget.button("Helpful").click()
    expect(widget.alert).to_have_text("It did not work.")
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "false")

    widget.button("Helpful").click()
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "true")
    widget.button("Not helpful").click()
    widget.log.get_by_label("Incomplete").check()
    widget.log.get_by_label("Comment").fill(" No dates. ")
    widget.button("Send feedback").click()

    expect(widget.log).to_contain_text("Thank you for your feedback.")
    expect(widget.button("Not helpful")).to_be_focused()
    expect(widget.button("Helpful")).to_have_attribute("aria-pressed", "false")
    assert [request.body for request in fake.requests_to("/feedback")[1:]] == [
        {"rating": "positive"},
        {"rating": "negative"},
        {"rating": "negative", "reasons": ["incomplete"], "comment": "No dates."},
    ]


def test_the_history_lists_conversations_by_page_and_brings_one_back(widget, fake):
    for number in range(22):
        widget.page.request.post("/ago/api/sdk/v1/messages", data={"content": f"Question {number}"})
    fake.reply_next(502, "Bad gateway")
    widget.button("History").click()
    widget.button("Try again").click()
    entries = widget.part("conversation")
    expect(entries).to_have_count(20)
    widget.button("Show more").click()
    expect(entries).to_have_count(22)
    expect(entries.nth(20)).to_be_focused()
    expect(widget.button("Show more")).to_be_hidden()

    entries.last.click()
    expect(widget.answer).to_contain_text("You said: Question 0")
    expect(widget.part("subtitle")).to_have_text("Question 0")
    widget.ask("More")
    widget.button("New chat").click()
    expect(widget.answers).to_have_count(0)
    expect(widget.input).to_be_focused()
    widget.ask("Another subject")

    expect(widget.part("subtitle")).to_have_text("Another subject")
    assert ["conversation_id" in request.body for request in fake.requests_to("/messages")[-2:]] == [True, False]


def test_a_conversation_that_is_slow_to_come_shows_as_loading_and_gets_the_next_message(widget):
    widget.ask("Old topic")
    widget.button("New chat").click()
    widget.ask("New topic")
    widget.button("History").click()
    held = []
    widget.page.route("**/conversations/*", lambda route: held.append(route), times=1)
    widget.part("conversation").filter(has_text="Old topic").click()

    expect(widget.log.get_by_text("Loading…")).to_be_visible()
    expect(widget.answers).to_have_count(0)
    widget.send("More")
    held[0].continue_()
    expect(widget.answers).to_contain_text(["You said: Old topic", "You said: More"])
