"""Create the support ticket that a front end has filled in, at most once. The widget does the same from the page."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from ..config.limits import ceiling
from ..errors import Failure, logger
from ..gateway.bad_input import too_large
from ..gateway.body.bodies import Body
from ..gateway.caller import Allowed, Caller
from ..gateway.routes import ROUTES
from ..protocol.events import TicketOffer
from ..protocol.frames import Frame, objects_at
from ..protocol.history import calls_of
from ..protocol.ticket_form import TicketForm, Values, ticket_form_in, ticket_ids
from ..state.once import Key
from ..upstream.client import JsonReply
from .encoder import present, to_json
from .ticket_schema import checked_values
from .words import language_for

_STANDARD_FIELDS = ("subject", "body", "typology", "priority")


class Tickets:
    """One visitor's tickets. Each call to AGO passes `authorize`, as it would from the widget."""

    def __init__(self, caller: Caller) -> None:
        # The `id` and `url` of the tickets that this request asked for, as far as they are known.
        self.created: list[Frame] = []
        self._caller = caller

    async def form_for(self, offer: TicketOffer) -> TicketForm:
        allowed = await self._allow("config", {})
        query = f"ticket_form_i18n=1&language={language_for(self._caller.request)}"
        reply = await self._caller.call(allowed._replace(request=replace(allowed.request, query=query)))
        # An older tenant has no such route, and takes the standard fields.
        if not reply.ok and reply.status != 404:
            raise Failure("upstream_error", cause=f"AGO would not give the ticket form (status {reply.status}).")
        return ticket_form_in(reply.data, offer.prefill, needs_email=not self._caller.visitor.identity.email)

    async def create(self, conversation_id: str, call_id: str, given: dict[str, Any]) -> JsonReply | None:
        """Create the ticket of one offer, unless it exists. Returns AGO's refusal, if there is one."""
        history = await self._caller.call(await self._allow("read_conversation", {"conversation_id": conversation_id}))
        if not history.ok:
            return history
        offer = _offer_in(history, call_id)
        record = await self._caller.once.get(Key("ticket", self._caller.visitor.viewer, call_id))
        if record and record.state == "done":
            self.created.append(_ticket(record.ids))
            return None
        # The history also knows of a ticket that was made before a restart.
        if offer.created_ticket:
            self.created.append(offer.created_ticket)
            return None
        form = await self.form_for(offer)
        values = checked_values(form, given)
        fields = _ticket_fields(form, values)
        upload = {
            **fields,
            **present(conversation_id=conversation_id, ticket_form_id=form.id, email=values.get("email")),
        }
        if len(to_json(upload)) > ceiling(self._caller.settings.limits.json_bytes):
            raise too_large("The ticket", ceiling(self._caller.settings.limits.json_bytes))
        request = await self._allow("create_ticket", {}, Body(upload, []))
        reply = await self._caller.call(request._replace(once=call_id))
        if not reply.ok:
            return reply
        ticket = _ticket(ticket_ids(reply.data))
        await self._settle(offer, ticket, fields)
        self.created.append(ticket)
        return None

    async def _settle(self, offer: TicketOffer, ticket: Frame, fields: Frame) -> None:
        """Record the ticket in the conversation. It exists even if this fails."""
        made = present(ticket_id=ticket.get("id"), ticket_url=ticket.get("url"), tag=offer.prefill.get("tag"))
        form_data = {"success": True, **made, **fields, "created_at": datetime.now(UTC).isoformat()}
        try:
            submit = await self._allow("submit", {"tool_call_id": offer.id}, Body({"formData": form_data}))
            is_settled = (await self._caller.call(submit)).ok
        except Failure:
            is_settled = False
        if not is_settled:
            logger.warning("A ticket was created, but AGO's history could not be told. It still shows the form.")

    async def _allow(self, name: str, ids: dict[str, str], body: Body | None = None) -> Allowed:
        return await self._caller.allow(ROUTES[name], ids, body or Body(), with_query=False)


def _ticket(ids: Mapping[str, Any]) -> Frame:
    return present(id=ids.get("ticket_id"), url=ids.get("ticket_url"))


def _offer_in(history: JsonReply, call_id: str) -> TicketOffer:
    for message in objects_at(history.data, "messages"):
        for call in calls_of(message):
            if call.id == call_id and isinstance(call, TicketOffer):
                return call
    # The handle proves that the offer was made, so only the prefill of its hidden fields is lost.
    return TicketOffer({"id": call_id})


def _ticket_fields(form: TicketForm, values: Values) -> Frame:
    standard = {name: values[name] for name in _STANDARD_FIELDS if name in values}
    custom = [
        {"id": each.key, "value": each.for_ago(values[each.name])}
        for each in form.fields
        if each.key and each.name in values
    ]
    return {"subject": "", "body": "", **standard, "custom_fields": custom}
