"""Our result beside that of `marked`, and beside our own when the text comes in pieces."""

from random import Random

import pytest

from .documents import CORPUS, answer, cut, noise


def test_corpus_is_drawn_like_the_reference(page):
    assert page.evaluate("texts => disagreements(texts)", CORPUS) == []


def test_generated_answers_are_drawn_like_the_reference(page):
    answers = [answer(Random(seed)) for seed in range(300)]

    assert page.evaluate("texts => disagreements(texts)", answers) == []


def test_comparison_notices_a_difference(page):
    assert len(page.evaluate("disagreements(['~one tilde~'])")) == 1


def test_random_cuts_change_nothing(page):
    random = Random(1)
    texts = [*CORPUS * 3, *(answer(Random(seed)) for seed in range(100)), *(noise(random) for _ in range(1000))]
    # One string crosses into the browser far faster than nested lists do.
    joined = "\1".join("\0".join(cut(random, text)) for text in texts)

    assert page.evaluate(r"all => changedByCutting(all.split('\x01').map(text => text.split('\0')))", joined) == []


def test_the_extensions_are_asked_for_before_they_make_a_difference(page):
    random = Random(3)
    rare = ["a\n:-\nb", "a\n-:\nb", "- [X] done", "[a]\n\n[a]:\n/x", "<tel:1>", "WWW.a.b", "a@b.c"]
    rare += ["a\n=", "a\n-", "#", "a\r# b", "** *", "___", "12) a", "+", "  > a", "a `b`"]
    texts = [*CORPUS, *rare, *(noise(random) for _ in range(300))]

    assert page.evaluate("texts => changedByWaiting(texts)", texts) == []


def test_cutting_at_every_code_unit_changes_nothing(page):
    random = Random(2)
    texts = [*CORPUS, *(noise(random) for _ in range(1500))]

    assert page.evaluate("texts => changedByCutting(texts.map(text => text.split('')))", texts) == []


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("~5 to ~6 or ~this~", "<p>~5 to ~6 or ~this~</p>"),
        ("- a\n- b", "<ul><li><p>a</p></li><li><p>b</p></li></ul>"),
        (
            "- a\n| b |\n|-|",
            '<ul><li><p>a</p></li></ul><div class="table-scroll" tabindex="0">'
            "<table><thead><tr><th>b</th></tr></thead></table></div>",
        ),
        ("*a [b* c](/x)", "<p><em>a [b</em> c](/x)</p>"),
        ("#\n#### a\n##### b", '<h4 aria-level="2">a</h4><h5 aria-level="3">b</h5>'),
        ("www.a.fr。", '<p><a href="https://www.a.fr/" target="_blank" rel="noopener noreferrer">www.a.fr</a>。</p>'),
        pytest.param(f"`{'a' * 4096}`", f"<p>`{'a' * 4096}`</p>", id="long code span"),
        pytest.param(f"{'|a' * 65}\n{'|-' * 65}", f"<p>{'|a' * 65}<br />\n{'|-' * 65}</p>", id="wide table"),
    ],
)
def test_documented_differences_hold(page, text, drawn):
    assert page.evaluate("text => markup(render([...text]))", text) == drawn
