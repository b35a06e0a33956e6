"""Dictation, with Chromium's fake microphone, which beeps."""

import pytest
from playwright.sync_api import expect

from ago_asgi.testing import Gate

WATCH_MICROPHONE = """() => {
  const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  window.tracks = [];
  navigator.mediaDevices.getUserMedia = async (wanted) => {
    const stream = await ask(wanted);
    tracks.push(...stream.getTracks());
    return stream;
  };
  window.MediaRecorder = class extends MediaRecorder {
    start() {
      window.heard = new Promise((resolve) => this.addEventListener("dataavailable", resolve));
      super.start(50);
    }
  };
}"""
HIDE_TAB = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture(scope="module")
def chromium(launch):
    with launch(args=[*launch.keywords["args"], "--use-fake-device-for-media-stream"]) as browser:
        yield browser


@pytest.fixture
def widget(load, fake):
    fake.configure(speech_to_text_enabled=True).transcription = " Where is my kettle? "
    widget = load(dictation=True, browser={"permissions": ["microphone"]}).open()
    widget.page.evaluate(WATCH_MICROPHONE)
    return widget


def speak(widget):
    widget.button("Dictate").press("Enter")
    expect(widget.button("Finish dictating")).to_be_focused()
    widget.page.evaluate("heard")


def microphone_is_free(widget):
    return widget.page.evaluate("tracks.length > 0 && tracks.every(track => track.readyState === 'ended')")


def test_a_failure_goes_with_the_next_message(widget, fake):
    fake.transcription = " "
    speak(widget)
    widget.button("Finish dictating").click()
    expect(widget.alert).to_be_visible()

    widget.ask()
    expect(widget.alert).to_have_count(0)


def test_what_is_said_joins_the_draft_and_is_not_sent(widget, fake):
    widget.input.fill("Hello.")
    speak(widget)
    assert widget.violations() == []

    widget.page.keyboard.press("Enter")

    expect(widget.input).to_have_value("Hello. Where is my kettle?")
    expect(widget.input).to_be_focused()
    expect(widget.page.get_by_role("status").filter(has_text="Added to your message: Where is my")).to_have_count(1)
    [file] = fake.requests_to("/audio/transcriptions")[0].files
    assert (file.name, file.content_type, file.size > 0) == ("recording.webm", "audio/webm", True)
    assert fake.requests_to("/messages") == []
    assert microphone_is_free(widget)


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda widget: widget.page.keyboard.press("Escape"),
        lambda widget: widget.button("Cancel").click(),
        lambda widget: widget.button("Close chat").click(),
        lambda widget: widget.with_client("ago.reset()"),
        lambda widget: widget.page.evaluate(HIDE_TAB),
    ],
    ids=["escape", "cancel", "closing", "new chat", "hidden tab"],
)
def test_an_interruption_frees_the_microphone_and_uploads_nothing(widget, fake, interrupt):
    speak(widget)

    interrupt(widget)

    expect(widget.part("dictate")).to_have_attribute("aria-label", "Dictate")
    assert microphone_is_free(widget)
    widget.with_client("await ago.getConversations()")
    assert fake.requests_to("/audio/transcriptions") == []


@pytest.mark.parametrize(
    ("placement", "leave"),
    [
        ("bubble", "document.body.replaceChildren()"),
        ("bubble", "ago.hide()"),
        ("inline", "document.querySelector('ago-chat').remove()"),
    ],
    ids=["a page without the tag", "hiding", "a view without the inline panel"],
)
def test_leaving_the_document_frees_the_microphone_and_uploads_nothing(load, fake, placement, leave):
    fake.configure(speech_to_text_enabled=True)
    body = "<ago-chat></ago-chat>{widget}"
    widget = load(dictation=True, body=body, placement=placement, browser={"permissions": ["microphone"]})
    widget.with_client("ago.open()")
    widget.page.evaluate(WATCH_MICROPHONE)
    speak(widget)

    widget.with_client(f"{leave}; await ago.getConversations()")

    assert microphone_is_free(widget)
    assert fake.requests_to("/audio/transcriptions") == []


def test_escape_during_transcription_drops_the_text_and_leaves_the_panel_open(widget, fake):
    gate = Gate()
    fake.reply_next(200, {"text": "Too late"}, after=gate, to="/audio/transcriptions")
    speak(widget)
    widget.button("Finish dictating").click()
    expect(widget.part("dictation")).to_contain_text("Writing down")

    with widget.page.expect_event("requestfailed"):
        widget.page.keyboard.press("Escape")
    gate.open()

    expect(widget.button("Dictate")).to_be_focused()
    expect(widget.input).to_be_empty()


def test_a_recording_warns_at_110_seconds_and_is_transcribed_at_120(widget):
    widget.page.clock.install()
    speak(widget)

    widget.page.clock.fast_forward(110_000)
    expect(widget.part("dictation")).to_contain_text("Recording stops in 10 seconds.")
    widget.page.clock.fast_forward(10_000)

    expect(widget.input).to_have_value("Where is my kettle?")
    assert microphone_is_free(widget)


def test_a_failed_upload_is_tried_again_with_the_same_recording_and_blank_text_is_an_error(widget, fake):
    fake.reply_next(500, to="/audio/transcriptions")
    fake.transcription = "  "
    speak(widget)
    widget.button("Finish dictating").click()
    expect(widget.alert).to_have_text("The recording could not be turned into text.")

    widget.button("Try again").click()

    expect(widget.alert).to_have_text("Nothing was heard. Please try again.")
    first, second = fake.requests_to("/audio/transcriptions")
    assert first.files == second.files


def test_a_blocked_microphone_is_explained(load, fake):
    fake.configure(speech_to_text_enabled=True)
    widget = load(dictation=True, browser={"permissions": []}).open()

    widget.button("Dictate").click()

    expect(widget.alert).to_contain_text("The microphone is blocked.")


def test_a_tenant_without_dictation_shows_no_button_and_a_page_without_the_option_fetches_nothing(load, fake):
    asking = load(dictation=True)
    with asking.page.expect_response(lambda response: "/config" in response.url):
        asking.open()
    asking.ask()
    expect(asking.button("Dictate")).to_be_hidden()

    fake.configure(speech_to_text_enabled=True)
    plain = load().open()
    plain.ask()
    assert [url for url in plain.requests if "dictation" in url] == []
    assert [url for url in asking.requests if "dictation" in url] != []
