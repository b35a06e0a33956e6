"""What a reader sees, and keeps, while the text is still arriving."""

from random import Random

import pytest

from .documents import answer

SELECT = """word => {
    const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
    while (walker.nextNode() && !walker.currentNode.data.includes(word));
    const node = walker.currentNode, start = node.data.indexOf(word);
    getSelection().setBaseAndExtent(node, start, node, start + word.length);
}"""
# A task for each piece, as on a stream.
STREAM = """async text => {
    for (const character of text) {
        view.append(character);
        await scheduler.yield();
    }
}"""


def test_module_exports_only_the_view(page):
    assert page.evaluate("import('/static/markdown/index.js').then(Object.keys)") == ["MarkdownView"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Hel", "Hel"),
        ("Hello!", "Hello!"),
        ("1 2 3", "1 2 3"),
        ("- an ite", "an ite"),
        ("日本語", "日本語"),
        ("So **bol", "So bol"),
        ("So **bold*", "So bold"),
        ("Run `mak", "Run mak"),
        ("See https://exam", "See https://exam"),
        ("See [this](https://exam", "See [this]"),
        ("```js\nlet a", "let a"),
        ("```js\nlet a\n``", "let a"),
        ("| a | b |\n|--", ""),
        ("| a | b |\n|-|-|\n| 1 | 2 |\n| 3", "ab12"),
    ],
)
def test_text_shows_at_once_without_half_written_markers(page, text, shown):
    page.evaluate("text => { show(); for (const character of text) view.append(character) }", text)

    assert page.evaluate("box.textContent") == shown


def test_finished_blocks_rows_and_items_are_never_touched_again(page):
    touched = page.evaluate(
        """texts => texts.filter(text => {
            show();
            const observer = new MutationObserver(() => {});
            observer.observe(box, { subtree: true, childList: true, characterData: true, attributes: true });
            let finished = [];
            for (const piece of text.match(/[^]{1,3}/g)) {
                view.append(piece);
                const changed = observer.takeRecords().flatMap(record => [record.target, ...record.removedNodes]);
                if (changed.some(node => finished.some(block => block.contains(node)))) return true;
                finished = [...box.querySelectorAll("tr, :is(:scope, ul, ol, li, blockquote) > :not(:last-child)")];
            }
            return false;
        })""",
        [answer(Random(seed)) for seed in range(60)],
    )

    assert touched == []


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("A chosen block\n\nNext", " one\n\n# More"),
        ("The chosen", " word, then **bold**, `code` and [a link](/x).\nMore"),
        ("In **the chosen", " span** and on"),
        ("In _the chosen", " span_ and on"),
        ("In `the chosen", " span` and on"),
        ("In [the chosen", " link](/x) and on"),
        ("Never **closed, chosen", " all the same"),
        ("```\nchosen", " code\nmore\n```"),
        ("- chosen", " item\n\n- loose"),
        ("| a |\n|-|\n| chosen |\n", "| next |\n"),
        ("A chosen title", "\n===\ntext"),
        pytest.param("word " * 399 + "chosen", " words" * 20, id="across the end of a text node"),
    ],
)
def test_selection_survives_the_rest_of_the_answer(page, first, rest):
    page.evaluate("text => show().append(text)", first)
    page.evaluate(SELECT, "chosen")

    page.evaluate(STREAM, rest)
    page.evaluate("view.finish()")

    assert page.evaluate("String(getSelection())") == "chosen"


def test_text_after_finish_continues_the_document(page):
    page.evaluate("show().append('So **bo'); view.finish(); view.append('ld**'); view.finish()")

    assert page.evaluate("markup(box)") == "<p>So <strong>bold</strong></p>"


def test_each_code_block_is_decorated_once_and_may_be_wrapped(page):
    page.evaluate(
        """show({ decorateCode(pre) {
            const figure = document.createElement("figure");
            pre.replaceWith(figure);
            figure.append(pre, "Copy");
        } }) && null"""
    )

    page.evaluate(STREAM, "```\na\nb\n```\n\n    c\n\n- ```\n  d")

    copies = page.evaluate("[...box.querySelectorAll('figure')].map(figure => figure.textContent)")
    assert copies == ["a\nbCopy", "cCopy", "dCopy"]


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        ("", "Some **words**.\n\n"),
        ("", "plain words "),
        ("*", "open `span` "),
        ("", "*a [b "),
        ("", "- item\n"),
        ("```\n", "code\n"),
        ("| a |\n|-|\n", "| row |\n"),
    ],
)
def test_changes_to_the_page_grow_no_faster_than_the_text(page, start, unit):
    # Nodes added or removed, and characters in each text node that is rewritten.
    measure = """text => {
        const box = document.createElement("div");
        const observer = new MutationObserver(() => {});
        observer.observe(box, { subtree: true, childList: true, characterDataOldValue: true });
        render(text.match(/[^]{1,20}/g), {}, box);
        const size = record => record.addedNodes.length + record.removedNodes.length + (record.oldValue?.length ?? 0);
        return observer.takeRecords().reduce((sum, record) => sum + size(record), 0);
    }"""

    short, long = (page.evaluate(measure, start + unit * (length // len(unit))) for length in (6000, 30000))

    assert 0 < long <= 6 * short


@pytest.mark.parametrize(
    "text",
    ["> " * 9000, "- " * 9000, "*a " * 3000 + "a* " * 3000, "![" * 3000 + "](x:y)" * 3000],
    ids=["quotes", "lists", "emphasis", "images"],
)
def test_nesting_stops_before_it_can_crash_the_page(page, text):
    page.evaluate("text => { show().append(text + 'end'); view.finish() }", text)

    assert page.evaluate("[box.querySelector('* '.repeat(80)), box.textContent.slice(-3)]") == [None, "end"]
