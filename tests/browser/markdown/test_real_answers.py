"""Markdown as models write it, drawn as a reader expects it."""

import json
import re
from html.entities import html5

import pytest

# Wraps each text node's words in new elements, as Chrome's translator does, or rewords it in place, as Firefox's does.
TRANSLATE = """how => {
    const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
    const nodes = [];
    while (walker.nextNode()) nodes.push(walker.currentNode);
    for (const node of nodes) {
        const font = Object.assign(document.createElement("font"), { textContent: node.data.toUpperCase() });
        if (how === "replace") node.replaceWith(font);
        else node.data = node.data.toUpperCase().replaceAll(" ", "  ");
    }
}"""


@pytest.fixture
def draw(page, address):
    """The markup of a text that comes one character at a time, checked against the same text drawn whole."""

    def markup(text):
        cut, whole = page.evaluate("text => [text.split(''), [text]].map(pieces => markup(render(pieces)))", text)
        assert cut == whole
        return re.sub(r' target="_blank" rel="[^"]*"', "", cut.replace(address, ""))

    return markup


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("**运费：**满百包邮", "<strong>运费：</strong>满百包邮"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("**배송비(무료)**입니다", "<strong>배송비(무료)</strong>입니다"),
        ('请看*"说明"*和~~旧价。~~新价', '请看<em>"说明"</em>和<del>旧价。</del>新价'),
        ("**价格：**100元", "<strong>价格：</strong>100元"),
        ("__注意：__请", "<strong>注意：</strong>请"),
        ("变量_名字_不变", "变量_名字_不变"),
    ],
)
def test_emphasis_holds_beside_punctuation_in_scripts_without_spaces(draw, text, drawn):
    assert draw(text) == f"<p>{drawn}</p>"


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4",
        "10cm*20cm*30cm",
        "(1+2)*(3+4)*5",
        "2*x*3",
        "2**8 or 2**16",
        "(a)*(net)*(tax)",
        "*Note: 2*3*4 or 2*(3+4)",
    ],
)
def test_arithmetic_keeps_its_asterisks(draw, text):
    assert draw(text) == f"<p>{text}</p>"


def test_arithmetic_may_be_emphasised(draw):
    assert draw("*2*3* and **4**") == "<p><em>2*3</em> and <strong>4</strong></p>"
    assert draw("*2*(width + height)*") == "<p><em>2*(width + height)</em></p>"


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("**2**3", "<strong>2</strong>3"),
        ("*Price 5*(net)", "<em>Price 5</em>(net)"),
        ("*Price*(incl. 19% VAT), or 2*3*4", "<em>Price</em>(incl. 19% VAT), or 2*3*4"),
    ],
)
def test_a_span_may_end_where_an_operator_could_stand(draw, text, drawn):
    assert draw(text) == f"<p>{drawn}</p>"


@pytest.mark.parametrize(
    ("before", "link", "after"),
    [
        ("“", "https://shop.example/help", "”"),
        ("«", "https://shop.example/help", "»."),
        ("请到", "https://shop.example/help", "查看订单"),
        ("", "https://shop.example", "をご覧ください"),
        ("", "www.shop.example/a?b=1", "에서"),
        ("", "https://shop.example/help", "—or call"),
        ("", "https://shop.example/help", "…"),
        ("", "https://shop.example/help", "😀"),
        ("", "https://shop.example/help", "، أو"),
        ("", "https://ja.example/wiki/東京", "。次"),
        ("", "https://de.example/Größe/Bose–Einstein", "."),
    ],
)
def test_a_bare_address_ends_where_the_sentence_goes_on(draw, before, link, after):
    assert re.sub(r' href="[^"]*"', "", draw(before + link + after)) == f"<p>{before}<a>{link}</a>{after}</p>"


def test_a_br_tag_breaks_a_line_in_text_and_cells_but_not_in_code(draw):
    assert draw("a<br>b<BR/>c<br />\nd `<br>`") == "<p>a<br />\nb<br />\nc<br />\nd <code>&lt;br&gt;</code></p>"
    assert draw("a</br>b</br>\nc") == "<p>a<br />\nb<br />\nc</p>"
    assert "<td>b<br />\nc</td>" in draw("| a |\n|-|\n| b<br>c |")


