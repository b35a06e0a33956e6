"""A guest's chat on a shared phone."""

from playwright.sync_api import expect

from .customer import ask, sign_in, transcript


def test_a_guests_chat_goes_to_the_customer_who_signs_in_next_and_to_nobody_after(shop, page):
    page.set_viewport_size({"width": 375, "height": 720})
    box = page.locator("ago-chat").get_by_role("textbox")
    ask(page, "I am Ann of 1 High Street. Where are my orders?")
    expect(transcript(page)).to_contain_text("Scripted by a stand-in")
    box.fill("My phone is 555")
    with page.expect_response("**/ago/session*"):
        transcript(page).get_by_role("link", name="sign in").click()
    with page.expect_response("**/ago/guest-conversations/*"):
        page.get_by_role("button", name="Alice").click()
    page.get_by_role("button", name="Sign out").click()

    sign_in(page, "Bob")
    page.locator("#ago-chat-button").click()
    expect(transcript(page)).to_have_attribute("aria-busy", "false")
    expect(box).to_be_empty()
    box.fill("done")
    box.press("Enter")
    expect(transcript(page)).to_contain_text("Scripted by a stand-in")
    expect(transcript(page)).not_to_contain_text("High Street")
    assert "High Street" not in str(shop.fake.requests_to("/messages")[-1].body)

    page.goto("/sign-in")
    page.get_by_role("button", name="Close chat").click()
    page.get_by_role("button", name="Alice").click()
    expect(page.get_by_role("banner")).to_contain_text("Alice")
    ask(page, "done")
    expect(transcript(page)).to_contain_text("Gooseneck kettle")
    expect(page.locator("ago-chat [part~=subtitle]")).to_contain_text("I am Ann")
