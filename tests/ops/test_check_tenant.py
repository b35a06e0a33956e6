"""`ago-asgi check` against the stand-in."""

import json
import re
import socket
import subprocess

import pytest
from redis import Redis
from starlette.responses import JSONResponse

from ago_asgi.cli.main import main
from ago_asgi.testing import Cut, End, FakeAgo, FunctionCall, Gate
from tests.ops.command import COMMAND, environment, only_failure, run, run_here, statuses, steps_of
from tests.support.servers import redis_server, reserved_port, serve
from tests.support.site import SECRET

STEPS = ["settings", "dns", "connection", "tls", "agent", "first_token", "pause", "isolation"]


def respond(prompt):
    return [FunctionCall("get_check_code"), "Got it."] if "get_check_code" in prompt.content else "Hello."


@pytest.fixture
def fake():
    fake = FakeAgo(strict=True, agents=["support"], respond=respond)
    with fake.running():
        yield fake


@pytest.fixture
def settings(fake):
    return {"AGO_BASE_URL": fake.base_url, "AGO_SECRET": SECRET, "AGO_AGENT": "support"}


@pytest.fixture
def check(settings):
    return lambda *arguments, **variables: steps_of(*arguments, **{**settings, **variables})


def test_a_sound_tenant_passes_every_step_with_two_messages(check, fake):
    steps = check(AGO_BASE_URL=f" {fake.base_url.upper()}/api/sdk/v1/ ", installed=True)

    assert [(name, step["status"]) for name, step in steps.items()] == [(name, "ok") for name in STEPS]
    assert list(steps["agent"]) == ["step", "status", "detail", "fix"]
    assert re.fullmatch(r"The first text came after \d+\.\d\d s\.", steps["first_token"]["detail"])
    assert [request.body["agent_id"] for request in fake.requests_to("/messages")] == ["support"] * 2
    assert len(fake.requests_to("/continue")) == 1


def test_it_says_first_that_it_sends_messages_and_prints_each_fault_with_its_fix(settings, fake):
    gate = Gate()
    fake.script(gate, "Hello.")
    fake.checks_ownership = False

    with subprocess.Popen(COMMAND, env=environment(**settings), stdout=subprocess.PIPE, text=True) as command:
        notice = " ".join(line.strip() for line in iter(command.stdout.readline, "\n"))
        gate.open()
        rest = command.stdout.read()

    assert "sends a few messages" in notice
    # Lines are wrapped to the terminal's width.
    assert re.search(
        r"warn isolation AGO lets a second test visitor read.* Fix: Keep verify_ownership on", " ".join(rest.split())
    )
    assert rest.endswith("\n1 with a warning, 7 passed.\n")
    assert command.returncode == 0


def test_an_empty_reply_means_that_the_agent_is_unknown(check):
    steps = check("--agent", "suport")

    step, said = only_failure(steps)
    assert step == "agent"
    assert "'suport' is unknown" in said
    assert "AGO_AGENT" in said
    assert [steps[name]["status"] for name in STEPS[-3:]] == ["unchecked"] * 3


@pytest.mark.parametrize(
    ("arrange", "words"),
    [
        (lambda fake: fake.reply_next(401, {"error": {"code": "no_token"}}), "--jwt"),
        (lambda fake: fake.reply_next(200, "<html>", {"content-type": "text/html"}), "AGO_BASE_URL"),
        (lambda fake: fake.script("Half", End()), "not 'DONE'"),
        (lambda fake: fake.script("Half", Cut()), "AGO's status"),
        (lambda fake: fake.script(Gate()), "--timeout"),
    ],
    ids=["refused", "a page", "unfinished", "cut", "silent"],
)
def test_an_agent_that_does_not_answer_fails_with_the_cause(check, fake, arrange, words):
    arrange(fake)

    step, said = only_failure(check("--timeout", "0.5" if words == "--timeout" else "60"))

    assert step == "agent"
    assert words in said


def test_a_tenant_that_cannot_pause_fails(check, fake):
    fake.supports_pause = False

    assert only_failure(check())[0] == "pause"


def test_what_could_not_be_tried_is_not_called_ok(check, fake):
    fake.script("Hello.")
    fake.script("I call no functions.")

    found = statuses(check("--jwt", "only-one-token"))

    assert found["pause"] == found["isolation"] == "unchecked"


def test_a_second_visitor_who_is_refused_everything_proves_no_isolation(check, fake, cleanup):
    fake.checks_ownership = False

    async def tenant(scope, receive, send):
        expired = (b"authorization", b"Bearer expired") in scope.get("headers", ())
        await (JSONResponse({}, 403) if expired else fake)(scope, receive, send)

    steps = check("--jwt", "good", "--jwt", "expired", AGO_BASE_URL=cleanup.enter_context(serve(tenant)))

    assert (steps["agent"]["status"], steps["isolation"]["status"]) == ("ok", "unchecked")


def test_base_url_replaces_a_variable_that_is_wrong(check, fake):
    assert check("--base-url", fake.base_url, AGO_BASE_URL="http://user:hush@localhost")["agent"]["status"] == "ok"


@pytest.mark.parametrize("ending", ["raise KeyError('hush')", "raise SystemExit(1)", "def"])
def test_an_app_that_cannot_be_imported_exits_with_2(monkeypatch, tmp_path, ending):
    (tmp_path / "broken_site.py").write_text(f"print('Starting')\n{ending}")
    monkeypatch.syspath_prepend(tmp_path)

    result = run_here("--json", "--app", "broken_site:ago")

    assert result.returncode == 2
    assert "Could not load" in json.loads(result.stdout)["error"]
    assert "hush" not in result.stdout + result.stderr


