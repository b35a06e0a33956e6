import pytest
from playwright.sync_api import expect

from ago_asgi import Limits
from ago_asgi.testing import Gate

TRANSFER = """(element, [type, name]) => {
    const data = new DataTransfer();
    data.items.add(new File(["12345"], name));
    const init = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
    element.dispatchEvent(type === "paste" ? new ClipboardEvent(type, init) : new DragEvent(type, init));
}"""


def pick(widget, sizes):
    with widget.page.expect_file_chooser() as chooser:
        widget.button("Attach files").click()
    files = [{"name": name, "mimeType": "text/plain", "buffer": b"x" * size} for name, size in sizes.items()]
    chooser.value.set_files(files)


def test_files_come_by_button_drop_and_paste_and_go_up_with_progress(widget, fake):
    pick(widget, {"reçu.txt": 2048, "mistake.txt": 1})
    widget.log.evaluate(TRANSFER, ["drop", "dropped.txt"])
    widget.input.evaluate(TRANSFER, ["paste", "pasted.txt"])
    expect(widget.part("file")).to_have_count(4)
    widget.button("Remove mistake.txt").click()

    gate = Gate()
    fake.reply_next(413, {"error": {"code": "big", "message": "No."}}, after=gate)
    widget.input.press("Enter")
    expect(widget.panel.get_by_role("progressbar", name="Uploading")).to_have_js_property("value", 1)
    assert widget.violations() == []
    gate.open()
    expect(widget.alert).to_have_text("This is too large to send.")
    expect(widget.part("file")).to_contain_text(["reçu.txt2 kB", "dropped.txt", "pasted.txt"])

    widget.ask("Here they are")
    expect(widget.part("file")).to_have_count(0)
    expect(widget.panel.get_by_role("progressbar")).to_be_hidden()
    expect(widget.part("user")).to_contain_text("reçu.txtdropped.txtpasted.txt")
    received = [(file.name, file.size) for file in fake.last_request.files]
    assert received == [("reçu.txt", 2048), ("dropped.txt", 5), ("pasted.txt", 5)]


def test_the_servers_limits_are_checked_before_anything_is_sent(load, fake):
    widget = load(settings={"limits": Limits(upload_bytes=1024 * 1024)}).open()
    pick(widget, {"first.txt": 600_000, "second.txt": 600_000})

    expect(widget.alert).to_contain_text("second.txt does not fit: one message can carry ")
    expect(widget.part("file")).to_have_count(1)

    pick(widget, {f"{number}.txt": 1 for number in range(100)})
    expect(widget.alert).to_have_text("One message can carry 100 files.")
    assert fake.requests == []
    widget.ask()
    assert len(fake.last_request.files) == 100


def test_a_long_message_leaves_less_room_for_files(load, fake):
    widget = load(settings={"limits": Limits(upload_bytes=20_000)}).open()
    widget.input.fill("é" * 3000)
    pick(widget, {"large.txt": 15_000, "small.txt": 11_000})

    expect(widget.alert).to_contain_text("large.txt does not fit")
    widget.input.press("Enter")
    expect(widget.answer).to_contain_text("You said")
    assert [file.name for file in fake.last_request.files] == ["small.txt"]


def test_files_wait_out_of_sight_for_their_owner_to_sign_in_again(widget, fake):
    def send_signed_out_then_sign_in(name):
        pick(widget, {"receipt.txt": 1})
        expect(widget.part("file")).to_be_visible()
        widget.page.request.get("/sign-out")
        widget.send()
        expect(widget.alert).to_have_text("Please sign in to chat.")
        expect(widget.part("file")).to_be_hidden()
        widget.page.request.get(f"/sign-in/{name}")
        widget.button("Try again").click()
        expect(widget.alert).to_have_count(0)

    send_signed_out_then_sign_in("alice")
    expect(widget.part("file")).to_be_visible()
    widget.ask()
    assert [file.name for file in fake.last_request.files] == ["receipt.txt"]

    send_signed_out_then_sign_in("bob")
    expect(widget.part("file")).to_have_count(0)


def test_a_site_can_turn_files_off(load, fake):
    widget = load(allow_files=False).open()
    widget.log.evaluate(TRANSFER, ["drop", "dropped.txt"])
    widget.input.evaluate(TRANSFER, ["paste", "pasted.txt"])
    widget.ask()

    expect(widget.button("Attach files")).to_have_count(0)
    assert fake.last_request.files == []


@pytest.mark.parametrize("text", ["", "Here it is"])
def test_enter_straight_after_picking_a_file_sends_the_message_with_it(widget, fake, text):
    held = []
    widget.page.route("**/panel-files-index.js*", lambda route: held.append(route))
    pick(widget, {"receipt.txt": 5})
    widget.send(text)
    widget.input.press("Enter")
    while not held:
        widget.page.evaluate("new Promise(requestAnimationFrame)")
    held[0].continue_()

    expect(widget.log.locator("[part~=user]")).to_contain_text("receipt.txt")
    expect(widget.answer).to_have_attribute("aria-busy", "false")
    assert len(fake.requests_to("/messages")) == 1
