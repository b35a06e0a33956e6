"""A wrong argument fails at construction, with the fix; a sloppy one works."""

import traceback

import httpx
import jinja2
import pytest

from ago_asgi import Ago, AgoError, ConfigurationError, Limits, Tenant, Timeouts, from_session
from tests.gateway.support import our_log
from tests.support.site import SECRET, make_ago
from tests.support.visitor import API, error_of

TENANT = "https://tenant.invalid"
SHOW = {"name": "show", "description": "Show the basket"}


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"base_url": None}, "Set AGO_BASE_URL.*AGO_ENABLED=false"),
        ({"base_url": "  "}, "Set AGO_BASE_URL"),
        ({"base_url": "tenant.invalid"}, "must look like https://"),
        ({"base_url": "ftp://tenant.invalid"}, "must look like https://"),
        ({"base_url": "https://ann:hush@tenant.invalid"}, "no password"),
        ({"base_url": f"{TENANT}?key=hush"}, "query"),
        ({"base_url": f"{TENANT}:99999"}, "must look like https://"),
        ({"secret": None}, "Set AGO_SECRET.*AGO_ENABLED=false"),
        ({"secret": "hush" * 3 + "abc"}, "16 characters"),
        ({"secret": ["hush"]}, "must be a string"),
        ({"enabled": "perhaps"}, "true or false"),
        ({"identify": None}, "allow_anonymous=True"),
        ({"identify": "user_id"}, "must be a function"),
        ({"identify": from_session}, r"from_session\(\)"),
        ({"identify": lambda: None}, r"identify.*\(request\)"),
        ({"authorize": lambda request: True}, r"authorize.*\(request, identity, action\)"),
        ({"authorize": True}, "must be a function"),
        ({"allow_anonymous": "false"}, "bool"),
        ({"agents": "sales"}, "list"),
        ({"agents": {"a": "1", "A": "2"}}, "letter case"),
        ({"headers": ["X-Key: hush"]}, "mapping"),
        ({"headers": {"X-Key": "hush\r\nX: y"}}, "control character"),
        ({"headers": {"Host": "hush"}}, "may not set host"),
        ({"trusted_origins": "https://app.example"}, "list"),
        ({"trusted_origins": ["*"]}, "one origin"),
        ({"trusted_origins": ["https://app.example/chat"]}, "no path"),
        ({"extra_routes": ["/api/things"]}, "GET /api/sdk/v1/things"),
        ({"extra_routes": ["GET /api/../admin"]}, "GET /api/sdk/v1/things"),
        ({"extra_routes": ["GET /a/{id}/{id}"]}, "its own name"),
        ({"public_path": "//other.example"}, "a path such as /ago"),
        ({"limits": {"json_bytes": 1}}, "Limits"),
        ({"display": "full"}, "Display"),
        ({"ai_sdk_functions": SHOW}, "must be a list"),
        ({"ai_sdk_functions": ["show"]}, "must be a list"),
        ({"ai_sdk_functions": [{**SHOW, "inputSchema": {}}]}, "no key 'inputSchema'"),
        ({"ai_sdk_functions": [{**SHOW, "name": "show it"}]}, "letters, digits"),
        ({"ai_sdk_functions": [{"name": "show"}]}, "a description"),
        ({"ai_sdk_functions": [{**SHOW, "parameters": {"id": int}}]}, "JSON Schema"),
        ({"ai_sdk_functions": [SHOW, SHOW]}, "taken"),
        ({"ai_sdk_functions": [{**SHOW, "name": "ago_form"}]}, "taken"),
        ({"ai_sdk_functions": [{**SHOW, "name": "host__show"}]}, "taken"),
        ({"redis_url": "http://:hush@localhost"}, "redis://"),
        ({"timeouts": 30}, "Timeouts"),
        ({"allow_anonymus": True}, "Did you mean allow_anonymous"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_wrong_argument_is_refused_with_the_fix_and_no_secret(options, fix):
    with pytest.raises(ConfigurationError, match=fix) as raised:
        make_ago(**{"base_url": TENANT, **options})

    assert isinstance(raised.value, AgoError)
    assert raised.value.code == "configuration_error"
    assert "hush" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        *((Limits, "json_bytes", value) for value in (0, -1, "1 MiB", True, 1.5)),
        *((Timeouts, "idle", value) for value in (0, None, "30", float("nan"))),
        *((Limits, "messages", value) for value in ("often", "0/minute", "", 30)),
        (from_session, "id", ""),
        (from_session, "jwt", 7),
        (from_session, "jwt", lambda: "token"),
    ],
)
def test_a_wrong_limit_timeout_or_session_key_is_named(kind, name, value):
    with pytest.raises(ConfigurationError, match=name):
        kind(**{name: value})


