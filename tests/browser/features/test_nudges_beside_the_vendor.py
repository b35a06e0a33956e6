"""The same visit with AGO's own client from npm and with ours: what reaches AGO is compared."""

import json
import re
from pathlib import Path

from starlette.responses import FileResponse

from ago_asgi.testing import FunctionCall
from tests.support.servers import wait_until

VENDOR = """async () => {
  const { AgoClient, createAgoProactive } = await import("/npm/ago-sdk-1.9.0/dist/index.js");
  return (await import("/scenario.js")).play(new AgoClient({ baseUrl: "/ago" }), createAgoProactive);
}"""
OURS = """async () => {
  const { ago, createAgoProactive } = await import("/ago/client.js");
  return (await import("/scenario.js")).play(ago, createAgoProactive);
}"""
UUID = r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"
TIMES = {"ts", "dwellMs", "idleMs"}


def comparable(value, key=None):
    """Ids and times differ in every run, so only their kind is kept."""
    if isinstance(value, dict):
        return {key: comparable(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [comparable(inner) for inner in value]
    if key in TIMES:
        return type(value).__name__
    if isinstance(value, str):
        return re.sub(r"^\d{4}-[\d-]+T[\d:.]+Z$", "<time>", re.sub(f"^{UUID}$", "<uuid>", value))
    return value


def context_data(body):
    """Each client describes an entry, a function, the agent's deed and a cut in its own words."""
    data = {key: entry["data"] for key, entry in body["client_context"]["entries"].items()}
    for event in data["activity:recent"]["events"]:
        if event["actor"] == "agent":
            event["summary"] = bool(event["summary"])
        if event["name"] == "cart.note":
            note, items = event["data"]["note"], event["data"]["items"]
            event["data"] = {"kept": note.count("x"), "says it is cut": len(note) > 1000, "items": items[:-1]}
    return data


def visit_with(client, load, fake):
    fake.requests.clear()
    fake.script("Hello.")
    fake.script(FunctionCall("setPageState", {"gift": True}), "Wrapped.")
    fake.nudge_next("Stuck?", {"label": "Help", "function_name": "setPageState", "arguments": {"delivery": "express"}})
    widget = load(body="<p>No widget</p>")
    widget.pages.responses["/scenario.js"] = FileResponse(Path(__file__).with_name("scenario.js"))

    outcome = widget.page.evaluate(client)

    wait_until(lambda: len(fake.nudge_events) == 5)
    [evaluation] = [request.body for request in fake.requests_to("/proactive/evaluate")]
    hello, accepted = [request.body for request in fake.requests_to("/messages")]
    [continued] = [request.body for request in fake.requests_to("/continue")]
    assert "Stuck?" in accepted["content"]
    assert "Finish the order" in accepted["content"]
    assert fake.nudge_events[-1]["client_nudge_id"] == evaluation["client_nudge_id"]
    return comparable(
        {
            "outcome": outcome,
            "events": fake.nudge_events,
            "evaluation": {
                **evaluation,
                "client_context": context_data(evaluation),
                "client_functions": [function["name"] for function in evaluation["client_functions"]],
            },
            "messages": [(body.get("hidden"), "conversation_id" in body) for body in (hello, accepted)],
            "contexts": [context_data(body) for body in (hello, accepted, continued)],
        }
    )


def test_our_client_tells_ago_what_the_vendors_does(load, fake):
    theirs, ours = visit_with(VENDOR, load, fake), visit_with(OURS, load, fake)

    assert json.dumps(ours, indent=1, sort_keys=True) == json.dumps(theirs, indent=1, sort_keys=True)
    assert [event["type"] for event in ours["events"]] == ["shown", "dismissed", "shown", "accepted", "converted"]
    assert [context.get("state:delta") for context in ours["contexts"]] == [
        None,
        {"changes": [{"field": "delivery", "from": "standard", "to": "express"}]},
        {"changes": [{"field": "gift", "from": False, "to": True}]},
    ]
