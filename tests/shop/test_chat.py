import jwt

from example_app.help_pages import ARTICLES
from example_app.settings import keys
from tests.support.visitor import API, text_of


def last_value(frames, key):
    return [frame.data[key] for frame in frames if key in frame.data][-1]


def test_ago_gets_a_five_minute_token_for_the_customer(shop, alice):
    alice.ask()

    headers = shop.fake.last_request.headers
    claims = jwt.decode(headers["authorization"].removeprefix("Bearer "), keys.jwt_key.get_secret_value(), ["HS256"])
    assert (claims["sub"], claims["email"], claims["exp"] - claims["iat"]) == ("1", "alice@example.com", 300)
    assert headers["x-user-email"] == "alice@example.com"


def test_a_guest_chats_with_no_token(shop, guest):
    assert "stand-in" in text_of(guest.ask())
    assert "authorization" not in shop.fake.last_request.headers


def test_the_stand_in_answers_each_suggested_question_from_its_help_page_and_says_what_it_is(guest):
    questions = {article.question for article in ARTICLES.values()}
    for article in ARTICLES.values():
        frames = guest.ask(f"  {article.question.upper()} ")

        [source] = last_value(frames, "knowledge_sources")
        assert f"<h1>{article.title}</h1>" in guest.get(source["knowledge_document"]["external_link_url"]).text
        assert text_of(frames).startswith(article.paragraphs[0])
        assert text_of(frames).endswith("Scripted by a stand-in, not AGO.*")
        assert set() < set(last_value(frames, "follow_up_replies")) <= questions


def test_a_question_about_returning_an_order_gets_the_help_page_not_the_list(alice):
    assert text_of(alice.ask("Can I return my order?")).startswith("You have 30 days")


def test_the_stand_in_admits_what_it_does_not_know(guest):
    frames = guest.ask("Who won the match?")

    assert text_of(frames).startswith("I only know")
    assert not any("knowledge_sources" in frame.data for frame in frames)


def test_the_shop_keeps_customers_apart_even_on_a_tenant_that_does_not(shop, alice, bob):
    shop.fake.checks_ownership = False
    alice.ask("Who am I?")
    path = f"{API}/conversations/{shop.fake.conversation_ids[0]}"

    assert (alice.get(path).status_code, bob.get(path).status_code) == (200, 404)
