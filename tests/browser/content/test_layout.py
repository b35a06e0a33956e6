"""How answers fit in the panel."""

from playwright.sync_api import expect

from tests.browser.panel.widget import Widget

LINES = """element => {
    const range = new Range();
    range.selectNodeContents(element);
    return new Set([...range.getClientRects()].map(({ top }) => top)).size;
}"""


def test_an_amount_stays_on_one_line_in_a_wide_table(widget, fake):
    fake.script(f"{'| Column ' * 8}|\n{'|-' * 8}|\n{'| 1 234,50 € ' * 8}|")
    widget.ask()

    assert widget.log.get_by_role("cell").first.evaluate(LINES) == 1


def test_a_short_sentence_in_a_wide_table_is_not_stacked_word_by_word(widget, fake):
    fake.script(f"{'| Column ' * 8}|\n{'|-' * 8}|\n| It ships in two days or three |")
    widget.ask()

    assert widget.log.get_by_role("cell").first.evaluate(LINES) <= 2


def test_long_list_numbers_stay_inside_the_bubble(widget, fake):
    fake.script("99. a\n100. b\n\n---\n\n123456. c")
    widget.ask()

    overhangs = widget.answer.locator("ol").evaluate_all(
        """lists => lists.map(list => {
            const context = document.createElement("canvas").getContext("2d");
            context.font = getComputedStyle(list).font;
            const marker = context.measureText(`${list.start + list.children.length - 1}. `).width;
            return marker > parseFloat(getComputedStyle(list).paddingInlineStart);
        })"""
    )
    assert overhangs == [False, False]


ROWS = [f"| {number * 7} | {'word ' * (number % 9)} | {'東京' * (number % 4)} |\n" for number in range(250)]
LONG_TABLE = "| Order | Item | City |\n|-|-|-|\n" + "".join(ROWS)


def test_a_long_table_keeps_its_columns_in_line_and_can_be_copied_whole(load_strictly, fake):
    widget = load_strictly()
    fake.script(LONG_TABLE)
    widget.ask()

    expect(widget.log.locator("tbody")).to_have_count(3)
    expect(widget.log.locator("tr").last).to_be_in_viewport()
    edges = "rows => rows.map(row => [...row.cells].map(cell => Math.round(cell.getBoundingClientRect().x)).join())"
    assert len(set(widget.log.locator("tr").evaluate_all(edges))) == 1
    select = "table => { getSelection().selectAllChildren(table); return String(getSelection()) }"
    assert "\n7\tword\t東京\n" in widget.log.locator("table").evaluate(select)


def test_a_long_table_is_one_whole_table_to_a_screen_reader(launch, start_pages, fake):
    pages = start_pages()
    pages.add()
    fake.script(LONG_TABLE)
    # Chromium leaves what is out of sight out of its tree, unless a screen reader is running.
    with launch(args=[*launch.keywords["args"], "--force-renderer-accessibility"]) as browser:
        widget = Widget(browser.new_page(base_url=pages.address), pages)
        widget.page.request.get("/sign-in/alice")
        widget.page.goto("/")
        widget.open().ask()
        tree = widget.page.context.new_cdp_session(widget.page).send("Accessibility.getFullAXTree")["nodes"]

    roles = [node["role"]["value"] for node in tree if not node["ignored"]]
    assert [roles.count(role) for role in ("table", "row", "columnheader", "cell")] == [1, 251, 3, 750]
