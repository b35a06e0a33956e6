"""Keyboard, screen reader, axe-core, and strict content security policies."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate, Tool

from .tour import tour

# Whatever is added inside a live region that is not switched off.
LISTEN = """panel => {
    window.heard = [];
    new MutationObserver((changes) => {
        for (const { target, addedNodes, type } of changes) {
            const nodes = type === "characterData" ? [target] : addedNodes;
            const parent = target instanceof Element ? target : target.parentElement;
            const region = parent?.closest("[aria-live], [role=status], [role=log], [role=alert]");
            if (region && region.ariaLive !== "off") heard.push(...[...nodes].map((node) => node.textContent));
        }
    }).observe(panel, { subtree: true, childList: true, characterData: true });
}"""
POLICIES = {
    "self": "default-src 'self'",
    "nonce": "default-src 'none'; script-src 'nonce-abc123'; style-src 'nonce-abc123'; connect-src 'self'",
    "trusted-types": "require-trusted-types-for 'script'; trusted-types 'none'",
}


def test_axe_finds_nothing_in_any_state_light_or_dark(load, fake):
    widget = load(prompt="Need help?")

    found = {state: widget.violations() for state in tour(widget, fake)}
    assert {state: violations for state, violations in found.items() if violations} == {}


@pytest.mark.parametrize("policy", POLICIES)
def test_no_state_breaks_a_strict_content_security_policy(load, fake, policy):
    headers = {"content-security-policy": POLICIES[policy]}
    widget = load(headers=headers, nonce="abc123", prompt="Need help?", colors={"button": "rgb(1, 2, 3)"})

    for state in tour(widget, fake):
        assert widget.page.locator("[style], style").count() == 0, state
    expect(widget.part("avatar")).to_have_css("background-color", "rgb(1, 2, 3)")
    expect(widget.part("conversation").first).to_have_css("display", "flex")
    # A buffered observer also gets the violations from before it was made.
    reports = """() => {
        const observer = new ReportingObserver(() => {}, { types: ["csp-violation"], buffered: true });
        observer.observe();
        return observer.takeRecords().map(({ body }) => body.effectiveDirective);
    }"""
    assert widget.page.evaluate(reports) == []
    widget.page.evaluate("() => { try { document.body.innerHTML = '<p style=\"color: red\">' } catch {} }")
    assert widget.page.evaluate(reports) != []


def test_the_chat_is_usable_by_keyboard_alone(load, fake):
    widget = load()
    widget.page.evaluate(
        "() => { onkeydown = onkeypress = onkeyup = ({ key }) => void (window.keys ??= []).push(key) }"
    )
    keyboard = widget.page.keyboard
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(widget.input).to_be_focused()
    expect(widget.launcher).to_have_attribute("aria-expanded", "true")
    keyboard.press("Enter")
    keyboard.type("a")
    keyboard.press("Shift+Enter")
    keyboard.type("b")
    keyboard.press("Enter")
    expect(widget.button("Copy answer")).to_be_visible()

    stops = [
        "Attach files",
        "Not helpful",
        "Helpful",
        "Copy answer",
        "Conversation",
        "Close chat",
        "History",
        "New chat",
    ]
    for name in stops:
        keyboard.press("Shift+Tab")
        expect(widget.panel.locator(":focus")).to_have_accessible_name(name)
    keyboard.press("Escape")

    expect(widget.panel).to_be_hidden()
    expect(widget.launcher).to_be_focused()
    expect(widget.launcher).to_have_attribute("aria-expanded", "false")
    assert [request.body["content"] for request in fake.requests_to("/messages")] == ["a\nb"]
    # The page hears only what was pressed or released on the launcher.
    assert set(widget.page.evaluate("keys")) == {"Tab", "Enter", "Escape"}


def test_enter_and_escape_belong_to_the_input_method_while_it_composes(widget, fake):
    devtools = widget.page.context.new_cdp_session(widget.page)
    devtools.send("Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3})
    for key, code in [("Enter", 13), ("Escape", 27)]:
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": code})
    devtools.send("Input.insertText", {"text": "日本"})
    # Safari's order: the composition has ended, and only the key code tells.
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229})
    expect(widget.input).to_have_value("日本")

    widget.input.press("Enter")
    expect(widget.answer).to_contain_text("You said: 日本")
    assert len(fake.requests_to("/messages")) == 1


def test_a_screen_reader_hears_an_answer_once_and_not_again_from_history(widget, fake):
    widget.panel.evaluate(LISTEN)
    gate = Gate()
    fake.script("One, ", gate, "**two**, ", "three.", {"follow_up_replies": ["More"]})
    widget.send()
    expect(widget.answer).to_contain_text("One,")
    gate.open()
    expect(widget.panel.get_by_role("status").last).to_contain_text("three.")

    widget.button("New chat").click()
    widget.button("History").click()
    widget.part("conversation").click()
    expect(widget.answer).to_contain_text("three.")
    assert widget.page.evaluate("heard") == ["AGO stand-in: One, two, three."]


def test_a_screen_reader_hears_of_a_question_that_holds_up_the_answer(widget, fake):
    widget.panel.evaluate(LISTEN)
    fake.script(Tool("confirmation_input", message="Cancel order 7?"), Gate())
    widget.send()

    expect(widget.log.get_by_role("group", name="Cancel order 7?")).to_be_visible()
    assert widget.page.evaluate("heard") == ["Cancel order 7?"]


def test_a_long_answer_is_announced_whole_without_being_laid_out_in_lines(widget, fake):
    fake.script("word " * 500)
    widget.send()

    announcement = widget.panel.get_by_role("status").last.locator("p")
    expect(announcement).to_have_text("AGO stand-in: " + "word " * 500)
    assert announcement.bounding_box()["height"] < 30


def test_a_very_long_answer_is_announced_in_pieces_that_make_up_the_whole(widget, fake):
    widget.panel.evaluate(LISTEN)
    fake.script("word " * 9000, "end")
    widget.send()

    widget.page.wait_for_function("heard.at(-1)?.endsWith('end')")
    heard = widget.page.evaluate("heard")
    assert (len(heard), "".join(heard)) == (3, "AGO stand-in: " + "word " * 9000 + "end")
