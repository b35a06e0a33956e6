"""What repeated rewrites of an answer cost in AG-UI, and what its functions look like to AGO."""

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
