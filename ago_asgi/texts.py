"""Take Django's lazy strings as text, without importing Django.

One has no value until it is printed, and then takes the active language. So keep it as it is until it is used.
"""

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias, TypeGuard, runtime_checkable


# Pydantic checks instances of it, where a return annotation names a `Card` or a `Question`.
@runtime_checkable
class LazyText(Protocol):
    """What `gettext_lazy` returns."""

    def strip(self) -> str: ...


Text: TypeAlias = str | LazyText


def is_djangos(value: object, *class_names: str) -> bool:
    return any(kind.__name__ in class_names and kind.__module__.startswith("django.") for kind in type(value).__mro__)


def is_lazy(value: object) -> TypeGuard[LazyText]:
    return is_djangos(value, "Promise")


def is_text(value: object) -> TypeGuard[Text]:
    return isinstance(value, str) or is_lazy(value)


def is_filled_text(value: object) -> bool:
    """Whether this is a text that is not blank. A lazy one is not read, since Django may still be starting."""
    return is_lazy(value) or (isinstance(value, str) and bool(value.strip()))


def with_texts_read(value: Any) -> Any:
    """A copy of JSON-like data, in which each lazy string has become a `str`."""
    if isinstance(value, Mapping):
        return {with_texts_read(key): with_texts_read(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(with_texts_read, value))
    return str(value) if is_lazy(value) else value


def lazy_as_json(value: object) -> str:
    """The `fallback` for pydantic's serializers."""
    if not is_lazy(value):
        raise ValueError(f"A {type(value).__name__} has no JSON form.")
    return str(value)
