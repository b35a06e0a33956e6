"""The quickstart works as it is printed, from an empty folder to an approved function."""

from playwright.sync_api import expect

from tests.support.dev import dev
from tests.support.recipes import code_blocks, printed


def test_a_newcomer_gets_an_answer_and_approves_a_function(tmp_path, cleanup, page):
    (tmp_path / "main.py").write_text(code_blocks("guide/start.md", "python")[0])
    assert "ago-asgi dev main:app\n" in code_blocks("guide/start.md", "sh")
    site = cleanup.enter_context(dev(tmp_path, "main:app"))
    log, box = page.get_by_role("log"), page.get_by_role("textbox")

    page.goto(site.address)
    page.locator("#ago-chat-button").click()
    box.fill("Hello")
    box.press("Enter")
    answer = log.locator("[part~=assistant]").filter(has_text="This is a stand-in, not AGO")
    expect(answer).to_have_attribute("aria-busy", "false")

    site.edit("main.py", printed("guide/start.md", "main.py"))
    box.fill(code_blocks("guide/start.md", "text")[0].strip())
    box.press("Enter")
    expect(log).to_contain_text("Cancel order 7?")
    page.get_by_role("button", name="Confirm").click()
    expect(log).to_contain_text('"result": "Order 7 is cancelled."')
    site.shows('done      "Order 7 is cancelled."')
