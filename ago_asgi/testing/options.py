"""Where one tenant differs from another: what its dashboard has switched on, and how it behaves."""

from collections.abc import Mapping
from typing import Any, Self

_PERMISSION = {"id": "stand-in", "name": "default", "display_name": "Default", "agents": []}
_TICKET_FORM = {"id": "stand-in-form", "name": "Support", "mode": "form", "fields": []}


class TenantOptions:
    """The settings of a `FakeAgo`. A test may change them at any time."""

    def __init__(self, strict: bool, forms: Mapping[str, dict[str, Any]] | None) -> None:
        self.base_url: str | None = None
        self.strict = strict
        self.forms = dict(forms or {})
        self.transcription = "The stand-in cannot hear."
        self.checks_ownership = True
        self.checks_functions = True
        self.supports_pause = True
        self.omits_resume = False
        self.lists_ratings = False
        self.early_continues = 0
        self._proactive = True
        self._live_handoff: bool | None = None
        self._permission: dict[str, Any] = {}

    def configure(
        self,
        *,
        ticket_form: Mapping[str, Any] | None = None,
        live_handoff: bool | None = None,
        proactive: bool | None = None,
        **permission: Any,
    ) -> Self:
        """Set what `GET /config` says that the tenant has switched on. What you leave out stays as it was.

        Args:
            ticket_form: The ticket form's definition. `{}` is a form with the standard fields only.
            live_handoff: Whether staff can take a conversation over.
            proactive: Whether nudges are allowed. They are at first.
            **permission: Further keys of the visitor's permission, such as `home_page`,
                `speech_to_text_enabled` and `file_attachments_enabled`.
        """
        if ticket_form is not None:
            self._permission["ticket_form"] = {**_TICKET_FORM, **ticket_form}
        if live_handoff is not None:
            self._live_handoff = live_handoff
        if proactive is not None:
            self._proactive = proactive
        self._permission.update(permission)
        return self

    def _config(self) -> dict[str, Any]:
        config: dict[str, Any] = {"proactive": {"enabled": self._proactive}, "permissions": []}
        if self._permission:
            config["permissions"] = [{**_PERMISSION, **self._permission}]
        if self._live_handoff is not None:
            config["live_handoff"] = {"enabled": self._live_handoff}
        return config
