"""An agent's text can run nothing, and load nothing that the site did not allow."""

import pytest

from .documents import CORPUS

IMAGES = """([text, imageHosts]) => {
    const box = document.createElement("div");
    const observer = new MutationObserver(() => {});
    observer.observe(box, { subtree: true, childList: true });
    render([...text], { imageHosts }, box);
    const added = observer.takeRecords().flatMap(record => [...record.addedNodes]);
    return added.filter(node => node.localName === "img").map(image => image.src);
}"""


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        '<a href="https://example.com">here</a>',
        "<!-- note --> <br onclick=x> <style>p{}</style>",
    ],
)
def test_raw_html_stays_text(page, text):
    drawn = page.evaluate(
        "text => { const p = render([...text]).firstChild; return [p.textContent, p.children.length] }", text
    )

    assert drawn == [text, 0]


@pytest.mark.parametrize(
    "target",
    [
        "javascript:alert(1)",
        "JaVaScRiPt:alert(1)",
        "<java\tscript:alert(1)>",
        "&#106;avascript:alert(1)",
        "&#1;javascript:alert(1)",
        "javascript\\:alert(1)",
        "data:text/html,x",
        "blob:https://example.com/1",
        "file:///notes.txt",
        "https://bank.example@evil.example",
        "https://[",
        "",
    ],
)
def test_link_or_image_with_a_refused_address_is_only_its_text(page, target):
    drawn = page.evaluate("text => markup(render([...text]))", f"[a]({target}) ![b]({target})")

    assert drawn == "<p><span>a</span> <span>b</span></p>"


def test_autolink_with_a_refused_scheme_stays_text(page):
    assert page.evaluate("markup(render(['<javascript:alert(1)>']))") == "<p>&lt;javascript:alert(1)&gt;</p>"


def test_safe_url_gives_an_absolute_address_or_null(page, address):
    given = [" HTTPS://Example.com/a b ", "/orders", "tel:+331", " javascript:x", " ", None, 7]

    checked = page.evaluate("given => given.map(safeUrl)", given)

    assert checked == ["https://example.com/a%20b", f"{address}/orders", "tel:+331", None, None, None, None]


def test_only_links_to_other_sites_open_a_new_tab(page):
    links = page.evaluate(
        "text => [...render([text]).querySelectorAll('a')].map(link => [link.target, link.rel])",
        "[a](https://example.com) [b](/orders) a@example.com",
    )

    assert links == [["_blank", "noopener noreferrer"], ["", ""], ["", ""]]


@pytest.mark.parametrize(
    ("host", "url", "loads"),
    [
        ("cdn.test", "https://cdn.test/a.png", True),
        (" CDN.test/ ", "https://cdn.test/a.png", True),
        ("cdn.test", "http://cdn.test:8000/a.png", True),
        ("cdn.test:8000", "http://cdn.test:8000/a.png", True),
        ("https://cdn.test/shop", "https://cdn.test/shop/a.png", True),
        ("cdn.test:8000", "http://cdn.test:9000/a.png", False),
        ("https://cdn.test", "http://cdn.test/a.png", False),
        ("cdn.test/shop", "https://cdn.test/shop/../other/a.png", False),
        ("cdn.test/shop", "https://cdn.test/shopping/a.png", False),
        ("cdn.test", "https://cdn.test.evil.test/a.png", False),
        ("cdn.test", "https://sub.cdn.test/a.png", False),
        ("cdn.test", "https://cdn.test@evil.test/a.png", False),
        ("cdn.test", "https://evil.test/cdn.test/a.png", False),
        ("cdn.test", "mailto://cdn.test/a.png", False),
        ("cdn.test", "/images/own", False),
        ("", "/images/own", False),
    ],
)
def test_image_is_made_only_for_a_listed_host_and_only_from_its_whole_address(page, host, url, loads):
    assert page.evaluate(IMAGES, [f"![a]({url}) text", [host]]) == ([url] if loads else [])


def test_allowed_image_is_fetched_without_a_referrer(page):
    with page.expect_request("**/images/new") as fetched:
        page.evaluate("show({ imageHosts: [location.host] }).append('![a](/images/new)')")

    assert "referer" not in fetched.value.all_headers()


def test_refused_image_becomes_a_link(page, address):
    drawn = page.evaluate("markup(render(['![A cat](/images/cat)']))")

    assert drawn == f'<p><a href="{address}/images/cat">A cat</a></p>'


def test_axe_finds_nothing_in_any_construct(page):
    extras = ["#### Deep first\n###### Deeper\n#\n## Back", "|  | a |\n|-|-|\n| b | c |", "[](/x) [![](/images/a)](/y)"]
    page.evaluate("import('/npm/axe-core/axe.min.js').then(() => {})")

    violations = page.evaluate(
        """async texts => {
            shadow.replaceChildren(...texts.map(text => render([text], { imageHosts: [location.host] })));
            const { violations } = await axe.run({ rules: { "color-contrast": { enabled: false } } });
            return violations.map(({ id, nodes }) => [id, nodes[0].html]);
        }""",
        extras + CORPUS,
    )

    assert violations == []
    assert page.get_by_role("checkbox", name="done").is_checked()
    assert page.evaluate("shadow.querySelector('[style], :is(pre, .table-scroll):not([tabindex])')") is None
