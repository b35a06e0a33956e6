"""Frames that several tests script."""

from ago_asgi.testing import Tool


def sources(*documents):
    listed = [{"id": id, "title": title, "internal_link_url": url} for id, title, url in documents]
    return {"knowledge_sources": [{"knowledge_document": document} for document in listed]}


SIZES = ("d1", "Sizes", "https://shop.example/sizes")
EXTRAS = [
    sources(SIZES),
    sources(SIZES, ("d2", "Care", " JavaScript:alert(1)")),
    {
        "attachments": [
            {"id": "f1", "name": "a.pdf", "content_type": "application/pdf", "file_url": "https://files.example/a"}
        ]
    },
    Tool("mcp_ui_resource", data={"uri": "ui://map"}),
    {"follow_up_replies": ["More?"]},
]
