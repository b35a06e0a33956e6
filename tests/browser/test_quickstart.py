"""The quickstart works as it is printed, from an empty folder to an approved function."""

import os

from playwright.sync_api import expect

from tests.support.recipes import ROOT, append, printed, run_uvicorn
from tests.support.site import SECRET


def test_a_newcomer_gets_an_answer_and_approves_a_function(tmp_path, cleanup, page):
    for name in ("main.py", "stand_in.py"):
        append(tmp_path, name, printed("quickstart.md", name))
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    stand_in = run_uvicorn(cleanup, tmp_path, "stand_in:fake", environment)
    site = run_uvicorn(cleanup, tmp_path, "main:app", {**environment, "AGO_BASE_URL": stand_in, "AGO_SECRET": SECRET})
    log, box = page.get_by_role("log"), page.get_by_role("textbox")

    page.goto(site)
    page.locator("#ago-chat-button").click()
    box.fill("Hello")
    box.press("Enter")
    answer = log.locator("[part~=assistant]").filter(has_text="Hello! I am a stand-in for AGO.")
    expect(answer).to_have_attribute("aria-busy", "false")

    box.fill("Cancel order 7")
    box.press("Enter")
    expect(log).to_contain_text("Cancel order 7?")
    page.get_by_role("button", name="Confirm").click()
    expect(log).to_contain_text("Your site answered: Order 7 is cancelled.")
