"""What the gateway's tests share."""

import http.client
import json
import logging
from contextlib import closing

from ago_asgi import Limits

UNCOUNTED = Limits(messages=None, requests=None, streams_per_visitor=None, bodies_per_visitor=None)


def raw_request(visitor, method, path, *, headers=(), body=None):
    """Send a path and headers exactly as they are spelled, which httpx would tidy. Returns the status and code."""
    connection = http.client.HTTPConnection(visitor.base_url.host, visitor.base_url.port, timeout=30)
    with closing(connection):
        connection.putrequest(method, path)
        for name, value in [("Cookie", f"session={visitor.cookies['session']}"), *headers]:
            connection.putheader(name, value)
        connection.endheaders(body)
        response = connection.getresponse()
        content = response.read()
    return response.status, json.loads(content)["error"]["code"] if response.status >= 400 else None


def message_of(response):
    return response.json()["error"]["message"]


def our_log(caplog):
    """What a host with default logging would read from us. Fails on a traceback or a token from any logger."""
    assert not [record for record in caplog.records if record.exc_info], caplog.text
    assert "secret-token" not in caplog.text
    ours = [record for record in caplog.records if record.name == "ago_asgi" and record.levelno >= logging.WARNING]
    return "\n".join(record.getMessage() for record in ours)
