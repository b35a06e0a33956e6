"""A site may still be calling the stand-in as a test ends."""

import gc
import socket
import threading
import warnings
from contextlib import suppress
from urllib.parse import urlsplit

from ago_asgi.testing import FakeAgo


def connect_until_refused(port, has_connected):
    with suppress(OSError):
        for _ in range(2000):
            socket.create_connection(("127.0.0.1", port), timeout=0.1).close()
            has_connected.set()


def test_a_connection_that_arrives_as_the_stand_in_stops_is_closed():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ResourceWarning)
        for _ in range(20):
            has_connected = threading.Event()
            with FakeAgo().running() as address:
                caller = threading.Thread(target=connect_until_refused, args=(urlsplit(address).port, has_connected))
                caller.start()
                assert has_connected.wait(30)
            caller.join()
        gc.collect()

    assert [str(warning.message) for warning in caught] == []
