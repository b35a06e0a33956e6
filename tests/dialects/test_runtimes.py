"""The real runtimes of CopilotKit and assistant-ui, set up by the recipes in the docs."""

from typing import Annotated
from uuid import uuid4

import pytest

from ago_asgi import Ask, Button, Call, Card
from ago_asgi.testing import FunctionCall, Gate
from tests.dialects.clients import posts_to
from tests.support.recipes import printed
from tests.support.servers import wait_until
from tests.support.site import make_ago
from tests.turns.support import open_turns, results_of

SHOW = FunctionCall("showBasket")
BOOK = FunctionCall("host__book")
CANCEL = FunctionCall("host__cancel_order", {"order_id": 7})
CLICK = {"name": "choose", "surfaceId": "sizes", "context": {"size": "M"}}
REWRITE = {"full_content": "Final"}


@pytest.fixture
def booked():
    return []


@pytest.fixture
def site(fake, start_site, add_functions, booked):
    """The host declares no front-end function here."""
    ago = add_functions(make_ago(fake.base_url))

    @ago.function(for_agent=False)
    async def give_up(call: Call) -> None:
        """Give up the seat."""
        booked.clear()

    def seat_card() -> Card:
        return Card(f"Row {booked[0]}", buttons=[Button("Give up", give_up)]) if booked else Card("No seat")

    @ago.function(confirm="Book row {row}?", card=seat_card)
    async def book(row: Annotated[int, Ask("Which row?")]) -> str:
        """Book a seat."""
        booked.append(row)
        return "Booked"

    return start_site(ago)


@pytest.fixture(autouse=True)
def stays_on_the_site(node):
    yield
    assert node.events("outside") == []


def conversations(fake):
    return [request.body.get("conversation_id") for request in fake.requests_to("/messages")]


def assert_the_card_works(card, visitor, booked):
    (drawn,) = card["cards"]
    assert (drawn["title"], booked) == ("Row 4", [4])
    press = {"reference": card["reference"], "button": drawn["buttons"][0]["id"]}
    reply = visitor.post("/ago/cards/press?once=click-1", json=press).json()
    assert (reply["outcome"], reply["cards"][0]["title"], booked) == ("done", "No seat", [])


@pytest.fixture
def open_copilot(node, site, alice):
    """Each call is a new page on the same thread."""
    thread = str(uuid4())

    def open_page(visitor=alice, options="", **config):
        recipe = printed("guide/ag-ui.md", "copilotkit.js").replace("  identifyUser,", f"  identifyUser, {options}")
        return node.connect(site, visitor, library="copilotKit", recipe=recipe, id=thread, **config)

    return open_page


def said(seen):
    return [
        item["content"] for item in seen["messages"] if item["role"] in ("user", "assistant") and item.get("content")
    ]


def activities(seen, kind):
    return [item["content"] for item in seen["messages"] if item.get("activityType") == kind]


def test_copilotkit_runs_a_tool_shows_a_rewrite_and_goes_on_after_a_reconnect(open_copilot, fake):
    fake.script(SHOW, "Draft", REWRITE)
    fake.script("Again.")

    first = open_copilot().call("send", "Basket")
    page = open_copilot()
    assert said(page.call("reconnect")) == said(first) == ["Basket", "Final"]
    seen = page.call("send", "More")

    assert (said(seen), seen["errors"]) == (["Basket", "Final", "More", "Again."], [])
    assert results_of(fake) == [{"result": "Shown"}]
    assert conversations(fake) == [None, first["state"]["ago"]["conversationId"]]
    assert fake.requests[0].body["client_functions"][0]["parameters"]["properties"] == {"note": {"type": "string"}}


def test_copilotkit_reconnects_to_an_answer_that_is_still_running(open_copilot, fake):
    gate = Gate()
    fake.script("One. ", gate, "Two.")
    sending = open_copilot().start("send", "Count")
    wait_until(lambda: fake.requests)

    page = open_copilot()
    reconnecting = page.start("reconnect")
    gate.open()

    assert said(reconnecting()) == said(sending()) == ["Count", "One. Two."]
    assert page.call("send", "More")["state"]["ago"]["conversationId"] == conversations(fake)[1]


@pytest.mark.parametrize(
    ("tool", "heard"),
    [({"followUp": False}, {"result": "Shown"}), ({"throws": "No basket"}, {"error": "No basket"})],
    ids=["quiet", "throws"],
)
def test_copilotkit_brings_a_tools_outcome_with_the_next_message(open_copilot, fake, tool, heard):
    fake.script(SHOW)
    page = open_copilot(tool=tool)
    page.call("send", "Basket")

    assert page.call("send", "Thanks")["errors"] == []

    assert posts_to(fake) == ["messages", "submit", "messages"]
    assert results_of(fake) == [heard]


