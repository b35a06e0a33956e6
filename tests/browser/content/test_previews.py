"""Pictures of the files in a chat."""

from urllib.parse import urlsplit

from playwright.sync_api import expect

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


def picture(widget):
    return widget.page.screenshot(clip={"x": 0, "y": 0, "width": 960, "height": 480})


def test_the_visitors_own_picture_shows_under_a_strict_policy_and_other_files_keep_their_names(load_strictly):
    widget = load_strictly()
    files = [("bike.png", "image/png", picture(widget)), ("a.svg", "image/svg+xml", SVG), ("b.png", "image/png", b"no")]
    with widget.page.expect_file_chooser() as chooser:
        widget.button("Attach files").click()
    chooser.value.set_files([{"name": name, "mimeType": type, "buffer": content} for name, type, content in files])
    expect(widget.part("file")).to_have_count(3)
    widget.ask()

    expect(widget.log.get_by_role("img", name="bike.png")).to_have_js_property("height", 240)
    expect(widget.part("user").locator("[part~=chip]")).to_have_text(["", "a.svg", "b.png"])
    assert widget.violations() == []


def test_an_attachment_shows_only_if_it_is_marked_safe_and_on_a_listed_host(load_strictly, fake):
    widget = load_strictly(images=f"'self' {fake.base_url}", image_hosts=[urlsplit(fake.base_url).netloc])
    safe = fake.attachment("safe.png", picture(widget), "image/png")
    others = {
        "unmarked": {"is_safe_image": False, "file_url": f"{fake.base_url}/unmarked.png"},
        "document": {"content_type": "application/pdf", "file_url": f"{fake.base_url}/document.png"},
        "elsewhere": {"file_url": f"{widget.pages.address}/elsewhere.png"},
        "expired": {"file_url": f"{fake.base_url}/expired.png"},
    }
    listed = [{**safe, "id": name, "name": name, "file_size": 2048, **keys} for name, keys in others.items()]
    fake.script("Here.", {"attachments": [*listed, safe]})
    widget.ask()

    expect(widget.log.get_by_role("link", name="safe.png").get_by_role("img")).to_have_js_property("naturalWidth", 960)
    expect(widget.part("preview")).to_have_count(1)
    expect(widget.log.get_by_role("link", name="expired")).to_have_accessible_name("expired 2 kB")
    fetched = {urlsplit(url).path for url in widget.requests}
    assert fetched & {f"/{name}.png" for name in others} == {"/expired.png"}
    assert widget.violations() == []
