import pytest

from tests.cards.support import Shop
from tests.support.site import make_ago
from tests.turns.conftest import redis_url, start_workers, visit_both  # noqa: F401


@pytest.fixture
def shop():
    return Shop()


@pytest.fixture
def open_site(fake, start_site, visit):
    """Alice, or `name`, on a new worker that `prepare(ago)` has set up."""

    def open_(prepare, name="alice", **options):
        ago = make_ago(fake.base_url, **options)
        prepare(ago)
        return visit(start_site(ago), name).like_our_widget()

    return open_
