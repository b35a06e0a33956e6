"""What only the AI SDK has: its parts, erasing text, and regenerating."""

import pytest

from ago_asgi import Display
from ago_asgi.testing import FunctionCall, Tool
from tests.dialects.clients import AiSdk
from tests.dialects.samples import EXTRAS, SIZES, sources
from tests.turns.support import results_of

ERASING = {"version": "7", "headers": {"X-Ago-Rewrite": "reset-step"}}


@pytest.fixture(params=["6", "7"])
def open_client(request, node):
    return lambda visitor: AiSdk(node, visitor, version=request.param)


def test_sources_files_and_the_rest_arrive_as_parts_once_each(open_chat, fake):
    chat = open_chat(display=Display(default="full"))
    fake.script(sources(SIZES), FunctionCall("showBasket"), EXTRAS)

    chat.send("Helmets").answer("ok")

    assert [(part["title"], part["url"]) for part in chat.parts("source-url")] == [SIZES[1:]]
    assert [part["title"] for part in chat.parts("source-document")] == ["Care"]
    assert chat.parts("file") == [{"type": "file", "mediaType": "application/pdf", "url": "https://files.example/a"}]
    assert [part["data"]["data"] for part in chat.parts("data-ago-ui-resource")] == [{"uri": "ui://map"}]
    assert [part["data"] for part in chat.parts("data-ago-follow-ups")] == [["More?"]]
    assert (chat.place["title"], len(chat.messages), chat.messages[1]["id"]) == ("Helmets", 2, chat.place["messageId"])


def test_version_7_can_erase_rewritten_text_and_keep_the_rest(node, start_shop, visit, fake):
    chat = AiSdk(node, visit(start_shop(display=Display(reasoning="full")), "alice"), **ERASING)
    rewrites = [{"full_content": "Second"}, {"full_content": "Final"}]
    fake.script(Tool("reasoning", message="Hm"), "First", Tool("status_message"), sources(SIZES), rewrites)

    chat.send()

    assert [part["type"] for part in chat.parts()] == [
        "step-start",
        "reasoning",
        "data-ago-activity",
        "source-url",
        "text",
    ]
    assert (chat.thoughts, chat.texts) == (["Hm"], ["Final"])


def test_text_beyond_the_reach_of_erasing_is_marked(node, alice, fake):
    fake.script("Before. ", FunctionCall("showBasket"), "Draft", {"full_content": "Final"})

    assert AiSdk(node, alice, **ERASING).send().answer("ok").texts == ["Before. Final"]


def test_regenerating_asks_again_and_submits_nothing_again(chat, fake):
    fake.script(Tool("form"))
    fake.script("First try.")
    fake.script("Second try.")
    chat.send()
    chat.node.call("run", "addToolOutput", {"toolCallId": chat.calls[0].id, "output": {"size": "M"}})

    chat.send("And quickly").regenerate()

    assert (chat.texts, results_of(fake)) == (["Second try."], [{"size": "M"}])
    assert fake.last_request.body["conversation_id"] == chat.messages[1]["metadata"]["ago"]["conversationId"]


def test_resuming_a_finished_chat_changes_nothing(chat):
    resumed = chat.send().start_resuming()()

    assert (resumed.seen["status"], resumed.messages) == ("ready", chat.messages)


def test_text_that_cannot_be_erased_is_followed_by_a_correction_in_the_visitors_language(node, alice, fake):
    fake.script("Draft", {"full_content": "Final"})

    chat = AiSdk(node, alice, version="6", headers={"Accept-Language": "de-CH, en"}).send()

    assert [part["text"].strip() for part in chat.parts("text")] == ["Draft", "[Korrigierte Antwort]", "Final"]
    assert chat.texts == ["Final"]