def test_credentials_reach_the_tenant_and_are_never_printed(settings, fake):
    result = run("--jwt", "Bearer hush-ann", "--jwt", " hush-bob ", "-H", "X-Key: hush-key", **settings)

    assert result.returncode == 0
    assert {request.headers["authorization"] for request in fake.requests} == {"Bearer hush-ann", "Bearer hush-bob"}
    assert {request.headers["x-key"] for request in fake.requests} == {"hush-key"}
    assert not re.search(f"hush|{SECRET}", result.stdout + result.stderr)


def test_a_missing_secret_fails_and_the_tenant_is_still_checked(check):
    steps = check(AGO_SECRET="")

    assert only_failure(steps)[0] == "settings"
    assert steps["isolation"]["status"] == "ok"


def test_the_settings_can_come_from_the_sites_own_ago(fake, tmp_path):
    options = f"base_url={fake.base_url!r}, secret={SECRET!r}, headers={{'X-Key': 'k'}}, allow_anonymous=True"
    (tmp_path / "chat.py").write_text(f"from ago_asgi import Ago\nago = Ago({options})")

    assert set(statuses(steps_of("--app", "chat:ago", cwd=tmp_path, installed=True)).values()) == {"ok"}
    assert fake.last_request.headers["x-key"] == "k"


def test_redis_is_checked_when_it_is_set(check):
    with redis_server() as (url, _):
        assert check(AGO_REDIS_URL=f" {url.upper()}/0/ ")["redis"]["status"] == "ok"
        step, said = only_failure(check(AGO_REDIS_URL=url.replace("//", "//nobody:hush@")))

    assert step == "redis"
    assert "hush" not in said


def test_a_redis_that_refuses_one_kind_of_command_fails(check):
    with redis_server() as (url, _), Redis.from_url(url) as admin:
        for refused, named in (("-@stream", "XADD"), ("-@hash", "HSET"), ("-subscribe", "SUBSCRIBE")):
            admin.execute_command("ACL", "SETUSER", "default", "+@all", refused)
            step, said = only_failure(check(AGO_REDIS_URL=url))
            assert step == "redis"
            assert f"may not use the command {named}" in said


def test_a_secret_in_quotes_is_a_warning(check):
    step = check(AGO_SECRET=f'"{SECRET}"')["settings"]

    assert step["status"] == "warning"
    assert "--env-file" in step["detail"]


def test_a_closed_port_fails_at_the_connection(check):
    step, said = only_failure(check(AGO_BASE_URL=f"http://127.0.0.1:{reserved_port()}"))

    assert step == "connection"
    assert "refused" in said


@pytest.fixture
def no_resolver(monkeypatch):
    """Every look-up fails in this process, so no query is sent."""

    def fail(*arguments, **options):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", fail)


@pytest.mark.parametrize("mode", [["--base-url"], []], ids=["tenant", "mount"])
def test_a_name_that_does_not_resolve_fails_at_dns(no_resolver, mode):
    steps = steps_of(*mode, "https://localhost", AGO_SECRET=SECRET)

    assert only_failure(steps)[0] == "dns"
    assert steps["agent"]["status"] == "unchecked"


@pytest.fixture
def over_tls(fake, cleanup, tmp_path):
    """Serve the stand-in with a self-signed certificate, and return its address and the certificate."""

    def start(name="IP:127.0.0.1", days=30):
        pem = tmp_path / "tenant.pem"
        command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days {days}"
        pem.write_bytes(
            subprocess.check_output([*command.split(), "-subj", "/CN=t", "-addext", f"subjectAltName={name}"])
        )
        return cleanup.enter_context(serve(fake, ssl_certfile=pem)).replace("http:", "https:"), str(pem)

    return start


@pytest.mark.parametrize(("days", "status"), [(30, "ok"), (2, "warning")])
def test_a_trusted_certificate_passes_with_its_days_left(check, over_tls, days, status):
    address, pem = over_tls(days=days)

    steps = check(AGO_BASE_URL=address, SSL_CERT_FILE=pem, installed=True)

    assert statuses(steps) == {**dict.fromkeys(STEPS, "ok"), "tls": status}
    assert f"{days} more days" in steps["tls"]["detail"]


def test_each_fault_of_tls_has_its_own_fix_and_no_message_is_sent(check, over_tls, fake):
    address, pem = over_tls(name="IP:127.0.0.2")
    faults = {
        "SSL_CERT_FILE": check(AGO_BASE_URL=address),
        "host name": check(AGO_BASE_URL=address, SSL_CERT_FILE=pem),
        "plain HTTP": check(AGO_BASE_URL=fake.base_url.replace("http:", "https:")),
    }

    for words, steps in faults.items():
        assert only_failure(steps)[0] == "tls"
        assert words in steps["tls"]["fix"]
    assert fake.requests == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Set AGO_BASE_URL"),
        (["--base-url", "http://user:hush@localhost"], "must look like"),
        (["http://user:hush@localhost/ago"], "must look like"),
        (["--cookie", "session=hush"], "is for a deployed mount"),
        (["localhost/ago", "--jwt", "hush"], "is for a tenant"),
        (["localhost/ago", "--cookie", "hush"], "with the cookie's name"),
        (["--header", "hush"], "'Name: value'"),
        (["--jwt", "hush", "--jwt", "hush"], "two different users"),
        (["--app", "no_such_module:ago"], "Could not load"),
        (["--app", "json:loads"], "must name the Ago"),
    ],
)
def test_bad_arguments_exit_with_2_and_the_fix(no_resolver, monkeypatch, capsys, arguments, words):
    monkeypatch.syspath_prepend(".")  # So that what --app adds is taken back.

    assert main(["check", "--json", *arguments]) == 2

    out, err = capsys.readouterr()
    assert words in err
    assert json.loads(out)["ok"] is False
    assert "hush" not in out + err
