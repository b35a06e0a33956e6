import json
from datetime import date
from html.parser import HTMLParser

import jinja2
import pytest
from starlette.routing import Route
from starlette.templating import Jinja2Templates

from ago_asgi import Ago, ConfigurationError
from tests.support.site import make_ago

HOSTILE = "\"'><script>alert(1)</script>&amp;"


@pytest.fixture
def ago():
    return make_ago("https://tenant.example")


def attributes_of(markup):
    tags = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append((tag, dict(attributes)))

    Parser().feed(markup)
    [(tag, attributes)] = tags
    assert tag == "script"
    return attributes


def render(ago, source, **environment_options):
    environment = jinja2.Environment(**environment_options)
    ago.install(environment)
    return environment.from_string(source).render(text=HOSTILE)


def test_with_no_options_it_is_the_bare_tag(ago):
    assert ago.widget(title=None, nonce=None) == '<script src="/ago/widget.js" defer></script>'


def test_text_options_are_attributes_and_the_rest_are_json(ago):
    texts = {"title": "Aide", "prompt": "Hi", "welcome": "a\nb", "placeholder": "…", "icon": "/i.png", "agent": "sales"}
    texts |= {"theme": "dark", "placement": "left", "language": "fr"}
    values = {
        "colors": {"userMessage": "#123"},
        "strings": {"send": "Go"},
        "allow_files": False,
        "image_hosts": ["cdn.example"],
        "routes": [{"name": "order", "path": "/orders/:id", "description": "One order"}],
        "page_context": True,
        "metadata": {"plan": ["pro", 1]},
    }

    found = attributes_of(ago.widget(nonce="abc", **texts, **values))

    assert {name: found.pop(f"data-{name}") for name in texts} == texts
    assert {name: json.loads(found.pop(f"data-{name.replace('_', '-')}")) for name in values} == values
    assert found == {"src": "/ago/widget.js", "defer": None, "nonce": "abc"}


@pytest.mark.parametrize("autoescape", [True, False])
def test_text_stays_text_whether_or_not_the_host_escapes(ago, autoescape):
    source = "{% set block %}{{ text }}{% endset %}"
    source += "{{ ago_widget(title=text, prompt=block, nonce=text, strings={'send': text}) }}"

    found = attributes_of(render(ago, source, autoescape=autoescape))

    assert [found["data-title"], found["data-prompt"], found["nonce"]] == [HOSTILE] * 3
    assert json.loads(found["data-strings"]) == {"send": HOSTILE}


def test_options_work_as_people_write_them(ago):
    class Lazy:
        def __str__(self):
            return "Translated"

    found = attributes_of(
        ago.widget(
            title=Lazy(),
            theme=" Dark ",
            agent=" sales ",
            image_hosts="cdn.example",
            metadata={"since": date(2020, 1, 2)},
        )
    )

    assert [found["data-title"], found["data-theme"], found["data-agent"]] == ["Translated", "dark", "sales"]
    assert [found["data-image-hosts"], found["data-metadata"]] == ['["cdn.example"]', '{"since": "2020-01-02"}']


def test_colours_and_image_hosts_pass_in_each_spelling(ago):
    colors = {"header": "Teal", "font": "light-dark(#000, rgb(1 2 3))", "background": "var(--paper)"}
    hosts = ["cdn.example:8443", "https://example.com/media/", "[::1]:8000", "bücher.example"]

    found = attributes_of(ago.widget(colors={**colors, "button": " 23493B "}, image_hosts=hosts))

    assert json.loads(found["data-colors"]) == {**colors, "button": "#23493B"}
    assert json.loads(found["data-image-hosts"]) == hosts


