"""The Django recipe runs as it is printed, in a new project, on uvicorn and PostgreSQL."""

import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

import ago_asgi.django
from ago_asgi.testing import FakeAgo
from tests.support.recipes import append, code_blocks, printed, run_uvicorn, site_environment
from tests.support.servers import process, reserved_port, wait_until
from tests.support.visitor import API, error_of

from .journey import TAG, call_function, stream_an_answer
from .postgres import postgres_server

# What a site has before it adds chat. It keeps connections for good, which is the hard case.
OWN_FILES = {
    "mysite/settings.py": """
import os
INSTALLED_APPS += ["mysite.apps.Shop"]
TEMPLATES[0]["DIRS"] = [BASE_DIR]
SECRET_KEY, *SECRET_KEY_FALLBACKS = os.environ.get("KEYS", "first").split()
DATABASES["default"] = {
    "ENGINE": "django.db.backends.postgresql", "NAME": "postgres", "USER": "postgres", "HOST": "127.0.0.1",
    "PORT": os.environ["DATABASE_PORT"], "CONN_MAX_AGE": None,
    "OPTIONS": {"application_name": "site"},
}
""",
    "mysite/apps.py": """
from django.apps import AppConfig

class Shop(AppConfig):
    name, started = "mysite", ""

    def ready(self):
        Shop.started = "started"
""",
    "mysite/urls.py": """
from django.contrib.auth import login
from django.contrib.auth.models import Group, User
from django.http import HttpResponse
from django.shortcuts import render
from mysite.apps import Shop

def sign_in(request, name):
    user, _ = User.objects.get_or_create(username=name, email=f"{name}@example.com")
    user.groups.add(Group.objects.get_or_create(name="Buyers")[0])
    login(request, user)
    return HttpResponse()

urlpatterns += [
    path("", lambda request: render(request, "page.html", {"started": Shop.started})),
    path("quoted", lambda request: render(request, "quoted.html", {"title": '"><b>&'})),
    path("sign-in/<name>", sign_in),
]
""",
    "quoted.html": "{% load ago %}{% ago_widget title=title %}",
}
# Stands in for a callback that is using the database when its connection goes.
DROPPING_FUNCTIONS = '''
from asgiref.sync import sync_to_async
from django.db import connection

@ago.function
def drop_in_sync() -> None:
    """Lose the connection."""
    connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")

@ago.function
async def drop_in_async() -> None:
    """Lose the connection."""
    await sync_to_async(drop_in_sync)()
'''
LANGUAGE_FUNCTION = """
from django.utils.translation import get_language
ago.function(name="language")(lambda: get_language())
"""
SITE_CONNECTIONS = "FROM pg_stat_activity WHERE application_name = 'site'"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder, fake = tmp_path_factory.mktemp("django"), FakeAgo(strict=True)
    subprocess.run([sys.executable, "-m", "django", "startproject", "mysite", folder], check=True)
    for name, text in OWN_FILES.items():
        append(folder, name, text)
    for name in ("chat", "settings", "asgi", "urls"):
        append(folder, f"mysite/{name}.py", printed("guide/frameworks.md", f"mysite/{name}.py"))
    append(folder, "mysite/chat.py", DROPPING_FUNCTIONS)
    append(folder, "mysite/chat.py", LANGUAGE_FUNCTION)
    append(folder, "page.html", "{{ started }} " + code_blocks("guide/frameworks.md", "django")[0])
    with fake.running(), postgres_server() as (port, database), ExitStack() as stack:
        environment = site_environment(fake, DATABASE_PORT=str(port))
        subprocess.run([sys.executable, "manage.py", "migrate", "-v0"], cwd=folder, env=environment, check=True)
        address = run_uvicorn(stack, folder, "mysite.asgi:application", environment)
        yield SimpleNamespace(folder=folder, environment=environment, address=address, database=database, fake=fake)


@pytest.fixture
def fake(project):
    return project.fake


@pytest.fixture
def site(project):
    return project.address


def test_a_signed_in_user_gets_the_widget_and_a_streamed_answer(alice, fake):
    assert alice.get("/").text.strip() == f"started {TAG}"
    assert "ago-chat-button" in alice.get("/ago/widget.js").text
    assert alice.get("/static/admin/css/base.css").status_code == 200
    assert stream_an_answer(alice, fake) == "It ships tomorrow."
    assert "x-user-email" not in fake.last_request.headers


def test_an_option_stays_text(alice):
    assert 'data-title="&#34;&gt;&lt;b&gt;&amp;"' in alice.get("/quoted").text


def test_someone_who_is_not_signed_in_is_refused(site, visit):
    assert error_of(visit(site).get(f"{API}/config")) == (401, "sign_in_required")


def test_a_user_who_is_deactivated_is_refused(site, visit, project):
    bob = visit(site, "bob")
    project.database.execute("UPDATE auth_user SET is_active = false WHERE username = 'bob'")

    assert error_of(bob.get(f"{API}/config")) == (401, "sign_in_required")


