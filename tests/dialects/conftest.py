import pytest

from ago_asgi import Call
from tests.dialects.clients import SHOW_BASKET, AgUi, AiSdk, run_node
from tests.dialects.wire import AG_UI, AI_SDK
from tests.support.site import make_ago
from tests.turns.conftest import redis_url, start_workers  # noqa: F401


@pytest.fixture(scope="package")
def node():
    with run_node() as node:
        yield node


@pytest.fixture
def cancelled():
    """The orders that the server function has cancelled, and for whom."""
    return []


@pytest.fixture
def add_functions(cancelled):
    def add(ago):
        @ago.function(confirm="Cancel order {order_id}?")
        async def cancel_order(order_id: int, call: Call) -> str:
            """Cancel an order."""
            cancelled.append((order_id, call.identity.id))
            return "Cancelled"

        return ago

    return add


@pytest.fixture
def start_shop(fake, start_site, add_functions):
    """A site with a front-end function and a server function that asks first."""
    return lambda **options: start_site(
        add_functions(make_ago(fake.base_url, ai_sdk_functions=[SHOW_BASKET], **options))
    )


@pytest.fixture
def site(start_shop):
    return start_shop()


@pytest.fixture(params=["ag-ui", "ai-6", "ai-7"])
def open_client(request, node):
    if request.param == "ag-ui":
        return lambda visitor, **config: AgUi(node, visitor, **config)
    return lambda visitor, **config: AiSdk(node, visitor, version=request.param.removeprefix("ai-"), **config)


@pytest.fixture
def open_chat(open_client, start_shop, visit):
    """Alice's chat on a site with these options."""
    return lambda **options: open_client(visit(start_shop(**options), "alice"))


@pytest.fixture
def chat(open_chat):
    return open_chat()


@pytest.fixture(params=[AG_UI, AI_SDK], ids=["ag-ui", "ai-sdk"])
def wire(request):
    return request.param


@pytest.fixture
def post(wire, alice):
    """Post these messages as Alice, or as `visitor`."""
    return lambda *messages, visitor=alice, **fields: visitor.post(wire.path, json=wire.body(*messages, **fields))
