"""The Litestar and Quart recipes run as they are printed, on a real server."""

import pytest

from tests.support.recipes import append, printed, run_uvicorn, site_environment
from tests.support.visitor import API, error_of

from .journey import TAG, call_function, stream_an_answer

LITESTAR_VIEWS = """
from litestar import Request, get
from litestar.response import Template

started = []

def on_startup():
    started.append("started")

@get("/")
async def page() -> Template:
    return Template("page.html", context={"started": started})

@get("/sign-in/{name:str}")
async def sign_in(request: Request, name: str) -> None:
    request.set_session({"user_id": name, "email": f"{name}@example.com"})

route_handlers = [page, sign_in]
"""
QUART_VIEWS = """
from quart import Quart, render_template, session

app = Quart(__name__)
app.secret_key = "the tests' session key"
started = []

@app.before_serving
async def start():
    started.append("started")

@app.get("/")
async def page():
    return await render_template("page.html", started=started)

@app.get("/sign-in/<name>")
async def sign_in(name):
    session.update(user_id=name, email=f"{name}@example.com")
    return ""
"""
FUNCTION = '''
from ago_asgi import Call

@ago.function(confirm="Cancel order {order_id}?")
def cancel_order(order_id: int, call: Call) -> str:
    """Cancel an order."""
    return f"Cancelled {order_id} for {call.identity.id}"
'''


@pytest.mark.parametrize(
    ("module", "app", "views"),
    [("litestar_site", "application", LITESTAR_VIEWS), ("quart_site", "app", QUART_VIEWS)],
    ids=["Litestar", "Quart"],
)
def test_a_visitor_signs_in_chats_and_approves(module, app, views, tmp_path, fake, cleanup, visit):
    append(tmp_path, f"{module}.py", printed("guide/frameworks.md", f"{module}.py") + FUNCTION)
    append(tmp_path, "views.py", views)
    append(tmp_path, "templates/page.html", '{{ started|join }} {{ ago_widget(title="Support") }}')
    address = run_uvicorn(cleanup, tmp_path, f"{module}:{app}", site_environment(fake, SESSION_SECRET="ab" * 32))
    assert error_of(visit(address).get(f"{API}/config")) == (401, "sign_in_required")

    alice, questions = visit(address, "alice"), []

    assert alice.get("/").text.strip() == f"started {TAG}"
    assert "ago-chat-button" in alice.get("/ago/widget.js").text
    assert stream_an_answer(alice, fake) == "It ships tomorrow."
    assert fake.last_request.headers["x-user-email"] == "alice@example.com"
    result = call_function(alice, fake, "cancel_order", {"order_id": 7}, questions.append)
    assert (questions, result) == (["Cancel order 7?"], "Cancelled 7 for alice")
