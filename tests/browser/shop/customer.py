"""What a customer does in the shop."""

from playwright.sync_api import expect


def sign_in(page, name):
    page.get_by_role("banner").get_by_role("link", name="Sign in").click()
    page.get_by_role("button", name=name).click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def ask(page, text):
    page.locator("#ago-chat-button").click()
    box = page.locator("ago-chat").get_by_role("textbox")
    box.fill(text)
    box.press("Enter")


def transcript(page):
    return page.get_by_role("log")
