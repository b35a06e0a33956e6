"""Answers that several tests draw."""

from ago_asgi.testing import Tool

MARKDOWN = """Two of your orders are **running late**:

| Order | Item | Expected |
| --- | --- | ---: |
| #1042 | Trail helmet | 3 Jan |
| #1057 | Rear light | 5 Jan |

- [x] Carrier contacted
- [ ] New date confirmed
  1. by email
  2. on [your orders page](/orders)

> Late orders ship free next time.

```sh
curl https://shop.example/api/orders/1042 --header "Accept: application/json"
```
"""


def source(title, url):
    return {"knowledge_document": {"id": title, "title": title, "use_external_link": True, "external_link_url": url}}


RICH_ANSWER = [
    Tool("reasoning", message="The customer asks about late orders, so I should look them up."),
    Tool("status_message", message="Checked your orders"),
    MARKDOWN,
    {"knowledge_sources": [source("Delivery times", "https://help.example/delivery"), source("Returns", None)]},
    {"follow_up_replies": ["Cancel order #1042", "Talk to a person"]},
]

RETURN_FORM = {
    "type": "object",
    "required": ["email", "quantity", "reason"],
    "properties": {
        "email": {"type": "string", "format": "email", "title": "Email", "description": "We send the label here."},
        "quantity": {"type": "integer", "minimum": 1, "maximum": 5, "default": 1},
        "reason": {"type": "string", "enum": ["Too small", "Damaged"]},
        "extras": {"type": "array", "items": {"enum": ["Box", "Manual"]}},
        "pick_up": {"type": "boolean", "title": "Collect it from my home"},
    },
}
