"""The dashboard settings and the support team of a tenant, scripted. A real site has no such file."""

import asyncio
from collections.abc import AsyncIterator, Iterator

from ago_asgi.testing import FakeAgo, Prompt

from . import stand_in
from .stand_in_orders import Step

STAFF_NAME = "Sam (scripted)"
STAFF_PAUSE_SECONDS = 2.0
STAFF_PATIENCE_SECONDS = 120

TICKET_FORM = {
    "show_priority": False,
    "show_typology": False,
    "success_message_text": "The stand-in has your ticket. Nobody will read it.",
    "fields": [
        {"id": "1", "external_id": "order", "title": "Order number", "position": 1, "always_visible": True},
        {
            "id": "2",
            "external_id": "remedy",
            "title": "What would you like?",
            "position": 2,
            "required": True,
            "always_visible": True,
            "options": [{"id": "1", "name": "A replacement"}, {"id": "2", "name": "A refund"}],
        },
    ],
}


class StandInTenant(FakeAgo):
    """The scripted agent, a ticket form, and one scripted member of staff.

    Args:
        paced: Take time over words and replies, as a model and a person would. Tests turn it off.
    """

    def __init__(self, *, paced: bool = True) -> None:
        super().__init__(strict=True, respond=self._respond)
        self.configure(ticket_form=TICKET_FORM, live_handoff=True, file_attachments_enabled=True)
        self._paced = paced
        # The event loop holds a task only weakly.
        self._takeovers: dict[str, asyncio.Task[None]] = {}

    async def _respond(self, prompt: Prompt) -> AsyncIterator[Iterator[Step] | AsyncIterator[Step]]:
        yield stand_in.respond(prompt) if self._paced else stand_in.answer(prompt)
        if stand_in.asks_for_a_person(prompt.content):
            self.ask_for_staff(prompt.conversation_id)
            self._takeovers[prompt.conversation_id] = asyncio.create_task(self._play_staff(prompt.conversation_id))

    async def _play_staff(self, conversation_id: str) -> None:
        await self._pause()
        self.take_over(conversation_id, STAFF_NAME)
        self.staff_says(conversation_id, "Hello, this is the workshop. What can I do for you?")
        if await self._visitor_writes(conversation_id):
            await self._pause()
            self.staff_says(conversation_id, "Thank you, I have noted that. I am handing you back to the assistant.")
        self.take_over(conversation_id, None)

    async def _pause(self) -> None:
        await asyncio.sleep(STAFF_PAUSE_SECONDS if self._paced else 0)

    async def _visitor_writes(self, conversation_id: str) -> bool:
        """Wait for the visitor's next message, and say whether one came."""

        def count() -> int:
            return sum(sent.body.get("conversation_id") == conversation_id for sent in self.requests_to("/messages"))

        before = count()
        for _ in range(STAFF_PATIENCE_SECONDS * 10):
            await asyncio.sleep(0.1)
            if count() > before:
                return True
        return False
