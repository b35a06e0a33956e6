"""Gather the events of one answer into a reply. The widget does the same, and `tests/assembly_cases` runs on both."""

from collections.abc import Iterator
from typing import Any

from ..cards import Card
from ..messages import (
    Event,
    File,
    Part,
    Reasoning,
    Reply,
    Source,
    Started,
    Text,
    TextDelta,
    TextReplaced,
    ToolCall,
)
from .cards import cards_in
from .events import AgoCall, AgoEvent, BrowserCall, CardCall, Paused, Thought, Update
from .statuses import HANDED_OVER


class Assembly:
    """One answer as far as it has come."""

    def __init__(self) -> None:
        self.conversation_id: str | None = None
        self.message_id: str | None = None
        self.status: str | None = None
        self.follow_ups: list[str] = []
        self._started = False
        # Text is kept as its pieces, so that a long answer costs linear time.
        self._parts: list[list[str] | Reasoning | ToolCall | Card] = []
        self._places: dict[str, int] = {}
        self._sources: list[Source] = []
        self._files: list[File] = []
        self._announced: set[Source | File] = set()
        self._before_pause = ""
        # The first half of an emoji whose second half is still to come.
        self._half_character = ""

    @property
    def text(self) -> str:
        return "".join("".join(part) for part in self._parts if isinstance(part, list))

    def mark_pause(self) -> None:
        """Note the text so far, which a rewrite after the pause may or may not repeat."""
        self._before_pause = self.text

    def feed(self, event: AgoEvent) -> list[Event]:
        """Apply one of AGO's events, and return what changed."""
        changes = [*self._read_ids(event), *self._read_call(event), *self._read_text(event), *self._read_lists(event)]
        if isinstance(event, Update):
            self.status = HANDED_OVER if event.handed_over else event.status or self.status
        if isinstance(event, Paused):
            self.mark_pause()
        return changes

    def parts(self) -> list[Part]:
        inline = (Text("".join(part)) if isinstance(part, list) else part for part in self._parts if part)
        return [*inline, *self._sources, *self._files]

    def reply(self, output: Any = None) -> Reply[Any]:
        return Reply(
            text=self.text,
            parts=self.parts(),
            sources=list(self._sources),
            follow_ups=self.follow_ups,
            status=self.status,
            output=output,
            conversation_id=self.conversation_id,
            message_id=self.message_id,
        )

    def _read_ids(self, event: AgoEvent) -> Iterator[Event]:
        self.message_id = self.message_id or event.message_id
        self.conversation_id = event.conversation_id or self.conversation_id
        if self.message_id and self.conversation_id and not self._started:
            self._started = True
            yield Started(self.conversation_id, self.message_id)

    def _read_call(self, call: AgoEvent) -> Iterator[Event]:
        part: Reasoning | ToolCall
        match call:
            case BrowserCall(id=""):
                return  # An announcement. The call itself comes in a frame of its own.
            case CardCall(is_drawn=True):
                cards = cards_in(call.frame)
                self._parts += cards
                yield from cards
                return
            case Thought():
                whole_characters, _ = _split_half_character(call.message or "")
                part = Reasoning(whole_characters, call.id)
            case AgoCall():
                name = call.function_name or call.tool_name
                part = ToolCall(name, call.status, call.message, call.id, call.type, call.frame)
            case _:
                return
        if part.id and part.id in self._places:
            self._parts[self._places[part.id]] = part
        else:
            self._places[part.id] = len(self._parts)
            self._parts.append(part)
        yield part

    def _read_text(self, event: AgoEvent) -> Iterator[Event]:
        whole = event.whole_text
        if whole is None:
            added, self._half_character = _split_half_character(self._half_character + (event.text or ""))
            yield from self._append(added)
            return
        whole, self._half_character = _split_half_character(whole)
        whole, so_far = with_earlier_text(whole, self._before_pause), self.text
        if whole.startswith(so_far):
            yield from self._append(whole[len(so_far) :])
        else:
            self._rewrite(whole)
            yield TextReplaced(whole)

    def _rewrite(self, whole: str) -> None:
        """Text parts that the new text still begins with stay in their places, and the rest of it goes last."""
        kept, still_matches = 0, True
        for part in self._parts:
            if isinstance(part, list):
                text = "".join(part)
                still_matches = still_matches and whole.startswith(text, kept)
                if still_matches:
                    kept += len(text)
                else:
                    part.clear()
        self._add_text(whole[kept:])

    def _append(self, text: str) -> Iterator[Event]:
        if text:
            self._add_text(text)
            yield TextDelta(text)

    def _add_text(self, text: str) -> None:
        if not text:
            return
        last = self._parts[-1] if self._parts else None
        if isinstance(last, list):
            last.append(text)
        else:
            self._parts.append([text])

    def _read_lists(self, event: AgoEvent) -> Iterator[Event]:
        follow_ups, sources, files = event.follow_ups, event.sources, event.files
        if follow_ups is not None:
            self.follow_ups = follow_ups
        if sources is not None:
            self._sources = sources
        if files is not None:
            self._files = files
        listed: list[Source | File] = [*(sources or ()), *(files or ())]
        for part in listed:
            if part not in self._announced:
                self._announced.add(part)
                yield part


def with_earlier_text(whole_text: str, before_pause: str, *, opens_the_answer: bool = True) -> str:
    """A rewrite that came after a pause, with the text from before the pause put in front unless it is there.

    Spacing is ignored, since a rewrite may tidy it. `opens_the_answer` is false when `before_pause` is not
    the start of the answer, and may then be anywhere in the rewrite.
    """
    if not before_pause:
        return whole_text
    whole, earlier = "".join(whole_text.split()), "".join(before_pause.split())
    holds_it = whole.startswith(earlier) if opens_the_answer else earlier in whole
    return whole_text if holds_it else before_pause + whole_text


def _split_half_character(text: str) -> tuple[str, str]:
    """Text that UTF-8 can encode, and the first half of a surrogate pair if the text ended on one."""
    if text.isascii():
        return text, ""
    half = text[-1] if "\ud800" <= text[-1] <= "\udbff" else ""
    # This joins the pairs, and replaces a half that has no partner.
    return text.removesuffix(half).encode("utf-16", "surrogatepass").decode("utf-16", "replace"), half
