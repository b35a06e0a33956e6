"""Check a deployed mount from outside, through whatever stands in front of it. No request leaves its origin."""

import asyncio
import html
import re
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from urllib.parse import urljoin

import httpx

from ...errors import quoted
from ...upstream.pools import proxy_for
from . import network
from .buffering import BufferingCheck, error_code, json_in
from .findings import Check, Finding

_STEPS = ("prefix", "widget", "page", "sign_in", "origin", "agent", "streaming")
_SCRIPT = re.compile(r"""<script\b[^>]*\bsrc=["']?([^"'\s>]*/widget\.js)""", re.IGNORECASE)
_MODULE = re.compile(r'export \* from "\.(/static/\w+/client\.js)"')
_SIGN_IN = "Copy the cookie of a signed-in browser, and pass --cookie 'session=...' or --header 'Authorization: ...'."


def check_mount(address: str, headers: Mapping[str, str], page: str, timeout: float) -> Check:
    address = re.sub(r"/(widget\.js|client\.js|session)$", "", address)
    notice = (
        f"Checking the mount at {address}. This sends a message to its agent, "
        "which will show in the tenant's conversations, and may count towards its usage."
    )
    return Check(notice, (*network.STEPS, *_STEPS), _findings(address, headers, page, timeout))


async def _findings(address: str, headers: Mapping[str, str], page: str, timeout: float) -> AsyncIterator[Finding]:
    found = await network.check_network(address, timeout)
    for finding in found:
        yield finding
    if found[-1].status == "failed":
        return
    own = {"user-agent": "ago-asgi check", "x-user-anon-id": f"ago-asgi-check-{secrets.token_hex()}"}
    transport = httpx.AsyncHTTPTransport(proxy=proxy_for(address))
    async with httpx.AsyncClient(transport=transport, headers={**own, **headers}, timeout=None) as client:
        mount = _Mount(client, address, has_credentials=bool(headers))
        answer = BufferingCheck(client, address)
        steps = (mount.prefix, mount.widget, lambda: mount.page(page), mount.sign_in, mount.origin, answer.arrives)
        for step, try_it in zip(_STEPS, steps, strict=False):
            finding = await _attempt(step, try_it, timeout)
            yield finding
            if mount.blocked or (finding.status == "failed" and step in ("prefix", "agent")):
                return
        yield answer.streaming()


async def _attempt(step: str, try_it: Callable[[], Awaitable[Finding]], timeout: float) -> Finding:
    try:
        async with asyncio.timeout(timeout):
            return await try_it()
    except TimeoutError:
        fix = "Check the site's log, and that its proxy does not buffer. If the agent is this slow, raise --timeout."
        return Finding(step, "failed", f"The site had not finished answering after {timeout:g} s.", fix)
    except httpx.HTTPError as error:
        fix = "Check the site's log, and the timeouts of its proxy."
        return Finding(step, "failed", f"The connection broke ({type(error).__name__}).", fix)


