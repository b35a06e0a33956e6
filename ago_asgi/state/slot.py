"""A place among the streams that may be open, shared by a response and the run behind it."""

from collections.abc import Callable


class Slot:
    """One counted stream. It is free again when everybody who holds it has let go."""

    __slots__ = ("_free", "_holders")

    def __init__(self, free: Callable[[], None]) -> None:
        self._free = free
        self._holders = 1

    def hold(self) -> None:
        self._holders += 1

    def release(self) -> None:
        self._holders -= 1
        if self._holders == 0:
            self._free()
