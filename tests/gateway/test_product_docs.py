"""The recipes for tenants, quotas and plans run as they are printed, and what the docs say of proxies is true."""

from types import SimpleNamespace

import pytest

from ago_asgi import Identity
from ago_asgi.upstream.pools import proxy_for
from tests.gateway.support import message_of
from tests.gateway.test_docs import app, run_example  # noqa: F401
from tests.support.visitor import API, error_of

PROXY = "http://proxy.invalid:3128"


@pytest.fixture
def user(fake):
    organisation = SimpleNamespace(slug="acme", ago_url=fake.base_url, ago_key="Acme's key", messages_left=1)
    return SimpleNamespace(organisation=organisation, is_admin=False, is_paid=False)


@pytest.fixture
def follow(app, host, visit, user):  # noqa: F811
    def follow_recipe(heading):
        run_example("guide/identity.md", heading, app=app, identify=lambda request: Identity(1, data=user))
        return visit(host(app))

    return follow_recipe


def test_the_tenant_recipe_serves_a_user_only_under_their_own_organisation(follow, fake):
    visitor = follow("A tenant for each organisation")

    assert error_of(visitor.get(f"/o/zeta{API}/config")) == (403, "forbidden")
    assert visitor.get(f"/o/acme{API}/config").status_code == 200
    assert [request.headers["x-key"] for request in fake.requests] == ["Acme's key"]


def test_the_authorize_recipe_guards_an_agent_and_names_a_used_quota(follow, user):
    visitor = follow("Deciding what a visitor may do")

    assert visitor.ask()
    assert error_of(visitor.post(f"{API}/messages", json={"content": "Hi", "agent_id": "billing"})) == (
        403,
        "forbidden",
    )
    user.organisation.messages_left = 0
    refused = visitor.post(f"{API}/messages", json={"content": "Hi"})
    assert (error_of(refused), message_of(refused)) == ((402, "refused"), "Your monthly quota is used up.")
    assert visitor.get(f"{API}/conversations").status_code == 200


def test_the_rate_recipe_gives_a_paid_plan_more(start_site, visit, user):
    limits = run_example("reference/configuration.md", "Rates")["limits"]
    visitor = visit(start_site(limits=limits, identify=lambda request: Identity(1, data=user)))

    assert any(visitor.post(f"{API}/messages", json={"content": "Hi"}).status_code == 429 for _ in range(20))
    user.is_paid = True
    assert visitor.ask()


@pytest.mark.parametrize(
    ("environment", "proxy"),
    [
        ({"HTTPS_PROXY": PROXY, "NO_PROXY": ".useago.com"}, None),
        ({"HTTPS_PROXY": PROXY, "NO_PROXY": "*.useago.com"}, PROXY),
        ({"ALL_PROXY": PROXY}, None),
    ],
)
def test_the_proxy_variables_work_as_documented(monkeypatch, environment, proxy):
    monkeypatch.setattr("os.environ", environment)

    assert proxy_for("https://acme.api.useago.com") == proxy
