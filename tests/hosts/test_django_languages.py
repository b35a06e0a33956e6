"""On Django, a lazy string is text, and callbacks run in the visitor's language."""

import json
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from ago_asgi.testing import FakeAgo, FunctionCall
from tests.support.recipes import append, run_uvicorn, site_environment
from tests.support.visitor import API, text_of

from .journey import call_function

FILES = {
    "mysite/settings.py": """
INSTALLED_APPS += ["ago_asgi.django"]
MIDDLEWARE += ["django.middleware.locale.LocaleMiddleware"]
""",
    "mysite/asgi.py": """
from tests.hosts.translated_site import ago
application = ago.wrap(application)
""",
    "mysite/urls.py": """
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpResponse
from tests.hosts.translated_site import widget

def sign_in(request, name):
    login(request, User.objects.get_or_create(username=name)[0])
    return HttpResponse()

urlpatterns += [path("", lambda request: HttpResponse(widget())), path("sign-in/<name>", sign_in)]
""",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, fake = tmp_path_factory.mktemp("django"), FakeAgo()
    subprocess.run([sys.executable, "-m", "django", "startproject", "mysite", folder], check=True)
    for name, text in FILES.items():
        append(folder, name, text)
    with fake.running(), ExitStack() as stack:
        environment = site_environment(fake)
        subprocess.run([sys.executable, "manage.py", "migrate", "-v0"], cwd=folder, env=environment, check=True)
        yield SimpleNamespace(address=run_uvicorn(stack, folder, "mysite.asgi:application", environment), fake=fake)


@pytest.fixture
def fake(project):
    return project.fake


@pytest.fixture
def chloe(project, visit):
    visitor = visit(project.address, "chloe")
    visitor.headers["Accept-Language"] = "fr-FR"
    return visitor


def test_all_that_goes_with_a_message_is_in_the_language_of_that_request(chloe, fake):
    for language, days in [("", "lundi mardi mercredi"), ("de", "Montag Dienstag Mittwoch")]:
        chloe.cookies["django_language"] = language
        chloe.ask()

        monday, tuesday, wednesday = days.split()
        sent = fake.last_request.body
        assert sent["client_context"]["entries"]["server:day"]["data"] == {"lazy": monday, "eager": monday}
        assert (sent["metadata"]["day"], sent["content"]) == (monday, tuesday)
        assert sent["client_functions"][0]["description"] == wednesday


def test_a_function_of_an_ai_sdk_page_may_have_a_lazy_description(chloe, fake):
    message = {"id": "m1", "role": "user", "parts": [{"type": "text", "text": "Hello"}]}
    chloe.post("/ago/ai-sdk", json={"id": "chat", "messages": [message]}).raise_for_status()

    assert fake.last_request.body["client_functions"][0]["description"] == "vendredi"


def test_a_refusal_is_translated(chloe):
    assert chloe.post(f"{API}/messages", json={"content": "Refuse"}).json()["error"]["message"] == "dimanche"


@pytest.mark.parametrize("function", ["in_a_thread", "on_the_loop"])
def test_a_function_has_the_language_and_what_the_guards_set(chloe, fake, function):
    fake.script(FunctionCall(f"host__{function}"), lambda prompt: json.dumps(prompt.results[0]))
    seen = []
    with chloe.asking() as frames:
        for frame in frames:
            seen.append(frame)
            if frame.data.get("status") == "waiting_input":
                chloe.post(f"/ago/api/tool-calls/{frame.data['id']}/confirm/", json={}).raise_for_status()

    assert {"jeudi", "samedi"} <= {frame.data.get("message") for frame in seen}
    assert json.loads(text_of(seen))["result"] == {"label": "vendredi", "in": "lundi Asia/Tokyo send"}


def test_a_return_annotation_takes_lazy_strings_and_still_filters(chloe, fake):
    assert call_function(chloe, fake, "filtered") == [{"day": "lundi"}, {"day": "lundi"}, [{"day": "lundi"}]]


def test_a_form_and_its_validators_speak_the_language_in_which_it_was_asked(chloe, fake):
    fake.script(FunctionCall("host__take_note"))
    with chloe.asking() as frames:
        form = next(frame.data for frame in frames if frame.data.get("status") == "waiting_input")
        del chloe.headers["Accept-Language"]
        refused = chloe.post(f"{API}/tool-calls/{form['id']}/submit", json={"formData": {"text": "A note"}})
        chloe.post(f"/ago/api/tool-calls/{form['id']}/reject/", json={}).raise_for_status()

    field = form["form_schema"]["properties"]["text"]
    assert (form["message"], field["title"], field["default"]) == ("mardi", "lundi", "vendredi")
    assert refused.json()["error"]["fields"] == {"text": "dimanche"}


def test_a_card_and_a_press_have_the_language_and_what_the_guards_set(chloe, fake):
    fake.script(FunctionCall("host__show"))
    reference = next(frame.data["reference"] for frame in chloe.ask() if frame.data.get("type") == "card")

    [card] = chloe.post("/ago/cards/read", json={"reference": reference}).json()["cards"]
    assert (card["title"], card["badge"], card["data"]) == ("lundi", "jeudi", ["mai"])
    assert card["text"] == "lundi Asia/Tokyo read_card"
    assert card["fields"] == [{"label": "mardi", "value": "mercredi"}]
    assert card["buttons"][1] == {"label": "samedi", "url": "/admin/"}

    press = {"reference": reference, "button": card["buttons"][0]["id"], "answers": []}
    for asked, answer in [("mardi", {"first": "x"}), ("mercredi", {"day": "vendredi"})]:
        question = chloe.post("/ago/cards/press?once=click", json=press).json()["question"]
        assert question["message"] == asked
        press["answers"].append({"digest": question["id"], "formData": answer})
    told = chloe.post("/ago/cards/press?once=click", json=press).json()["message"]
    assert told == "dimanche vendredi lundi Asia/Tokyo read_card"


def test_the_widgets_options_take_lazy_strings_at_any_depth(chloe):
    tag = chloe.get("/").text

    assert all(word in tag for word in ("lundi", "mardi", "mercredi", "/admin/", "jeudi", "vendredi"))
