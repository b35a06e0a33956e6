"""Reading and typing: text in two directions, a touch keyboard, thumbs and Copy."""

from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool

from .widget import PHONE

ARABIC = "Visa مقبولة في جميع الفروع"
# Where each piece of an element's text is drawn.
LEFT_EDGES = """(element, pieces) => pieces.map((piece) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(piece));
  const range = new Range();
  range.setStart(walker.currentNode, walker.currentNode.data.indexOf(piece));
  range.setEnd(walker.currentNode, range.startOffset + piece.length);
  return range.getBoundingClientRect().left;
})"""


def reads_from_the_left(locator, *pieces):
    edges = locator.evaluate(LEFT_EDGES, pieces)
    return edges == sorted(edges)


def test_each_block_takes_the_direction_of_most_of_its_letters_while_it_grows_and_after_a_reload(widget, fake):
    gate = Gate()
    english = "مرحبا means hello in Arabic."
    linked = "افتح `npm install a-long-package` https://example.com/a/long/address"
    fake.script("Visa", ARABIC[4:], gate, f"\n\n{english}\n\n- {ARABIC}\n- PayPal\n\n{linked}")
    widget.send(ARABIC)
    expect(widget.answer.locator("p").first).to_have_css("direction", "rtl")
    gate.open()

    for _ in range(2):
        expect(widget.part("user").locator(".text")).to_have_css("direction", "rtl")
        for index, direction in enumerate(["rtl", "ltr", "rtl", "ltr", "rtl"]):
            expect(widget.answer.locator(".text p").nth(index)).to_have_css("direction", direction)
        expect(widget.answer.locator("ul")).to_have_css("direction", "rtl")
        widget.page.reload()


def test_numbers_and_code_keep_their_order_in_right_to_left_text(widget, fake):
    fake.script("اتصل على +44 20 ", "7946 0958\n\nأو (030) 555-1234\n\nاكتب `--size 31 62`")
    widget.ask("رقمي +49 30 1111 2222")

    expect(widget.log.locator("bdi")).to_have_text(["+49 30 1111 2222", "+44 20 7946 0958", "(030) 555-1234"])
    assert reads_from_the_left(widget.answer, "+", "44", "20", "7946", "0958", "اتصل")
    assert reads_from_the_left(widget.answer, "--", "size", "31", "62", "اكتب")


def test_return_on_a_touch_keyboard_adds_a_line_and_on_any_other_sends(load, fake):
    phone = load(browser=PHONE).open()
    phone.input.press_sequentially("1 High St\nLeeds")
    phone.button("Send").tap()
    expect(phone.answer).to_contain_text("Leeds")

    desktop = load(pages=phone.pages).open()
    desktop.input.press_sequentially("Hello\n")
    expect(desktop.answer).to_contain_text("Hello")
    assert [request.body["content"] for request in fake.requests_to("/messages")] == ["1 High St\nLeeds", "Hello"]


def test_the_last_thumb_counts_however_slow_the_first_was(widget, fake):
    held = []
    widget.ask()
    widget.page.route("**/feedback*", lambda route: route.continue_() if held else held.append(route))
    with widget.page.expect_request("**/feedback*"):
        widget.button("Helpful").click()
    widget.button("Not helpful").click()
    # Another request's round trip gives the second rating the time to overtake.
    widget.with_client("await ago.getConversations()")
    held[0].continue_()

    expect(widget.log.get_by_label("Incomplete")).to_be_visible()
    expect(widget.button("Not helpful")).to_have_attribute("aria-pressed", "true")
    assert [request.body["rating"] for request in fake.requests_to("/feedback")] == ["positive", "negative"]


def test_copy_keeps_the_text_around_a_tool_call_apart(load, fake):
    widget = load(browser={"permissions": ["clipboard-read", "clipboard-write"]}).open()
    fake.script("Let me look.", Tool("status_message", message="Looked"), "It has shipped.")
    widget.ask()
    widget.button("Copy answer").click()

    assert widget.page.evaluate("navigator.clipboard.readText()") == "Let me look.\n\nIt has shipped."


def test_a_conversation_that_is_gone_offers_a_new_chat_and_keeps_the_message(widget, fake):
    widget.ask()
    fake.reply_next(404, {"error": {"code": "not_found", "message": "No such conversation."}})
    widget.send("And then?")
    widget.part("error").get_by_role("button", name="New chat").click()

    expect(widget.answers).to_have_count(0)
    expect(widget.alert).to_have_count(0)
    expect(widget.input).to_have_value("And then?")
    expect(widget.input).to_be_focused()
