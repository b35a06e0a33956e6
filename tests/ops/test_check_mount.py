"""`ago-asgi check` against a site, directly and through nginx."""

import asyncio

import pytest
from starlette.middleware import Middleware
from starlette.responses import HTMLResponse
from starlette.routing import Route

from ago_asgi.testing import Gate
from tests.ops.command import only_failure, statuses, steps_of
from tests.ops.processes import nginx
from tests.support.site import make_ago

STEPS = ["dns", "connection", "tls", "prefix", "widget", "page", "sign_in", "origin", "agent", "streaming"]
PASS_HOST = "proxy_set_header Host $http_host;"
BUFFER = "proxy_ignore_headers X-Accel-Buffering; proxy_http_version 1.1; gzip on; gzip_types *;"


async def slowly(word="word ", count=10, gap=0.05):
    """The check judges by when bytes arrive, so these answers must take time."""
    for _ in range(count):
        yield word
        await asyncio.sleep(gap)


@pytest.fixture
def start_shop(start_site, fake):
    def start(middleware=(), **options):
        ago = make_ago(fake.base_url, **{"allow_anonymous": True, **options})
        home = Route("/", lambda request: HTMLResponse(ago.widget(request)))
        return start_site(ago, routes=[home], middleware=middleware)

    return start


@pytest.fixture
def behind_nginx(start_shop, cleanup):
    def start(directives=PASS_HOST, location="/", more=""):
        return cleanup.enter_context(
            nginx(f"location {location} {{ proxy_pass {start_shop()}/; {directives} }} {more}")
        )

    return start


def test_a_sound_mount_behind_nginx_passes_every_step_with_one_message(behind_nginx, fake):
    fake.script(slowly())

    steps = steps_of(f" {behind_nginx().removeprefix('http://')}/ago/ ", installed=True)

    assert list(statuses(steps).items()) == [(name, "ok") for name in STEPS]
    assert len(fake.requests_to("/messages")) == 1


def test_an_agent_that_thinks_for_long_is_not_taken_for_a_buffer(start_shop, fake):
    fake.script(slowly("", 1, gap=3), "At last.")

    assert steps_of(f"{start_shop()}/ago")["streaming"]["status"] == "ok"


def test_a_proxy_that_holds_the_answer_back_is_found(behind_nginx, fake):
    fake.script("Held ", Gate())

    step, said = only_failure(steps_of(f"{behind_nginx(PASS_HOST + BUFFER)}/ago", installed=True))

    assert step == "streaming"
    assert "proxy_buffering off" in said


def test_a_quick_agent_is_not_taken_for_a_buffer(start_shop, fake):
    fake.script(slowly(count=150, gap=0.01))

    assert steps_of(f"{start_shop()}/ago")["streaming"]["status"] == "ok"


def in_blocks(app):
    async def buffering(scope, receive, send):
        block = bytearray()

        async def send_when_full(message):
            if message["type"] != "http.response.body":
                return await send(message)
            block.extend(message.get("body", b""))
            if len(block) >= 4096 or not message.get("more_body"):
                await send({**message, "body": bytes(block)})
                block.clear()
            return None

        await app(scope, receive, send_when_full)

    return buffering


def test_an_answer_that_is_passed_on_in_blocks_is_found(start_shop, fake):
    fake.script(slowly("word " * 200, 30))

    step, said = only_failure(steps_of(f"{start_shop([Middleware(in_blocks)])}/ago"))

    assert step == "streaming"
    assert "in blocks" in said


def test_a_short_answer_that_was_buffered_is_never_called_ok(behind_nginx, fake):
    fake.script(slowly(count=5))

    assert steps_of(f"{behind_nginx(PASS_HOST + BUFFER)}/ago")["streaming"]["status"] != "ok"


@pytest.mark.parametrize("path", ["", "/chat"])
def test_a_wrong_prefix_fails_and_names_the_right_one(start_shop, fake, path):
    shop = start_shop()

    step, said = only_failure(steps_of(shop + path, installed=not path))

    assert step == "prefix"
    assert f"answers at {shop}/ago." in said
    assert fake.requests == []


def test_a_proxy_that_strips_the_mounts_prefix_is_found(behind_nginx):
    step, said = only_failure(steps_of(f"{behind_nginx(location='/ago/', more='location / { return 404; }')}/ago"))

    assert step == "prefix"
    assert "proxy" in said


def test_pages_that_do_not_know_the_proxys_prefix_are_found(behind_nginx):
    address = behind_nginx(location="/shop/", more="location / { return 404; }")

    step, said = only_failure(steps_of(f"{address}/shop/ago", "--page", "/shop/"))

    assert step == "page"
    assert 'public_path="/shop/ago"' in said


def test_a_page_that_is_missing_is_called_so(start_shop):
    page = steps_of(f"{start_shop(allow_anonymous=False)}/ago", "--page", "/missing")["page"]

    assert page["status"] == "unchecked"
    assert page["detail"].endswith("/missing gave status 404.")


def test_a_rule_for_static_files_and_a_lost_host_header_are_found(behind_nginx):
    steps = steps_of(f"{behind_nginx('', more='location ~ /static/ { return 404; }')}/ago")

    assert only_failure(steps)[0] == "widget"
    assert steps["origin"]["status"] == "warning"


def test_a_mount_for_signed_in_visitors_takes_a_cookie(start_shop, visit, fake):
    shop = start_shop(allow_anonymous=False)
    cookie = visit(shop, "alice").cookies["session"]

    without = statuses(steps_of(f"{shop}/ago"))
    assert without["sign_in"] == without["streaming"] == "unchecked"
    assert only_failure(steps_of(f"{shop}/ago", "--cookie", "session=stale"))[0] == "sign_in"
    assert fake.requests == []

    assert steps_of(f"{shop}/ago", "--cookie", f"Cookie: session={cookie}")["agent"]["status"] == "ok"
    assert fake.last_request.headers["x-user-email"] == "alice@example.com"


def test_a_mount_whose_agent_is_unknown_fails(start_shop, fake):
    fake.reply_next(200, headers={"content-type": "text/event-stream"})

    step, said = only_failure(steps_of(f"{start_shop()}/ago"))

    assert step == "agent"
    assert "unknown agent" in said