def test_the_agent_hears_once_of_a_click_on_its_a2ui_surface(open_copilot, fake):
    surface = {"surfaceId": "sizes", "components": [{"id": "root", "component": "Text", "text": "Sizes"}]}
    fake.script(FunctionCall("render_a2ui", surface))
    fake.script(SHOW, "M it is.")
    page = open_copilot(options="a2ui: { injectA2UITool: true }")
    assert activities(page.call("send", "Sizes"), "a2ui-surface")

    seen = page.call("click", CLICK)

    assert (said(seen), seen["errors"]) == (["Sizes", "M it is."], [])
    _, click = fake.requests_to("/messages")
    assert '{"name":"choose","surfaceId":"sizes","context":{"size":"M"}}' in click.body["content"]
    assert results_of(fake) == [{"result": {"status": "rendered"}}, {"result": "Shown"}]


def test_copilotkit_answers_a_question_across_a_reconnect_and_gets_its_card(open_copilot, fake, alice, booked):
    fake.script(BOOK, "Done.")
    open_copilot().call("send", "A seat")

    page = open_copilot()
    assert [asked["message"] for asked in page.call("reconnect")["interrupts"]] == ["Which row?"]
    assert "valid integer" in page.call("answer", {"row": "front"})["errors"][0]
    assert [asked["message"] for asked in page.call("answer", {"row": 4})["interrupts"]] == ["Book row 4?"]
    seen = page.call("answer", {"approved": True})

    assert (said(seen), seen["errors"], conversations(fake)) == (["A seat", "Done."], [], [None])
    assert_the_card_works(*activities(seen, "ago.card"), alice, booked)


def test_the_copilotkit_recipe_keeps_a_thread_from_everyone_else(open_copilot, fake, site, visit):
    open_copilot().call("send", "Private")
    strangers = [
        {"visitor": visit(site, "bob")},
        {"visitor": visit(site)},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
    ]

    for stranger in strangers:
        page = open_copilot(**stranger)
        assert page.call("reconnect")["messages"] == []
        assert page.call("send", "Mine now")["errors"]

    assert len(fake.requests) == 1


def test_the_copilotkit_recipe_closes_the_debug_feed_of_everyones_chats(open_copilot, site, visit):
    page = open_copilot(visit(site), options="debug: true")

    assert page.call("statusOf", "/api/copilotkit/cpk-debug-events") == 404


@pytest.fixture(params=["guide/ag-ui.md", "guide/ai-sdk.md"])
def recipe(request):
    return printed(request.param, "assistant-ui.js")


@pytest.fixture
def thread(node, site, alice, recipe):
    return node.connect(site, alice, library="assistant", recipe=recipe)


def parts(seen, kind):
    answers = [message for message in seen["messages"] if message["role"] == "assistant"]
    return [part for message in answers for part in message["content"] if part["type"] == kind]


def texts(seen):
    return [part["text"].strip() for part in parts(seen, "text")]


def cards(seen):
    return [part["data"] for part in parts(seen, "data") if part["name"] in ("ago-card", "agui-activity/ago.card")]


def test_assistant_ui_runs_its_own_tools_in_one_conversation(thread, fake, recipe):
    fake.script("One moment.", SHOW, "There.")
    fake.script("Bye.")

    thread.call("send", "Basket", 2)

    assert texts(thread.call("send", "Thanks", 1)) == ["One moment.", "There.", "Bye."]
    assert (results_of(fake), conversations(fake)[1] is not None) == ([{"result": "Shown"}], True)
    assert fake.requests[0].body["client_functions"][0]["parameters"]["properties"] == {"note": {"type": "string"}}
    assert ("pirate" in str(fake.requests[0].body)) == ("useAgUiRuntime" in recipe)


@pytest.mark.parametrize("approved", [True, False])
def test_assistant_uis_own_approval_shows_the_question_and_decides_it(thread, fake, cancelled, approved):
    fake.script(CANCEL, "As you wish.")

    (call,) = parts(thread.call("send", "Cancel", 1), "tool-call")
    assert (call["approval"]["prompt"], cancelled) == ("Cancel order 7?", [])
    seen = thread.call("decide", approved)

    assert (texts(seen), cancelled) == (["As you wish."], [(7, "alice")] if approved else [])
    assert seen["messages"][-1]["status"]["type"] == "complete"
    assert [call["approval"]["approved"] for call in parts(seen, "tool-call")] == [approved]
    assert "Thanks" in texts(thread.call("send", "Thanks", 1))[-1]


