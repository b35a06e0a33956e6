"""What a visitor sees of the client's work, in the real panel."""

import queue

from playwright.sync_api import expect
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from ago_asgi.testing import Gate

from .pages import Tab, pages

WIDGET = '<script src="/ago/widget.js" defer></script>'


def ask(page, text):
    page.click("#ago-chat-button")
    page.get_by_role("textbox").fill(text)
    page.keyboard.press("Enter")


def test_the_panel_completes_a_first_answer_across_a_reload_and_shows_it_to_nobody_else(start_site, page, fake):
    async def widget_alone(request):
        return HTMLResponse(f"<!doctype html><title>A page</title>{WIDGET}")

    tab = Tab(page, start_site(routes=[Route("/pages/home", widget_alone)])).sign_in("alice").go()
    gate, log = Gate(), page.get_by_role("log")
    fake.script("Half", gate, " and the rest")
    ask(page, "Private")
    expect(log).to_contain_text("Half")

    page.reload()
    expect(log).to_contain_text("Half")
    gate.open()

    expect(log).to_contain_text("Half and the rest")
    assert [log.text_content().count(word) for word in ("Private", "Half")] == [1, 1]
    assert len(fake.requests_to("/messages")) == 1

    tab.go("/sign-out")
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("sign in")
    expect(page.get_by_text("Private")).to_have_count(0)


def test_a_page_from_the_back_forward_cache_comes_back_empty_and_asks_who_is_here(launch, start_site):
    # Playwright cannot follow a page out of that cache, so the page reports for itself.
    script = """
        const shown = () => document.querySelector("ago-chat").shadowRoot.textContent.includes("Private");
        addEventListener("pageshow", async ({ persisted }) => {
            if (!persisted) return;
            const atOnce = shown();
            await chat.start();
            await new Promise(requestAnimationFrame);
            await fetch("/report", { method: "POST", body: JSON.stringify([atOnce, shown(), chat.draft]) });
            if (chat.draft) location.assign("/visit/bob");
        });
    """
    reports = queue.Queue()

    async def report(request):
        reports.put(await request.json())
        return Response()

    async def visit(request):
        request.session["user_id"] = request.path_params["name"]
        return HTMLResponse("<script>onload = () => setTimeout(() => history.back())</script>")

    routes = [Route("/report", report, methods=["POST"]), Route("/visit/{name}", visit), *pages(script, body=WIDGET)]
    with launch(ignore_default_args=["--disable-back-forward-cache"]) as browser:
        tab = Tab(browser.new_page(), start_site(routes=routes)).sign_in("alice").go()
        ask(tab.page, "Private")
        tab.finished()
        tab.page.get_by_role("textbox").fill("Unsent")

        tab("setTimeout(() => location.assign('/visit/alice'))")

        assert [reports.get(timeout=30), reports.get(timeout=30)] == [[False, True, "Unsent"], [False, False, ""]]
