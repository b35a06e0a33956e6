import re
from urllib.parse import urljoin

import httpx
import pytest
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware

from ago_asgi import Ago
from tests.support.site import host_app, make_ago


def client_of(ago, **options):
    return httpx.AsyncClient(transport=httpx.ASGITransport(host_app(ago, **options)), base_url="http://shop.test/ago/")


@pytest.fixture
async def browser():
    async with client_of(make_ago("https://tenant.example")) as client:
        yield client


@pytest.fixture
async def version(browser):
    return re.search(r"static/([0-9a-f]+)", (await browser.get("widget.js")).text)[1]


@pytest.mark.parametrize(("encoding", "limit"), [("br", 3950), ("gzip", 4500)])
async def test_the_loader_is_public_and_small_with_its_headers(browser, encoding, limit):
    headers = {"sec-fetch-site": "cross-site", "accept-encoding": encoding}
    async with browser.stream("GET", "widget.js", headers=headers) as response:
        body = b"".join([chunk async for chunk in response.aiter_raw()])

    assert response.headers["content-encoding"] == encoding
    assert response.headers["content-type"] == "text/javascript; charset=utf-8"
    assert response.headers["x-content-type-options"] == "nosniff"
    assert response.headers["access-control-allow-origin"] == "*"
    assert "set-cookie" not in response.headers
    assert len(body) + sum(len(name + value) + 4 for name, value in response.headers.raw) < limit


async def test_every_module_that_the_entry_points_reach_is_served_for_good(browser, version):
    waiting = {"client.js", "helpers.js", f"static/{version}/panel.js"}
    seen = set()
    while waiting:
        seen.add(path := waiting.pop())
        response = await browser.get(path)
        assert response.status_code == 200, path
        assert response.headers["content-type"].startswith("text/javascript")
        assert ("immutable" in response.headers["cache-control"]) == path.startswith("static/")
        waiting |= {urljoin(path, name) for name in re.findall(r'from ?"(\.[^"]+)"', response.text)} - seen

    assert f"static/{version}/core.js" in seen


async def test_a_page_left_open_across_a_deploy_gets_no_file_of_another_build(browser):
    old = await browser.get("static/0123456789ab/panel.js")

    assert (old.status_code, old.content, old.headers["cache-control"]) == (410, b"", "no-store")


async def test_an_entry_point_is_checked_again_and_costs_nothing_if_unchanged(browser):
    first = await browser.get("widget.js")
    same = await browser.get("widget.js", headers={"if-none-match": first.headers["etag"]})
    changed = await browser.get("widget.js", headers={"if-none-match": 'W/"0123456789ab"'})

    assert first.headers["cache-control"] == "no-cache"
    assert (same.status_code, same.content, changed.status_code) == (304, b"", 200)


@pytest.mark.parametrize(
    ("accepted", "encoding"),
    [("zstd, GZIP", "gzip"), ("gzip;q=0.5", "gzip"), ("gzip; q=0, zstd", None), ("identity", None), ("", None)],
)
async def test_files_are_gzipped_only_for_a_browser_that_accepts_it(browser, accepted, encoding):
    response = await browser.get("widget.js", headers={"accept-encoding": accepted})

    assert response.headers.get("content-encoding") == encoding
    assert response.headers["vary"].startswith("Accept-Encoding")
    assert "ago-chat-button" in response.text


@pytest.mark.parametrize("path", ["widget.js", "static/{}/panel.js", "static/{}/languages-fr.js"])
@pytest.mark.parametrize(("accepted", "encoding"), [("gzip, br", "br"), ("gzip, br;q=0", "gzip"), ("zebra", None)])
async def test_files_come_as_brotli_to_a_browser_that_accepts_it(browser, version, path, accepted, encoding):
    response = await browser.head(path.format(version), headers={"accept-encoding": accepted})

    assert response.headers.get("content-encoding") == encoding


async def test_a_hosts_own_gzip_does_not_compress_twice():
    async with client_of(make_ago("https://tenant.example"), middleware=[Middleware(GZipMiddleware)]) as browser:
        assert "ago-chat-button" in (await browser.get("widget.js")).text


@pytest.mark.parametrize(
    "path",
    ["widget.json", "widget.js/", "static/", "static/ab/", "static/ab/panel", "static/ab/%2e%2e/pyproject.toml"],
)
async def test_anything_else_is_not_found(browser, path):
    response = await browser.get(path)

    assert (response.status_code, response.json()["error"]["code"]) == (404, "not_found")


async def test_only_get_and_head_are_allowed(browser):
    refused = await browser.post("widget.js")

    assert (refused.status_code, refused.headers["allow"]) == (405, "GET, HEAD")
    assert (await browser.head("widget.js")).status_code == 200


async def test_a_disabled_ago_serves_no_files():
    async with client_of(Ago(enabled=False)) as browser:
        assert (await browser.get("widget.js")).status_code == 404
