"""`ago-asgi check` says what the tenant has switched on."""

import json
import sys
from types import SimpleNamespace

import pytest

from tests.ops.command import run_here
from tests.support.site import SECRET, make_ago


@pytest.fixture
def check(fake):
    return lambda *arguments: run_here(*arguments, AGO_BASE_URL=fake.base_url, AGO_SECRET=SECRET)


def test_it_lists_what_is_on_and_what_is_off(check, fake):
    fake.configure(ticket_form={}, live_handoff=True, proactive=False, speech_to_text_enabled=True)

    printed = check().stdout

    assert "Switched on at AGO: tickets, takeover, dictation.\n" in printed
    assert "Switched off at AGO: home, attachments, nudges.\n" in printed
    assert "To use all that is on, give the widget dictation=True.\n" in printed


def test_it_says_so_if_the_settings_cannot_be_read(check, fake):
    fake.refuse_next(500, "Down", to="/config")

    assert "Which features are switched on at AGO is not known" in check().stdout


def test_json_has_each_feature_by_name(check, fake):
    fake.configure(home_page={"home_starters": [{"title": "Hi"}]}, file_attachments_enabled=True)

    features = json.loads(check("--json").stdout)["features"]

    assert [name for name, is_on in features.items() if is_on] == ["home", "attachments", "nudges"]


def test_a_switch_counts_only_where_the_widget_reads_it(check, fake):
    config = {"permissions": [{"live_handoff": {"enabled": True}, "proactive": {"enabled": True}}]}
    fake.reply_next(200, config, to="/config")

    features = json.loads(check("--json").stdout)["features"]

    assert (features["takeover"], features["nudges"]) == (False, False)


def test_a_tenant_without_the_route_still_passes_and_nothing_is_called_off(check, fake):
    fake.refuse_next(404, "No such route.", to="/config")

    report = json.loads(check("--json").stdout)

    assert (report["ok"], report["features"]) == (True, None)


@pytest.mark.parametrize(("verifies", "status"), [(False, "failed"), (True, "warning")])
def test_a_tenant_that_mixes_visitors_up_is_only_a_warning_with_verify_ownership(
    check, fake, monkeypatch, verifies, status
):
    fake.checks_ownership = False
    monkeypatch.syspath_prepend(".")  # So that what --app adds is taken back.
    monkeypatch.setitem(
        sys.modules, "site_of_a_test", SimpleNamespace(ago=make_ago(fake.base_url, verify_ownership=verifies))
    )

    isolation = json.loads(check("--json", "--app", "site_of_a_test:ago").stdout)["steps"][-1]

    assert (isolation["step"], isolation["status"]) == ("isolation", status)
    assert "verify_ownership" in isolation["fix"]
