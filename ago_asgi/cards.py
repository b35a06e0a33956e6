"""What a card function returns: a `Card`, with its `Button`s and `Link`s."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from .texts import Text


@dataclass(frozen=True)
class Link:
    """A link among a card's buttons.

    Args:
        label: What it reads, as plain text.
        url: An `http` or `https` address, or a path that begins with `/`. With any other, the link is left out.
    """

    label: Text
    url: Text


@dataclass(frozen=True, init=False)
class Button:
    """A button that runs a server function. Its arguments never leave the server.

    Args:
        label: What it reads, as plain text.
        function: A server function or an included route's endpoint, or else its name.
        **arguments: What the function gets in place of the model's arguments.
    """

    label: Text
    function: Callable[..., Any] | str
    arguments: Mapping[str, Any] = field(repr=False, hash=False)

    def __init__(self, label: Text, function: Callable[..., Any] | str, /, **arguments: Any) -> None:
        vars(self).update(label=label, function=function, arguments=arguments)


@dataclass(frozen=True)
class Card:
    """A view of something of the site's, such as an order. It is drawn afresh each time that it is shown.

    Args:
        title: Its heading, as plain text.
        text: A few words under it, as Markdown.
        image: The address of a picture. The widget's rule for images applies.
        badge: A short status, as plain text.
        fields: Labels and their values, which are shown as `str` writes them. One whose value is None is left out.
        buttons: Its buttons and links, in order.
        data: JSON for a page's own renderer. The visitor can read it.
    """

    title: Text
    _: KW_ONLY
    text: Text | None = None
    image: Text | None = None
    badge: object = None
    fields: Mapping[Any, Any] | None = field(default=None, hash=False)
    buttons: Sequence[Button | Link] = field(default=(), hash=False)
    data: Any = field(default=None, hash=False)