def test_a_variable_that_the_template_lacks_is_left_out(ago):
    assert render(ago, "{{ ago_widget(title=missing) }}") == ago.widget()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"titel": "x"}, "no option 'titel'. It has title, "),
        ({"jwt": "secret-token"}, "no option 'jwt'"),
        ({"theme": "blue"}, "'theme' is wrong: Input should be 'auto', 'light' or 'dark'"),
        ({"colors": {"buton": "red"}}, "'colors.buton"),
        ({"title": ["a"]}, "'title' is wrong"),
        ({"strings": {"send": None}}, "'strings.send' is wrong"),
        ({"routes": [{"name": "orders"}]}, "'routes.0.path' is wrong"),
        ({"routes": [{"name": " ", "path": "/"}]}, "'routes.0.name' is wrong"),
        ({"routes": [{"name": "home", "path": ""}]}, "'routes.0.path' is wrong"),
        ({"routes": [{"name": "a", "path": "/a"}, {"name": "a ", "path": "/b"}]}, "a name of its own"),
        ({"image_hosts": ["*.cdn.example"]}, "'image_hosts.0' is wrong: Input should be one host"),
        ({"image_hosts": "a.example, b.example"}, "'image_hosts.0' is wrong"),
        ({"image_hosts": ["https://cdn.example/*"]}, "'image_hosts.0' is wrong"),
        ({"image_hosts": ["ftp://cdn.example"]}, "'image_hosts.0' is wrong"),
        ({"colors": {"button": "#23493"}}, "'colors.button' is wrong: Input should be a CSS colour"),
        ({"colors": {"button": "35, 73, 59"}}, "'colors.button' is wrong"),
        ({"metadata": {"user": object()}}, "'metadata' holds a value with no JSON form"),
    ],
)
def test_a_wrong_option_is_named(ago, options, words):
    with pytest.raises(ConfigurationError) as raised:
        ago.widget(**options)

    assert words in str(raised.value)
    assert "secret-token" not in str(raised.value)


def test_a_number_that_json_cannot_spell_does_not_spoil_the_metadata(ago):
    assert attributes_of(ago.widget(metadata={"score": float("nan")}))["data-metadata"] == '{"score": null}'


def test_a_disabled_ago_renders_nothing():
    assert render(Ago(enabled=False), "{{ ago_widget(title='Help') }}") == ""


def test_a_page_is_the_same_for_every_visitor_even_from_an_imported_macro(ago, start_site, visit):
    files = {
        "macros": "{% macro chat() %}{{ ago_widget(title='Help') }}{% endmacro %}",
        "page": "{% from 'macros' import chat %}{{ ago_widget(title='Help') }}{{ chat() }}",
    }
    templates = Jinja2Templates(env=jinja2.Environment(loader=jinja2.DictLoader(files), autoescape=True))
    ago.install(templates)
    site = start_site(ago, routes=[Route("/", lambda request: templates.TemplateResponse(request, "page"))])

    pages = {visit(site, name).get(f"{site}/", headers={"x-forwarded-host": "a.test"}).text for name in ("a", None)}

    assert pages == {'<script src="/ago/widget.js" defer data-title="Help"></script>' * 2}


def test_starters_are_texts_or_objects_and_nudges_keep_the_vendors_keys(ago):
    nudge = {"id": "idle", "when": {"idleMs": 5000}, "intervene": "agent", "cooldownMs": 1}
    starters = [" Track my order ", {"label": "Sales", "message": "I want a quote", "agent": "sales"}]

    found = attributes_of(ago.widget(starters=starters, nudges=[nudge], home=True, dictation=True))

    assert json.loads(found["data-starters"]) == [
        {"label": "Track my order", "message": None, "agent": None},
        starters[1],
    ]
    assert (json.loads(found["data-nudges"]), found["data-home"], found["data-dictation"]) == ([nudge], "true", "true")


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"starters": [" "]}, "starters.0.label"),
        ({"starters": [{"label": "Sales", "text": "Hi"}]}, "starters.0.text"),
        ({"nudges": [{"when": {}}]}, "nudges.0.id"),
        ({"nudges": [{"id": "a", "when": {}, "goal": object()}]}, "nudges.0.goal"),
    ],
)
def test_a_wrong_starter_or_nudge_is_named(ago, options, name):
    with pytest.raises(ConfigurationError, match=name):
        ago.widget(**options)