def test_named_entities_are_drawn_while_the_paragraph_still_grows(new_context, address):
    page = new_context().new_page()
    page.goto(address)
    fetched = "performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/entities.js'))"
    page.evaluate("show().append('a &amp; b. ')")
    assert not page.evaluate(fetched)

    page.evaluate("for (const character of '5 &euro; &rarr; `&euro;` &nope; on') view.append(character)")

    page.wait_for_function("() => box.textContent === 'a & b. 5 € → &euro; &nope; on'")
    assert page.evaluate(fetched)


def test_the_table_of_entities_is_that_of_html(page):
    table = page.evaluate("import('/static/markdown/entities.js').then(module => JSON.stringify(module.ENTITIES))")

    assert json.loads(table) == {name[:-1]: text for name, text in html5.items() if name.endswith(";")}


@pytest.mark.parametrize(
    ("text", "drawn"),
    [
        ("See [the *policy*][1].\n\n[1]: /returns", '<p>See <a href="/returns">the <em>policy</em></a>.</p>'),
        ('[a][] [A]\n\n[a]: </x> "T"', '<p><a href="/x" title="T">a</a> <a href="/x" title="T">A</a></p>'),
        ("[x]: /first\n[x]: /second\n\n# [a][X]", '<h1><a href="/first">a</a></h1>'),
        ("So[1][2]\n[1]: /a\n[2]: /b", '<p>So<a href="/a">[1]</a><a href="/b">[2]</a></p>'),
        (
            "`[a]` \\[a] [a](/own) [b][c]\n\n[a]: /x",
            '<p><code>[a]</code> [a] <a href="/own">a</a> [b][c]</p><p>[a]: /x</p>',
        ),
        ('[a][1]\n\n[1]: \n    /x "T"\n[2]:\n/y', '<p><a href="/x" title="T">a</a></p><p>[2]:<br />\n/y</p>'),
        ("[Note]\n\n[Note]:\nimportant", "<p>[Note]</p><p>[Note]:<br />\nimportant</p>"),
        ("[Note]\n\n[Note]: important", "<p>[Note]</p><p>[Note]: important</p>"),
        ("[a][1]\n\n[1]: javascript:alert(1)", "<p><span>a</span></p>"),
        ("![a][1]\n\n[1]: /images/a", '<p><a href="/images/a">a</a></p>'),
    ],
)
def test_reference_links_are_resolved_when_the_answer_ends(draw, text, drawn):
    assert draw(text) == drawn


def test_a_definition_serves_the_text_before_a_tool_call(page):
    links = page.evaluate(
        """() => {
            show().append("See [the policy][1].");
            view.finish();
            render(["[1]: /returns"], { earlier: view });
            return [...box.querySelectorAll("a")].map(link => link.pathname);
        }"""
    )

    assert links == ["/returns"]


def test_a_short_text_cannot_repeat_an_address_without_end(page):
    assert page.evaluate("render(['[a] '.repeat(1200) + '\\n\\n[a]: /x']).querySelectorAll('a').length") == 1000
    assert page.evaluate("render(['[a]\\n\\n[a]: /' + 'x'.repeat(2000)]).querySelector('a')") is None


@pytest.mark.parametrize("how", ["replace", "reword"])
@pytest.mark.parametrize(
    ("first", "rest", "whole"),
    [
        ("You can return it", " only if sealed.", "you can return it only if sealed."),
        ("You **can retu", "rn** it [if](/x) sealed.", "you can return it if sealed."),
        ("- Run `make te", "st` now\n- then", "run make test nowthen"),
        ("```\nfirst li", "ne\nsecond", "first line second"),
    ],
)
def test_the_whole_answer_shows_if_the_page_is_translated_in_the_middle_of_it(page, how, first, rest, whole):
    page.evaluate("text => show().append(text)", first)
    page.evaluate(TRANSLATE, how)
    page.evaluate("text => { view.append(text); view.finish() }", rest)

    assert " ".join(page.evaluate("box.textContent").lower().split()) == whole