@pytest.mark.parametrize("recipe", ["guide/ag-ui.md"], indirect=True)
def test_what_is_typed_in_assistant_ui_waits_for_an_open_interrupt(thread, fake, cancelled):
    fake.script(CANCEL, "Cancelled.")
    fake.script("You are welcome.")
    thread.call("send", "Cancel", 1)

    thread.call("send", "Thanks", 0)

    assert (texts(thread.call("decide", True, 2)), cancelled) == (["Cancelled.", "You are welcome."], [(7, "alice")])


@pytest.mark.parametrize(
    ("recipe", "send"), [("guide/ag-ui.md", "steerAway"), ("guide/ai-sdk.md", "send")], indirect=["recipe"]
)
def test_a_message_in_assistant_ui_can_withdraw_an_open_approval(thread, fake, alice, cancelled, send):
    fake.script(CANCEL)
    fake.script("Something else, then.")
    thread.call("send", "Cancel", 1)

    assert texts(thread.call(send, "Never mind", 1)) == ["Something else, then."]
    wait_until(lambda: not open_turns(alice))
    assert (cancelled, len(conversations(fake))) == ([], 2)


def test_assistant_ui_answers_a_question_and_keeps_its_card_through_a_rewrite(thread, fake, alice, booked):
    fake.script(BOOK, "Draft", REWRITE)
    thread.call("send", "A seat", 1)

    assert parts(thread.call("fillIn", {"row": 4}), "tool-call")[-1]["approval"]["prompt"] == "Book row 4?"
    seen = thread.call("decide", True)

    assert (texts(seen)[-1], "Draft" in texts(seen)) == ("Final", False)
    assert_the_card_works(*cards(seen), alice, booked)


def test_a_rewrite_that_assistant_ui_cannot_erase_says_which_text_stands(node, site, alice, fake, recipe):
    plain = recipe.replace('"X-Ago-Rewrite": "reset-step"', "").replace(
        "{ agent,", '{ agent, joinStrategy: "concat-content",'
    )
    thread = node.connect(site, alice, library="assistant", recipe=plain)
    fake.script("Draft", {"full_content": "Second. "}, SHOW, "Third", REWRITE)

    shown = "".join(texts(thread.call("send", "Hello", 2)))

    assert shown.rpartition("[Corrected answer]")[1:] == ("[Corrected answer]", "Second. Final")


@pytest.mark.parametrize("whole", ["Before. Final", "Final"])
def test_a_rewrite_after_a_tool_in_assistant_ui_ends_in_the_whole_answer_once(thread, fake, whole):
    fake.script("Before. ", SHOW, "Draft", {"full_content": whole})

    seen = thread.call("send", "Hello", 2)

    assert texts(seen)[-2:] == ["[Corrected answer]", "Before. Final"]
    assert [call["result"] for call in parts(seen, "tool-call")] == ["Shown"]


@pytest.mark.parametrize("recipe", ["guide/ag-ui.md"], indirect=True)
def test_the_agent_hears_of_a_click_in_assistant_ui(thread, fake):
    thread.call("send", "Sizes", 1)

    thread.call("click", CLICK)

    assert '"context":{"size":"M"}' in fake.last_request.body["content"]
    assert conversations(fake)[1] is not None


def test_a_refused_answer_in_assistant_ui_shows_why_and_the_thread_goes_on(thread, fake, booked):
    fake.script(BOOK)
    fake.script("Something else, then.")
    thread.call("send", "A seat", 1)

    assert "valid integer" in str(thread.call("fillIn", {"row": "front"})["messages"][-1]["status"]["error"])
    assert (texts(thread.call("send", "Never mind", 1)), booked) == (["Something else, then."], [])


@pytest.mark.parametrize("recipe", ["guide/ag-ui.md"], indirect=True)
def test_reloading_a_refused_answer_in_assistant_ui_brings_the_form_back(thread, fake, booked):
    fake.script(BOOK, "Done.")
    thread.call("send", "A seat", 1)
    thread.call("fillIn", {"row": "front"})

    assert [asked["message"] for asked in thread.call("reload")["interrupts"]] == ["Which row?"]
    thread.call("fillIn", {"row": 4})

    assert (texts(thread.call("decide", True)), booked, conversations(fake)) == (["Done."], [4], [None])


def test_assistant_ui_goes_on_after_an_answer_that_fails_once_it_is_approved(thread, fake):
    fake.script(CANCEL, {"status": "ERROR"})
    fake.script("Back again.")
    thread.call("send", "Cancel", 1)

    assert thread.call("decide", True)["messages"][-1]["status"]["reason"] == "error"
    assert texts(thread.call("send", "Hello?", 1)) == ["Back again."]