@pytest.mark.parametrize("spelling", [" {} \n", "{}/", "{}/api/sdk/v1", "{}/API/SDK/V1/"])
def test_settings_come_from_the_environment_however_the_address_was_pasted(
    start_site, visit, fake, monkeypatch, spelling
):
    monkeypatch.setenv("AGO_BASE_URL", spelling.format(fake.base_url))
    monkeypatch.setenv("AGO_SECRET", f"{SECRET}\n")
    monkeypatch.setenv("AGO_AGENT", " support ")

    visit(start_site(Ago(identify=from_session())), "42").ask()

    assert (fake.last_request.path, fake.last_request.body["agent_id"]) == ("/api/sdk/v1/messages", "support")
    assert fake.last_request.headers["x-user-anon-id"] == "24c38d7f-3f36-467d-950c-e10767a9a7b5"


def test_an_argument_wins_over_its_variable(start_site, visit, fake, monkeypatch):
    monkeypatch.setenv("AGO_AGENT", "support")
    monkeypatch.setenv("AGO_ENABLED", "false")

    visit(start_site(agent="sales", enabled=True), "alice").ask()

    assert fake.last_request.body["agent_id"] == "sales"


@pytest.mark.parametrize("value", ["false", " False ", "0", "off"])
def test_a_disabled_ago_needs_nothing_renders_nothing_and_answers_404(start_site, visit, monkeypatch, value):
    monkeypatch.setenv("AGO_ENABLED", value)
    ago = Ago()
    templates = jinja2.Environment()
    ago.install(templates)
    assert ago.on_reply(record := lambda identity, reply: None) is record
    alice = visit(start_site(ago), "alice")

    assert templates.from_string("{{ ago_widget(title='Help') }}").render() == ""
    assert {error_of(alice.get(path)) for path in ("/ago/session", "/ago/widget.js", f"{API}/config")} == {
        (404, "not_found")
    }


def test_a_tenant_on_plain_http_stops_the_start():
    with pytest.raises(ConfigurationError, match="unencrypted"):
        make_ago("http://tenant.invalid")


@pytest.mark.parametrize(("has_transport", "status"), [(False, 502), (True, 200)])
def test_only_the_sites_own_transport_reaches_a_tenant_on_plain_http(start_site, visit, caplog, has_transport, status):
    def transport():
        return httpx.MockTransport(lambda request: httpx.Response(200, json={}))

    ago = make_ago(
        None, tenant=lambda *_: Tenant("http://tenant.invalid"), transport=transport if has_transport else None
    )

    assert visit(start_site(ago), "alice").get(f"{API}/config").status_code == status
    assert ("unencrypted" in our_log(caplog)) is not has_transport


@pytest.mark.parametrize("quote", ['"', "'"])
def test_quotes_around_the_secret_are_warned_of_and_kept(quote, monkeypatch, caplog, fake, start_site, visit):
    def viewer(secret):
        monkeypatch.setenv("AGO_SECRET", secret)
        return visit(start_site(make_ago(fake.base_url, secret=None)), "alice").get("/ago/session").json()["viewer"]

    without = viewer(SECRET)
    assert "--env-file" not in caplog.text

    assert viewer(f"{quote}{SECRET}{quote}") != without
    assert caplog.text.count("--env-file") == 1
    assert SECRET not in caplog.text
