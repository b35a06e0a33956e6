"""A button whose function returns a response, and a button that runs one of the site's routes."""

import asyncio
import threading
from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI, Header, HTTPException
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response, StreamingResponse

from ago_asgi import Ago, Button, Card, Identity, Timeouts
from ago_asgi.testing import FakeAgo, FunctionCall, achat, apress
from tests.cards.support import card_frames, outcome_of, press, shown, state_of, with_button
from tests.support.servers import wait_until
from tests.support.visitor import error_of
from tests.turns.support import results_of


def test_a_response_is_an_attachment_with_nothing_else_of_its_own(open_site, fake):
    tidied = threading.Event()

    def page():
        headers = {"Content-Disposition": 'inline; filename="a.html"', "Refresh": "0", "Cache-Control": "public"}
        response = HTMLResponse("<script></script>", 201, headers, background=BackgroundTask(tidied.set))
        response.set_cookie("planted", "yes")
        return response

    alice = open_site(with_button(page))

    response = press(alice, shown(alice, fake), key="click")

    assert (response.status_code, response.text) == (200, "<script></script>")
    assert response.headers["content-disposition"] == 'attachment; filename="a.html"'
    assert (response.headers["x-content-type-options"], response.headers["cache-control"]) == ("nosniff", "no-store")
    assert "refresh" not in response.headers
    assert "planted" not in alice.cookies
    assert state_of(alice, "click")["ids"] == {"outcome": "done"}
    assert tidied.wait(10)


def test_a_file_is_sent_whole_and_a_missing_one_is_an_error(open_site, fake, tmp_path, caplog):
    file = tmp_path / "invoice.pdf"
    file.write_bytes(b"%PDF" * 50_000)
    alice = open_site(with_button(lambda: FileResponse(file, filename="façture.pdf"), name="invoice"))
    frame = shown(alice, fake)

    response = press(alice, frame, headers={"Range": "bytes=0-3"})

    assert (response.content, response.headers["content-type"]) == (file.read_bytes(), "application/pdf")
    assert response.headers["content-disposition"] == "attachment; filename*=utf-8''fa%C3%A7ture.pdf"
    file.unlink()
    assert error_of(press(alice, frame)) == (502, "action_in_doubt")
    assert "does not exist" in caplog.text


def exporting(rows, steps):
    def database():
        steps.append("opened")
        yield
        steps.append("committed")

    def export(db: Annotated[None, Depends(database)]):
        return StreamingResponse(rows())

    return with_button(export)


def test_dependencies_stay_open_while_a_download_outlasts_the_functions_timeout(open_site, fake):
    steps = []

    async def rows():
        for _ in range(3):
            await asyncio.sleep(0.25)
            yield steps[-1] + "\n"

    alice = open_site(exporting(rows, steps), timeouts=Timeouts(function=0.5))

    assert press(alice, shown(alice, fake)).text == "opened\n" * 3
    assert steps == ["opened", "committed"]


def test_nobody_gets_a_whole_file_whose_transaction_failed(open_site, fake, caplog):
    def database():
        yield
        raise RuntimeError("The commit failed.")

    def voucher(db: Annotated[None, Depends(database)]):
        return Response("A voucher")

    alice = open_site(with_button(voucher))

    with pytest.raises(httpx.RemoteProtocolError):
        press(alice, shown(alice, fake), key="click")
    assert state_of(alice, "click")["ids"] == {"outcome": "failed"}
    assert "The commit failed." in caplog.text


@pytest.mark.parametrize("ending", ["stalls", "raises", "is left"])
def test_a_download_that_does_not_finish_is_cut_and_frees_what_it_held(open_site, fake, ending):
    steps = []

    async def rows():
        yield "a row\n"
        await asyncio.sleep(0 if ending == "raises" else 60)
        raise RuntimeError("The database has gone.")

    alice = open_site(exporting(rows, steps), timeouts=Timeouts(idle=0.5) if ending == "stalls" else Timeouts())
    frame = shown(alice, fake)

    for count in (1, 2):
        with pytest.raises(httpx.ReadTimeout if ending == "is left" else httpx.RemoteProtocolError):
            press(alice, frame, timeout=httpx.Timeout(10, read=0.3 if ending == "is left" else 10))
        wait_until(lambda count=count: steps == ["opened", "committed"] * count)


@pytest.mark.parametrize(
    ("response", "outcome"), [(RedirectResponse("https://a.test"), "in_doubt"), (Response(status_code=404), "failed")]
)
def test_a_redirect_or_an_error_is_no_download(open_site, fake, caplog, response, outcome):
    alice = open_site(with_button(lambda: response, name="invoice"))

    assert outcome_of(press(alice, shown(alice, fake))) == outcome
    assert "which is no download" in caplog.text


@pytest.mark.parametrize("file", [b"%PDF", b"\xff", Response(b"%PDF")])
def test_a_file_that_the_agent_would_get_points_to_a_button(open_site, fake, caplog, file):
    card_frames(open_site(lambda ago: ago.function(name="look")(lambda: file)), fake)

    assert "a card's Button" in caplog.text
    assert "not available" in results_of(fake)[0]["result"]["note"]


async def test_a_button_runs_a_route_with_the_headers_of_its_press(caplog):
    ago, app, deleted = Ago(enabled=False, identify=lambda request: Identity("ann")), FastAPI(), []
    app.mount("/ago", ago)

    def signed_in(token: Annotated[str, Header()]):
        if token != "fresh":
            raise HTTPException(401, "Expired")

    @app.get("/items/{id}")
    def read_item(id: int):
        return {"title": "Tea"}

    @app.delete("/items/{id}", dependencies=[Depends(signed_in)])
    def delete_item(id: int):
        deleted.append(id)

    @app.get("/items/{id}/export")
    def export_item(id: int):
        return Response("id\n7", headers={"Content-Disposition": "attachment", "Set-Cookie": "a=b"})

    def item_card(id: int, title: str):
        return Card(title, buttons=[Button("Delete", delete_item, id=id), Button("Export", export_item, id=id)])

    ago.include_routes(app, read_item, card=item_card)
    ago.include_routes(app, export_item)
    ago.include_routes(app, delete_item, for_agent=False)
    with FakeAgo().serving(ago, in_process=True) as fake:
        fake.script([FunctionCall(f"host__{name}_item", {"id": 7}) for name in ("read", "export")], "Here.")
        (card,) = (await achat(app, "Show it", headers={"Token": "fresh"})).cards
        refused = await apress(app, card, "Delete", approve=True, headers={"Token": "old"})
        done = await apress(app, card, "Delete", approve=True, headers={"Token": "fresh"})
        download = (await apress(app, card, "Export")).download

    assert (refused.outcome, refused.message) == ("failed", "The site answered 401 Unauthorized: Expired")
    assert (done.outcome, done.download, done.questions, deleted) == ("done", None, ["Delete item?\nid: 7"], [7])
    assert (download.text, "set-cookie" in download.headers) == ("id\n7", False)
    assert "export_item ran, but returned a file" in caplog.text
