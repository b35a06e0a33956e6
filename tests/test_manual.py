"""Every relative link in the manual leads to a file, and to a heading in it if it names one."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INDEX = ROOT / "docs/README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "example_app/README.md", *MANUAL]


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors_of(page):
    """As GitHub makes them: in lower case, without punctuation, and with a hyphen for each space."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links_of(page):
    without_code = re.sub(r"`[^`]*`", "", prose_of(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)", without_code) if not re.match(r"\w+:", link)]


def dead_links_of(page):
    def is_dead(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return not target.exists() or (anchor and anchor not in anchors_of(target))

    return list(filter(is_dead, relative_links_of(page)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page_has_no_dead_link(page):
    assert dead_links_of(page) == []


def test_a_missing_file_and_a_missing_heading_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `ago-asgi check`\n[a](#ago-asgi-check) [b](page.md#gone) [`c`](gone.md) `[d](code)`")

    assert dead_links_of(page) == ["page.md#gone", "gone.md"]


def test_the_index_links_to_every_page():
    linked = {INDEX.parent / link.partition("#")[0] for link in relative_links_of(INDEX)}

    assert linked == set(MANUAL) - {INDEX}
