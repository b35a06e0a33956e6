"""Cards as a browser gets them: a tool call of our own, which holds a reference and perhaps a drawing."""

from ..cards import Button, Card, Link
from .frames import Frame, call_frame, objects_at, text_at

CARD_TYPE = "card"


def card_frame(own_call_id: str, function: str, reference: str, **drawn: list[Frame]) -> Frame:
    """The call that follows a server call's own. In the history it has no `cards`."""
    return call_frame(CARD_TYPE, f"{own_call_id}-card", "done", function, reference=reference, **drawn)


def cards_in(holder: object) -> list[Card]:
    """The drawing in a frame or a reply. A button has its function's name, and no arguments."""
    return [_card(drawn) for drawn in objects_at(holder, "cards")]


def _card(drawn: Frame) -> Card:
    return Card(
        text_at(drawn, "title") or "",
        text=text_at(drawn, "text"),
        image=text_at(drawn, "image"),
        badge=text_at(drawn, "badge"),
        fields={text_at(field, "label") or "": field.get("value") for field in objects_at(drawn, "fields")},
        buttons=[_button(button) for button in objects_at(drawn, "buttons")],
        data=drawn.get("data"),
    )


def _button(drawn: Frame) -> Button | Link:
    label, url = text_at(drawn, "label") or "", text_at(drawn, "url")
    return Link(label, url) if url else Button(label, text_at(drawn, "function") or "")
