"""The widget on pages as sites build them: modals, keyboards, zoom, partial swaps, and a site's own colours."""

import itertools
import random

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse

from .test_loader import SWAPPERS
from .widget import PHONE

BOOTSTRAP = """<link rel="stylesheet" href="/npm/bootstrap/dist/css/bootstrap.min.css">
    <script src="/npm/bootstrap/dist/js/bootstrap.bundle.min.js"></script>"""
KEYBOARD = """([height, offsetTop]) => {
    for (const [name, value] of Object.entries({ height, offsetTop })) {
        Object.defineProperty(visualViewport, name, { value, configurable: true });
    }
    visualViewport.dispatchEvent(new Event("resize"));
}"""
# The lowest contrast between the text of a part and what is behind it.
WORST_CONTRAST = """(panel) => {
    const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminance = (...layers) => {
        for (canvas.fillStyle of layers) canvas.fillRect(0, 0, 1, 1);
        const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map((value) => value / 255).map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const behind = (part) => (part ? [...behind(part.parentElement), getComputedStyle(part).backgroundColor] : []);
    const parts = panel.querySelectorAll(".title, .avatar, .text, .assistant .author, .input, .error p, .retry");
    return Math.min(...[...parts].map((part) => {
        const ratio = luminance(getComputedStyle(part).color) / luminance(...behind(part));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


def test_typing_reaches_the_chat_while_a_bootstrap_modal_is_open(load):
    modal = """<div class="modal" tabindex="-1"><div class="modal-dialog"><div class="modal-content">
        <input aria-label="Voucher"></div></div></div>"""
    widget = load(head=BOOTSTRAP, body=modal + "{widget}").open()
    widget.page.evaluate("new bootstrap.Modal('.modal').show()")
    widget.page.get_by_label("Voucher").click()

    widget.input.click()
    widget.page.keyboard.type("Hello")
    expect(widget.input).to_have_value("Hello")
    expect(widget.page.get_by_label("Voucher")).to_have_value("")


@pytest.mark.parametrize("already_open", [False, True])
def test_a_chat_opened_from_a_modal_dialog_is_usable_and_gives_the_dialog_back(load, already_open):
    widget = load(body='<dialog id="checkout"><button>Ask us</button></dialog>{widget}')
    if already_open:
        widget.open()
    widget.with_client("checkout.firstChild.onclick = () => ago.open(); checkout.showModal()")
    ask_us = widget.page.get_by_role("button", name="Ask us")
    ask_us.click()
    expect(widget.input).to_be_focused()
    widget.page.keyboard.type("Hello\n")
    expect(widget.answer).to_contain_text("You said: Hello")
    expect(widget.panel).to_have_css("width", "400px")

    widget.page.keyboard.press("Escape")
    expect(widget.panel).to_be_hidden()
    expect(ask_us).to_be_focused()


@pytest.mark.parametrize("ending", ["close", "remove"])
def test_the_page_is_usable_again_once_the_last_dialog_under_the_chat_goes(load, ending):
    dialogs = '<dialog id="cart">Cart</dialog><dialog id="checkout">Checkout</dialog>'
    widget = load(body=dialogs + '<input aria-label="Search">{widget}')
    widget.with_client("cart.showModal(); checkout.showModal(); ago.open()")
    expect(widget.input).to_be_focused()

    for dialog in ("checkout", "cart"):
        widget.page.evaluate(f"{dialog}.{ending}()")
        widget.page.keyboard.type(f"{dialog} ")
    widget.page.get_by_label("Search").click()

    expect(widget.page.get_by_label("Search")).to_be_focused()
    expect(widget.input).to_have_value("checkout cart ")


@pytest.mark.parametrize("ending", ["dialog.close()", "dialog.remove()", "inner.remove()", "shop.remove()"])
def test_the_page_is_usable_again_once_a_dialog_in_a_shadow_root_goes(load, ending):
    widget = load(body='<div id="shop"></div><input aria-label="Search">{widget}')
    widget.with_client(
        """const add = (host, tag) => host.attachShadow({ mode: "open" }).appendChild(document.createElement(tag));
        window.inner = add(shop, "div");
        window.dialog = add(inner, "dialog");
        dialog.showModal();
        ago.open()"""
    )
    expect(widget.input).to_be_focused()

    widget.page.evaluate(ending)
    widget.page.get_by_label("Search").click()

    expect(widget.page.get_by_label("Search")).to_be_focused()
    expect(widget.panel).to_be_visible()


@pytest.mark.parametrize("width", [375, 1000], ids=["phone", "tablet"])
def test_the_panel_fits_what_a_keyboard_leaves_of_the_window(load, width):
    widget = load(browser={**PHONE, "viewport": {"width": width, "height": 800}}).open()
    before = widget.panel.bounding_box()

    for top in (0, 120):
        widget.page.evaluate(KEYBOARD, [450, top])
        box = widget.panel.bounding_box()
        assert top <= box["y"] < box["y"] + 330 < box["y"] + box["height"] <= top + 450
    widget.page.evaluate(KEYBOARD, [800, 0])
    assert widget.panel.bounding_box() == before


def test_the_panel_takes_a_window_that_is_zoomed_in(load):
    widget = load(browser={"viewport": {"width": 640, "height": 330}}).open()

    assert list(widget.panel.bounding_box().values()) == [0, 0, 640, 330]


@pytest.mark.parametrize("swapper", SWAPPERS)
def test_an_inline_chat_and_its_draft_survive_a_swap_of_the_part_that_holds_it(start_pages, load, swapper):
    def part(text):
        link = '<a href="/next" hx-get="/next" hx-target="#help" hx-swap="outerHTML">Next</a>'
        return f'<turbo-frame id="help"><p>{text}</p>{link}<ago-chat></ago-chat></turbo-frame>'

    pages = start_pages()
    pages.add(head=SWAPPERS[swapper], body=part("First") + "{widget}", placement="inline")
    pages.responses["/next"] = HTMLResponse(part("Second"))
    widget = load(pages=pages)
    widget.ask()
    widget.input.fill("My draft")
    widget.page.get_by_role("link", name="Next").click()

    expect(widget.page.locator("#help")).to_contain_text("Second")
    expect(widget.page.locator("#help").get_by_role("textbox")).to_have_value("My draft")
    expect(widget.answer).to_contain_text("You said: Hello")


SWAPS = {
    "turbo": ("turbo", "Turbo.visit('/?again')"),
    "turbo-morph": ("turbo", "Turbo.visit('/', { action: 'replace' })"),
    "htmx": ("htmx", "htmx.ajax('GET', '/', { target: 'body', swap: 'innerHTML' })"),
    "htmx-morph": ("htmx", "htmx.ajax('GET', '/', { target: 'body', swap: 'innerMorph' })"),
}


@pytest.mark.parametrize("look", ["bubble", "inline", "phone"])
def test_focus_caret_and_text_stay_while_the_page_is_swapped_or_morphed(start_pages, load, look):
    pages = start_pages()
    for name, (swapper, swap) in SWAPS.items():
        head = SWAPPERS[swapper] + '<meta name="turbo-refresh-method" content="morph">'
        slot, placement = ("<ago-chat></ago-chat>", "inline") if look == "inline" else ("", None)
        pages.add(head=head, body=f"<p>Before</p>{slot}{{widget}}", placement=placement)
        widget = load(pages=pages, browser=PHONE if look == "phone" else None)
        if look != "inline":
            widget.open()
        widget.input.fill("Where order?")
        widget.input.evaluate("input => input.setSelectionRange(6, 6)")
        widget.page.keyboard.type("is ")

        pages.add(head=head, body=f"<p>After</p>{slot}{{widget}}<div>Footer</div>", placement=placement)
        widget.page.evaluate(f"() => {{ {swap} }}")
        expect(widget.page.get_by_text("After")).to_be_attached()
        widget.page.keyboard.type("my ")
        expect(widget.input, name).to_have_value("Where is my order?")
        expect(widget.input, name).to_be_focused()
        expect(widget.page.locator("ago-chat"), name).to_have_count(1)


def test_a_dark_font_on_a_dark_system_is_readable(load):
    widget = load(colors={"font": "#222"}, browser={"color_scheme": "dark"}).open()
    widget.ask()

    expect(widget.panel).to_have_css("background-color", "rgb(255, 255, 255)")
    assert widget.violations() == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_any_colours_that_leave_text_or_its_background_open_are_readable_as_soon_as_they_are_set(load, fake, scheme):
    widget = load(browser={"color_scheme": scheme}).open()
    fake.script("So far", {"status": "ERROR"})
    widget.ask()
    expect(widget.alert).not_to_be_empty()
    chance = random.Random(13)
    pairs = [("background", "font"), ("agent-message", "agent-message-font"), ("user-message", "user-message-font")]

    for names in itertools.product(*[(None, *pair) for pair in pairs]):
        colors = {name: f"#{chance.randrange(2**24):06x}" for name in (*names, "button", "header") if name}
        variables = ";".join(f"--ago-{name}:{color}" for name, color in colors.items())
        widget.panel.evaluate(
            """(panel, variables) => new Promise((resolve) => {
                panel.addEventListener("transitionend", resolve, { once: true });
                document.documentElement.style.cssText = variables;
            })""",
            variables,
        )
        assert widget.panel.evaluate(WORST_CONTRAST) >= 4.5, colors


def test_the_message_box_grows_with_its_text_up_to_a_limit(widget):
    heights = []
    for lines in (1, 3, 30):
        widget.input.fill("\n".join(["word"] * lines))
        heights.append(widget.input.bounding_box()["height"])

    assert heights == [34, 78, 150]
