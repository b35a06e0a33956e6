"""What `include_routes` offers, and what it refuses at start-up."""

from enum import Enum
from typing import Annotated

import pytest
from fastapi import APIRouter, Form, UploadFile, WebSocket
from pydantic import BaseModel

from ago_asgi import ConfigurationError


class Tags(Enum):
    ORDERS = "Orders"


class Order(BaseModel):
    number: int


def plain(): ...
def other(): ...
def upload(file: UploadFile): ...
def form(name: Annotated[str, Form()]): ...
def clash(number: int, order: Order): ...
def hidden(): ...
def two_methods(): ...
def two_paths(): ...
async def socket(socket: WebSocket): ...
def unrouted(): ...


@pytest.fixture
def site(site):
    router = APIRouter(tags=[Tags.ORDERS])
    for endpoint in (plain, upload, form, clash):
        router.post(f"/{endpoint.__name__}/{{number}}")(endpoint)
    router.post("/plain", include_in_schema=False)(plain)
    router.get("/hidden", include_in_schema=False)(hidden)
    router.api_route("/both", methods=["GET", "POST"])(two_methods)
    router.get("/first")(router.get("/second")(two_paths))
    router.websocket("/socket")(socket)
    site.app.include_router(router)
    site.app.get("/other")(other)
    return site


@pytest.mark.parametrize(
    ("endpoints", "options", "words"),
    [
        ([], {}, "Name the routes"),
        (["orders"], {}, "Name the routes"),
        ([APIRouter()], {}, "Name the routes"),
        ([], {"tags": ["orders", "order"]}, r"No route has the tag 'order'. The app has \['orders'\]"),
        ([unrouted], {}, "unrouted is not the endpoint of any route.*after the routers are included"),
        ([upload], {}, "upload at /upload/{number} cannot be offered. Its body is multipart/form-data"),
        ([form], {}, "Its body is application/x-www-form-urlencoded"),
        ([clash], {}, "Two of its parameters are called number"),
        ([hidden], {}, "not in the app's OpenAPI"),
        ([two_methods], {}, "It serves GET and POST"),
        ([two_paths], {}, "serves /second and /first"),
        ([socket], {}, "WebSocket"),
        ([plain], {"tag": "orders"}, "ago.include_routes has no option tag"),
        ([plain, other], {"name": "one"}, "for one route"),
        ([], {"tags": "orders", "confirm": "Do {that}?"}, "names {that}"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(site, endpoints, options, words):
    with pytest.raises(ConfigurationError, match=words):
        site.include(*endpoints, **options)


def test_a_router_is_not_the_app_and_a_name_is_given_once(site):
    with pytest.raises(ConfigurationError, match="the FastAPI app itself, not a APIRouter"):
        site.ago.include_routes(APIRouter(), plain)
    site.include(plain)
    with pytest.raises(ConfigurationError, match="name plain is taken"):
        site.include(other, name="plain")


async def test_a_tag_brings_what_can_be_offered_and_warns_of_the_rest(site, caplog):
    site.include(tags=[" ORDERS "])

    assert list(await site.offered()) == ["plain", "two_paths"]
    left_out = [record.getMessage().split()[9] for record in caplog.records if "left out" in record.getMessage()]
    assert left_out == ["upload", "form", "clash", "plain", "hidden", "two_methods", "two_paths"]


@pytest.mark.parametrize("order", [1, -1], ids=["tag first", "endpoint first"])
async def test_options_for_one_route_win_over_those_of_its_tag(site, order):
    for include in [lambda: site.include(tags=Tags.ORDERS), lambda: site.include(plain, confirm="Sure?")][::order]:
        include()

    await site.call("plain", {"number": "7"})

    assert site.questions == ["Sure?"]


async def test_mounting_and_including_more_routers_may_come_afterwards(make_site):
    site, late = make_site(mount=None), APIRouter(tags=["orders"])
    site.app.get("/plain", tags=["orders"])(plain)
    site.include(tags=["orders"])
    late.get("/other")(other)
    site.app.include_router(late)
    site.app.mount("/ago", site.ago)

    assert list(await site.offered()) == ["plain", "other"]
    assert list(site.app.openapi()["paths"]) == ["/plain", "/other"]


async def test_a_guest_is_offered_a_route_only_if_available_says_so(make_site):
    site = make_site(identify=None, allow_anonymous=True)
    site.app.get("/plain")(plain)
    site.app.get("/other")(other)
    site.include(plain)
    site.include(other, available=lambda identity: True)

    assert list(await site.offered()) == ["other"]
