"""A card's journey in Chromium, Firefox and WebKit, under a strict CSP."""

from starlette.responses import FileResponse

from tests.browser.cards.conftest import KETTLE
from tests.browser.cards.shop import Shop, order
from tests.browser.panel.conftest import Pages
from tests.browser.panel.test_reading import ARABIC
from tests.support.site import make_ago

from .tab import Tab
from .test_other_scripts import HERE


def test_a_card_from_the_history_asks_its_questions_and_is_drawn_again(driver, start_site, fake):
    shop, pages = Shop(), Pages(start_site, make_ago(fake.base_url))
    shop.prepare(pages.ago)
    pages.responses |= {"/watch.js": FileResponse(HERE / "watch.js"), "/kettle.svg": FileResponse(KETTLE)}
    policy = {"content-security-policy": "default-src 'self'"}
    pages.add(head='<script src="/watch.js"></script>', headers=policy, image_hosts=["127.0.0.1"])
    tab = Tab(driver, pages.address)
    tab.goto("/")
    driver.evaluate("fetch('/sign-in/alice').then(() => null)")
    tab.open_chat()
    fake.script(order(7), f"{ARABIC} +44 20 7946 0958")
    tab.say("Where is my order?")
    tab.find("[part~=text] p[dir=rtl] bdi", "+44 20 7946 0958")
    tab.settle()

    tab.reload()
    tab.press("Move")
    tab.fill("Street", "1 High St")
    tab.fill("Postcode", "LS1\n")
    tab.press("Confirm")
    tab.find("[part~=card-status]", "Done")
    tab.press("Cancel")
    tab.press("Confirm")

    tab.find("[part~=card-badge]", "Cancelled")
    tab.wait_for(f"{tab.find('[part~=card-image]')}.complete")
    assert shop.done == [("move", "1 High St", "LS1"), ("cancel", 7)]
    assert tab.problems() == []
    driver.goto("about:blank")