def test_a_change_of_password_ends_the_chats_session(site, visit, project):
    carol = visit(site, "carol")
    assert carol.get(f"{API}/config").status_code == 200

    project.database.execute("UPDATE auth_user SET password = 'another hash' WHERE username = 'carol'")

    assert error_of(carol.get(f"{API}/config")) == (401, "sign_in_required")


def test_the_recipe_for_verified_addresses_sends_the_email(alice, fake, project, cleanup, visit):
    setup = "import django\ndjango.setup()\n"
    recipe = printed("guide/frameworks.md", "mysite/chat.py").replace("from_auth()", "from_auth(verified_email=True)")
    append(project.folder, "with_email.py", setup + recipe + "application = ago.wrap(lambda *_: None)\n")
    environment = {**project.environment, "DJANGO_SETTINGS_MODULE": "mysite.settings"}
    visitor = visit(run_uvicorn(cleanup, project.folder, "with_email:application", environment))

    assert visitor.get(f"{API}/config").status_code == 401
    assert visitor.get(f"{API}/config", headers={"Cookie": cookie_of(alice)}).status_code == 200
    assert fake.last_request.headers["x-user-email"] == "alice@example.com"


def test_a_host_that_is_not_allowed_is_refused(alice, project):
    response = alice.get(f"{API}/config", headers={"Host": "other.example", "Cookie": cookie_of(alice)})

    assert error_of(response) == (403, "forbidden")
    assert "add it to ALLOWED_HOSTS" in (project.folder / "server.log").read_text()


def test_functions_use_the_orm_and_hold_no_connection_while_a_question_waits(alice, fake, project):
    drop_connections(project)
    questions = []

    def on_question(message):
        questions.append(message)
        wait_until(lambda: count_connections(project) == 0)

    assert call_function(alice, fake, "my_groups") == ["Buyers"]
    assert call_function(alice, fake, "change_first_name", {"name": "Ali"}, on_question) == "Saved."
    assert questions == ["Change your first name to Ali?"]
    saved = project.database.execute("SELECT first_name FROM auth_user WHERE username = 'alice'")
    assert saved.fetchone() == ("Ali",)
    wait_until(lambda: count_connections(project) == 0)


def test_a_site_without_locale_middleware_keeps_its_one_language(alice, fake):
    alice.headers["Accept-Language"] = "fr"
    questions = []

    left = call_function(alice, fake, "leave_group", {"name": "Staff"}, questions.append)

    assert (questions, left) == (["Leave the group Staff?"], {"status": "You have left the group."})
    assert call_function(alice, fake, "language") == "en-us"


@pytest.mark.parametrize("dropping", ["drop_in_sync", "drop_in_async"])
def test_the_chat_recovers_from_a_dropped_connection(alice, fake, project, dropping):
    assert "error" in call_function(alice, fake, dropping)
    assert call_function(alice, fake, "my_groups") == ["Buyers"]

    drop_connections(project)

    assert call_function(alice, fake, "my_groups") == ["Buyers"]


def test_chatting_after_a_change_of_secret_key_signs_nobody_out(alice, project, cleanup, visit):
    environment = {**project.environment, "KEYS": "second first"}
    rotated = visit(run_uvicorn(cleanup, project.folder, "mysite.asgi:application", environment))

    statuses = [rotated.get("/ago/session", headers={"Cookie": cookie_of(alice)}).status_code for _ in range(2)]

    assert statuses == [200, 200]


def test_runserver_renders_the_tag_and_says_why_it_has_no_chat(project, visit, tmp_path):
    port, log = reserved_port(), tmp_path / "runserver.log"
    command = [sys.executable, "manage.py", "runserver", "--noreload", f"127.0.0.1:{port}"]
    options = {"cwd": project.folder, "env": project.environment}
    with log.open("w") as output, process(command, port, stdout=output, stderr=output, **options):
        assert TAG in visit(f"http://127.0.0.1:{port}").get("/").text

    assert "uvicorn mysite.asgi:application" in log.read_text()


@pytest.mark.parametrize(
    ("setting", "complaint"),
    [(None, "needs the setting AGO_APP"), ("mysite.chat.agoo", "could not be imported"), ("mysite.chat", "a module")],
)
def test_a_wrong_ago_app_setting_is_explained(project, setting, complaint):
    code = f"settings.AGO_APP = {setting!r}; render_to_string('page.html')"

    assert complaint in in_shell(project, code).stderr


def test_the_module_exports_one_name():
    assert ago_asgi.django.__all__ == ["from_auth"]


def in_shell(project, code):
    imports = "from django.conf import settings; from django.template.loader import render_to_string; "
    command = [sys.executable, "manage.py", "shell", "-c", imports + code]
    return subprocess.run(command, cwd=project.folder, env=project.environment, capture_output=True, text=True)


def cookie_of(visitor):
    return f"sessionid={visitor.cookies['sessionid']}"


def count_connections(project):
    return project.database.execute(f"SELECT count(*) {SITE_CONNECTIONS}").fetchone()[0]


def drop_connections(project):
    project.database.execute(f"SELECT pg_terminate_backend(pid) {SITE_CONNECTIONS}")