class _Mount:
    """The steps that send no message. `blocked` is set when the mount will not let this visitor chat."""

    def __init__(self, client: httpx.AsyncClient, address: str, *, has_credentials: bool) -> None:
        self.blocked = False
        self._client = client
        self._address = address
        url = httpx.URL(address)
        self._origin = f"{url.scheme}://{url.netloc.decode()}"
        self._has_credentials = has_credentials
        self._session: httpx.Response

    async def prefix(self) -> Finding:
        response = self._session = await self._client.get(f"{self._address}/session")
        if _is_ours(response):
            return Finding("prefix", "ok", f"ago-asgi answers at {self._address.removeprefix(self._origin) or '/'}.")
        detail = f"{self._address}/session gave {_described(response)}, which is not the answer of a working mount."
        if response.is_redirect or response.status_code in (401, 403):
            fix = f"Give the address that the browser ends up at. If that is a sign-in page: {_SIGN_IN}"
        elif response.is_server_error:
            fix = "Check that the site is running, and that the proxy can reach it."
        elif elsewhere := await self._look_elsewhere():
            fix = f"ago-asgi answers at {elsewhere}. Check that address, or make the proxy and the mount agree."
        elif error_code(response) == "not_found":
            fix = "Check that AGO_ENABLED is not false there, and that the proxy neither drops nor repeats the prefix."
        else:
            fix = "Give the path that the site passes to app.mount, and check that the proxy does not strip it."
        return Finding("prefix", "failed", detail, fix)

    async def widget(self) -> Finding:
        paths = ["/widget.js", "/client.js"]
        for path in paths:
            response = await self._client.get(self._address + path)
            if not _is_script(response):
                fix = "Send every path under the mount to the app. A proxy's rule for static files may be taking it."
                return Finding("widget", "failed", f"{path} gave {_described(response)}, not a script.", fix)
            if path == "/client.js":
                paths += _MODULE.findall(response.text)[:1]
        return Finding("widget", "ok", "The widget's scripts are served.")

    async def page(self, path: str) -> Finding:
        """Check that a page loads the widget from this mount. Behind a proxy that strips a prefix, it may not."""
        page = f"{self._origin}/{path.removeprefix(self._origin).lstrip('/')}"
        response = await self._client.get(page)
        sources = self._scripts_in(response, page)
        if not sources:
            detail = f"Found no widget on {page}." if response.is_success else f"{page} gave {_described(response)}."
            return Finding("page", "unchecked", detail, "Name a page that has the widget with --page.")
        if f"{self._address}/widget.js" in sources:
            return Finding("page", "ok", f"{page} loads the widget from this mount.")
        detail = f"{page} loads the widget from {quoted(sources[0].removeprefix(self._origin))}, not from this mount."
        fix = f'Pass public_path="{self._address.removeprefix(self._origin)}" to Ago, or give the server its root path.'
        return Finding("page", "warning" if _is_script(await self._client.get(sources[0])) else "failed", detail, fix)

    async def sign_in(self) -> Finding:
        code = error_code(self._session)
        self.blocked = code is not None
        if code is None and json_in(self._session).get("signed_in"):
            return Finding("sign_in", "ok", "Signed in, with what you passed.")
        if code is None and self._has_credentials:
            return Finding("sign_in", "warning", "Chatting as a guest: what you passed signs nobody in.", _SIGN_IN)
        if code is None:
            return Finding("sign_in", "ok", "Guests may chat.")
        if code != "sign_in_required":
            return Finding("sign_in", "failed", f"The mount answered {quoted(code)}.", "The site's log has the cause.")
        if self._has_credentials:
            return Finding("sign_in", "failed", "What you passed signs nobody in. It may have expired.", _SIGN_IN)
        detail = "Chat needs a signed-in visitor, so no message was sent, and buffering could not be checked."
        return Finding("sign_in", "unchecked", detail, _SIGN_IN)

    async def origin(self) -> Finding:
        # Like a browser that sends no Sec-Fetch-Site, as none does over plain HTTP.
        response = await self._client.get(f"{self._address}/session", headers={"origin": self._origin})
        if error_code(response) != "cross_site":
            return Finding("origin", "ok", "Requests from the site's own pages pass the cross-site check.")
        detail = "The app does not see this host name, so it refuses browsers that send no Sec-Fetch-Site."
        fix = "Have the proxy pass Host on (nginx: proxy_set_header Host $http_host), or set trusted_origins."
        return Finding("origin", "warning", detail, fix)

    def _scripts_in(self, response: httpx.Response, page: str) -> list[str]:
        sources = _SCRIPT.findall(response.text)
        addresses = [urljoin(page, html.unescape(source)) for source in sources if source.isprintable()]
        return [address for address in addresses if address.startswith(f"{self._origin}/")]

    async def _look_elsewhere(self) -> str | None:
        """Look for the mount where the page at this address loads the widget from, and then at the usual paths."""
        sources = self._scripts_in(await self._client.get(self._address), self._address)
        named = [source.removesuffix("/widget.js") for source in sources]
        for address in dict.fromkeys([*named[:1], f"{self._address}/ago", f"{self._origin}/ago"]):
            if _is_ours(await self._client.get(f"{address}/session")):
                return address
        return None


def _is_ours(response: httpx.Response) -> bool:
    if response.is_success:
        return {"viewer", "open_turns"} <= json_in(response).keys()
    return error_code(response) in ("sign_in_required", "forbidden", "identity_error", "rate_limited", "cross_site")


def _is_script(response: httpx.Response) -> bool:
    return response.status_code == 200 and "javascript" in response.headers.get("content-type", "")


def _described(response: httpx.Response) -> str:
    if response.has_redirect_location:
        return f"a redirect to {quoted(response.headers['location'].partition('?')[0])}"
    kind = response.headers.get("content-type", "").partition(";")[0]
    return f"status {response.status_code}{f' with {quoted(kind)}' if response.is_success else ''}"
