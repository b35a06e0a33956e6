"""What the shop shows of a tenant's support features, and a chat that goes on over sign-in."""

from playwright.sync_api import expect

from .customer import ask, sign_in, transcript


def start_with(page, starter):
    page.locator("#ago-chat-button").click()
    page.get_by_role("button", name=starter).click()


def say(page, text):
    box = page.locator("ago-chat [part~=composer]").get_by_role("textbox")
    box.fill(text)
    box.press("Enter")


def test_a_starter_leads_to_a_ticket_under_the_customers_address(shop, page):
    sign_in(page, "Alice")
    start_with(page, "Make a complaint")

    expect(page.get_by_label("Subject")).to_have_value("A complaint")
    page.get_by_label("Description").fill("The carafe is cracked.")
    page.get_by_label("What would you like?").select_option("A refund")
    page.get_by_role("button", name="Create ticket").click()

    expect(transcript(page)).to_contain_text("The stand-in has your ticket.")
    [ticket] = shop.fake.tickets
    assert (ticket.body["email"], ticket.body["body"]) == ("alice@example.com", "The carafe is cracked.")


def test_a_scripted_member_of_staff_takes_over_answers_and_hands_back(page):
    start_with(page, "I want to talk to a person")
    expect(transcript(page)).to_contain_text("Hello, this is the workshop.")
    expect(transcript(page)).to_contain_text("Sam (scripted)")

    say(page, "My kettle whistles")
    expect(transcript(page)).to_contain_text("Thank you, I have noted that.")
    expect(transcript(page)).to_contain_text("The assistant is back")

    say(page, "Can I return something?")
    expect(transcript(page)).to_contain_text("You have 30 days")


def test_a_visitor_who_lingers_on_a_product_is_nudged_into_the_chat(page):
    page.clock.install()
    page.goto("/products/kettle")
    page.evaluate("import('/ago/client.js').then(({ ago }) => ago.proactive.setEngaged(false))")

    page.clock.fast_forward(8000)
    page.get_by_role("button", name="Wondering when it would arrive?").click()

    expect(transcript(page)).to_contain_text("Orders placed before noon")


def test_a_guest_signs_in_writes_done_and_is_understood_and_signing_out_shows_nothing_of_it(page):
    ask(page, "Where are my orders?")
    expect(transcript(page)).to_contain_text("Please sign in first")
    expect(transcript(page)).to_contain_text("Scripted by a stand-in")

    sign_in(page, "Alice")
    expect(transcript(page)).to_contain_text("Where are my orders?")
    expect(transcript(page)).to_contain_text("Please sign in first")
    say(page, "done")
    expect(transcript(page)).to_contain_text("You have 5 orders.")

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("banner").get_by_role("link", name="Sign in")).to_be_visible()
    expect(transcript(page)).to_have_attribute("aria-busy", "false")
    expect(transcript(page)).not_to_contain_text("You have 5 orders.")
    page.get_by_role("button", name="History").click()
    expect(page.locator("ago-chat [part~=history]")).to_contain_text("No conversations yet.")
