"""An error tracker records the `repr` of every local variable, so no object of ours may show a secret in it."""

import gc
import logging

from ago_asgi import Identity, Tenant
from ago_asgi.testing import FunctionCall
from tests.support.servers import wait_until
from tests.support.site import make_ago

from .support import decide, read_until


def test_no_object_and_no_log_line_of_a_turn_shows_a_secret(fake, start_site, visit, caplog):
    caplog.set_level(logging.DEBUG, "ago_asgi")
    of_other_tests = our_objects()
    ago = make_ago(
        None,
        secret="hush: the site's secret",
        identify=lambda request: Identity(1, jwt="hush-token", headers={"X-User": "hush-user"}, data="hush-data"),
        tenant=lambda *_: Tenant(fake.base_url, headers={"X-Key": "hush-key"}, secret="hush: the tenant's secret"),
        verify_ownership=True,
    )
    ago.context("account")(lambda identity: {"note": "hush-context"})
    ago.function(name="refund", description="Refund.", confirm=True)(lambda: 1 / 0)
    records = []
    ago.on_call(lambda identity, record: records.append(record))
    alice = visit(start_site(ago))
    alice.cookies["session"] = "hush-cookie"
    fake.script(FunctionCall("host__refund"))

    with alice.asking() as frames:
        question = read_until(frames, type="confirmation_input")[-1]
        secrets = ("hush", fake.last_request.headers["x-user-anon-id"])
        ours = [each for key, each in our_objects().items() if key not in of_other_tests]
        telling = {type(each).__name__ for each in ours for secret in secrets if secret in repr(each)}
        decide(alice, question.data["id"])
        list(frames)

    assert {"Tenant", "Visitor", "RunOptions", "Call", "Settings"} <= {type(each).__name__ for each in ours}
    assert telling == set()
    wait_until(lambda: records)
    assert "ZeroDivisionError" in caplog.text
    assert [secret for secret in secrets if secret in caplog.text + repr(records)] == []


def our_objects():
    return {id(each): each for each in gc.get_objects() if is_ours(type(each))}


def is_ours(kind):
    module = str(kind.__module__)
    return module.startswith("ago_asgi.") and not module.startswith("ago_asgi.testing")
