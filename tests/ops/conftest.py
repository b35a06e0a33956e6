import pytest

from tests.ops.processes import Redis


@pytest.fixture(scope="module")
def redis():
    redis = Redis()
    redis.start()
    yield redis
    redis.stop()
