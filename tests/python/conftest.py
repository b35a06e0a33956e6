import pytest

from ago_asgi import Identity
from tests.support.site import make_ago


@pytest.fixture
async def ago(fake):
    ago = make_ago(fake.base_url)
    yield ago
    await ago.aclose()


@pytest.fixture
def client(ago):
    return ago.client(Identity("alice", "alice@example.com", jwt="a-token"))
