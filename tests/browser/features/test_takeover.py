"""A takeover that begins after the visitor has closed the panel and moved on."""

from playwright.sync_api import expect


def test_the_next_page_counts_the_message_and_half_an_hour_later_a_page_asks_nothing(load, fake):
    fake.configure(live_handoff=True)
    widget = load().open()
    page = widget.page
    widget.ask()
    with page.expect_response("**/conversations/*"):
        widget.button("Close chat").click()
    [conversation] = fake.conversation_ids
    page.goto("about:blank")
    fake.take_over(conversation, "Sam")
    fake.staff_says(conversation, "Can I help?")
    fake.take_over(conversation, None)

    page.goto("/")
    expect(page.locator("#ago-notification-dot")).to_have_text("1")

    with page.expect_response("**/read"):
        widget.open()
    widget.button("Close chat").click()
    page.clock.set_fixed_time(page.evaluate("Date.now() / 1000") + 31 * 60)
    page.goto("about:blank")
    widget.requests.clear()
    page.goto("/", wait_until="networkidle")
    assert [url for url in widget.requests if "/ago/" in url] == [f"{widget.pages.address}/ago/widget.js"]
