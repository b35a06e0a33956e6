"""The widget in each of its languages."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

SOURCES = Path(__file__).parents[3] / "static/src"
LANGUAGES = ["fr", "de", "es", "it", "pt"]


def exports_of(files):
    script = "console.log(JSON.stringify(await Promise.all(process.argv.slice(1).map((file) => import(file)))))"
    command = ["node", "--input-type=module", "--eval", script, *(file.as_uri() for file in files)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def placeholders(table):
    return {key: sorted(re.findall(r"\{\w+\}", text)) for key, text in table.items() if text.strip()}


def test_every_language_has_every_key_with_the_same_placeholders_and_no_other():
    loaders = SOURCES / "loader/strings.js"
    tables = [file for file in SOURCES.rglob("*.js") if "ENGLISH = {" in file.read_text() and file != loaders]
    loader, *parts = exports_of([loaders, *tables])
    translations = exports_of([SOURCES / f"features/languages/{language}.js" for language in LANGUAGES])
    english = {}
    for part in parts:
        for key, text in part["ENGLISH"].items():
            assert english.setdefault(key, text) == text, f"{key} has two meanings"

    assert {"send", "ticketSubmit", "dictate"} <= english.keys()
    for language, translation in zip(LANGUAGES, translations, strict=True):
        assert placeholders(translation["WORDS"]) == placeholders(english), language
        # The launcher's "Chat" is the same word in most of them.
        assert {"launcher", *loader["TRANSLATIONS"][language]} == loader["ENGLISH"].keys(), language


@pytest.mark.parametrize(
    ("tag", "send", "fetched"),
    [
        ("de-AT", "Senden", {"de"}),
        ("ES", "Enviar", {"es"}),
        ("it", "Invia", {"it"}),
        ("pt_BR", "Enviar", {"pt"}),
        ("en", "Send", set()),
    ],
)
def test_a_page_fetches_its_own_language_only_once_the_chat_opens_and_ago_hears_of_it(load, fake, tag, send, fetched):
    widget = load(html=f'lang="{tag}"')
    expect(widget.launcher).to_be_visible()
    assert [url for url in widget.requests if "languages-" in url] == []

    widget.open().input.fill("Hello")
    widget.button(send).click()

    expect(widget.answer).to_contain_text("Hello")
    assert set(re.findall(r"languages-(\w+)\.js", " ".join(widget.requests))) == fetched
    assert fake.requests_to("/messages")[0].headers["accept-language"].lower().startswith(tag[:2].lower())
