"""How much repeated rewrites send to an AG-UI client, and how a front end's functions are declared to AGO."""

import pytest

from ago_asgi import Ago, ConfigurationError
from tests.dialects.clients import SHOW_BASKET, only
from tests.dialects.wire import AG_UI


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


@pytest.fixture
def offer(wire, post):
    """Send a message with tools of these names and schemas."""

    def offer(**schemas):
        tools = {name: {"description": "The page's", "parameters": schema} for name, schema in schemas.items()}
        listed = [{"name": name, **tool} for name, tool in tools.items()]
        return post(wire.message("user", "Hello"), tools=listed if wire is AG_UI else tools)

    return offer


def test_a_requests_tools_are_simplified_and_cannot_pose_as_ours(offer, fake):
    properties = {
        "note": {"type": ["string", "null"]},
        "count": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        "size": {"$ref": "#/$defs/Size"},
    }
    schema = {"type": "object", "properties": properties, "required": ["note"], "$defs": {"Size": {"enum": ["S"]}}}

    offer(pick=schema, ago_form={}, ago_approval={}, host__refund={})

    offered = {function["name"]: function["parameters"] for function in fake.last_request.body["client_functions"]}
    assert offered.keys() - {"showBasket"} == {"pick", "host__cancel_order"}
    assert offered["pick"] == {
        "type": "object",
        "properties": {
            "note": {"type": "string"},
            "count": {"type": "integer"},
            "size": {"type": "string", "enum": ["S"]},
        },
        "required": ["note"],
    }


def test_a_reference_to_another_parameter_keeps_its_type(offer, fake):
    """That is how zod-to-json-schema writes a type that is used twice."""
    city = {"type": "string", "enum": ["Paris", "Rome"]}
    properties = {
        "from/to": {"anyOf": [city, {"type": "null"}]},
        "via": {"type": "array", "items": {"$ref": "#/properties/from~1to/anyOf/0"}},
        "back": {"$ref": "#/properties/via"},
        "nowhere": {"$ref": "#/properties/from~1to/anyOf/2/type"},
        "itself": {"$ref": "#/properties/itself"},
    }

    offer(travel={"type": "object", "properties": properties})

    (sent,) = [function for function in fake.last_request.body["client_functions"] if function["name"] == "travel"]
    cities, unknown = {"type": "array", "items": city}, {"type": "object"}
    assert list(sent["parameters"]["properties"].values()) == [city, cities, cities, unknown, unknown]


def test_the_hosts_declaration_wins_over_a_requests_tool(alice, fake):
    message = {"role": "user", "parts": [{"type": "text", "text": "Hello"}]}

    alice.post("/ago/ai-sdk", json={"id": "chat", "messages": [message], "tools": {"showBasket": {}}})

    descriptions = [function["description"] for function in fake.last_request.body["client_functions"]]
    assert descriptions == [SHOW_BASKET["description"], "Cancel an order."]


def test_a_long_chain_of_references_is_cut_and_tools_that_grow_too_large_are_refused(offer, fake):
    def chain(length, names):
        links = {f"m{at}": {name: {"$ref": f"#/$defs/m{at + 1}"} for name in names} for at in range(length)}
        return {"$ref": "#/$defs/m0", "$defs": {name: {"properties": link} for name, link in links.items()}}

    assert offer(deep=chain(3000, "a")).status_code == 200
    assert str(fake.last_request.body["client_functions"]).count("'a'") == 20
    assert offer(**{f"wide{at}": chain(10, "ab") for at in range(300)}).status_code == 413
