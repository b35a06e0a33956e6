"""Steps that the tests of turns repeat."""

from contextlib import contextmanager

from tests.support.servers import wait_until
from tests.support.visitor import API, events

BROWSER_FUNCTIONS = {
    "client_functions": [{"name": "showBasket", "description": "Show it", "parameters": {"type": "object"}}],
    "client_functions_mode": "pause",
}
NEVER_BEGAN = {"error": "The call was canceled before it began, so nothing was done."}


def open_turns(visitor):
    return visitor.get("/ago/session").json()["open_turns"]


def when_known(visitor, message_id):
    """Another worker learns of a turn a moment after it starts."""
    wait_until(lambda: message_id in [turn["message_id"] for turn in open_turns(visitor)])


@contextmanager
def following(visitor, message_id, after=None):
    headers = {"Last-Event-ID": after} if after else {}
    with visitor.stream("GET", f"/ago/turns/{message_id}", headers=headers) as response:
        assert response.status_code == 200, response.read()
        yield events(response)


def replayed(visitor, message_id, after=None):
    def found():
        response = visitor.get(f"/ago/turns/{message_id}", headers={"Last-Event-ID": after} if after else {})
        return response.status_code == 200 and [list(events(response))]

    return wait_until(found)[0]


def read_until(frames, **keys):
    """Read up to and including the first frame with these values."""
    seen = []
    for frame in frames:
        seen.append(frame)
        if keys.items() <= frame.data.items():
            return seen
    raise AssertionError(f"No frame with {keys} in {seen}")


def having(frames, **keys):
    return [frame.data for frame in frames if keys.items() <= frame.data.items()]


def final_status(frames):
    return [frame.data["status"] for frame in frames if "status" in frame.data and "type" not in frame.data][-1]


def submit(visitor, call_id, result="ok"):
    form_data = {"_type": "client_function_result", "result": result}
    return visitor.post(f"{API}/tool-calls/{call_id}/submit", json={"formData": form_data})


def continued(visitor, message_id, **fields):
    response = visitor.post(f"{API}/messages/{message_id}/continue", json=fields)
    assert response.status_code == 200, response.text
    return list(events(response))


def decide(visitor, approval_id, decision="confirm"):
    return visitor.post(f"/ago/api/tool-calls/{approval_id}/{decision}/")


def stop(visitor, message_id):
    return visitor.post(f"{API}/messages/{message_id}/stop")


def results_of(fake):
    """What the agent was told, call by call."""
    submitted = [request.body["formData"] for request in fake.requests_to("/submit")]
    return [{key: value for key, value in form_data.items() if key != "_type"} for form_data in submitted]
