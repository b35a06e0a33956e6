"""How much repeated rewrites send to an AG-UI client, and how a front end's functions are declared to AGO."""

import pytest

from ago_asgi import Ago, ConfigurationError
from tests.dialects.clients import only


@only("ag-ui")
def test_many_rewrites_do_not_each_resend_a_long_transcript(chat, fake):
    fake.script("Noted.")
    chat.send("x" * 300_000)
    fake.script({"full_content": f"Draft {number}."} for number in range(20))

    chat.send()

    assert chat.texts == ["Noted.", "Draft 19."]
    assert [event["type"] for event in chat.seen["events"]].count("MESSAGES_SNAPSHOT") == 1


@only("ag-ui", "ai-7")
def test_a_front_ends_function_always_has_required(chat, fake):
    chat.send()

    assert [function["parameters"]["required"] for function in fake.last_request.body["client_functions"]] == [
        [],
        ["order_id"],
    ]


def test_a_declared_schema_loses_its_references_and_keeps_its_constraints(fake, start_site, visit):
    either = [{"required": ["size"]}, {"required": ["note"]}]
    properties = {"size": {"allOf": [{"$ref": "#/$defs/Size"}]}, "note": {"type": ["string", "null"]}}
    schema = {"type": "object", "properties": properties, "anyOf": either, "$defs": {"Size": {"enum": [1, 2]}}}
    site = start_site(ai_sdk_functions=[{"name": "pick", "description": "Pick", "parameters": schema}])
    message = {"role": "user", "parts": [{"type": "text", "text": "Hello"}]}

    visit(site, "alice").post("/ago/ai-sdk", json={"id": "chat", "messages": [message]})

    assert fake.last_request.body["client_functions"][0]["parameters"] == {
        "type": "object",
        "properties": {"size": {"type": "integer", "enum": [1, 2]}, "note": {"type": "string"}},
        "required": [],
        "anyOf": either,
    }


def test_a_declared_schema_that_is_not_one_is_refused_at_start_up():
    function = {"name": "pick", "description": "Pick", "parameters": {"type": "object", "properties": ["size"]}}

    with pytest.raises(ConfigurationError, match="not a valid JSON Schema"):
        Ago(enabled=False, ai_sdk_functions=[function])
