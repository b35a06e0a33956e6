"""The `ago-asgi` command. It exits with 0 if nothing failed, 1 if something did, and 2 if it could not start."""

import argparse
import asyncio
import json
import logging
import math
import pkgutil
import re
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from ..app import Ago
from ..config.settings import Settings, read_environment
from ..config.tenant import clean_base_url
from ..errors import ConfigurationError, logger, quoted
from ..identity import clean_token
from ..protocol.headers import clean_headers
from ..widget.declarations import write_declarations
from .check.findings import Check
from .check.mount import check_mount
from .check.report import report
from .check.tenant import check_tenant
from .dev.server import serve
from .functions import print_functions

_DESCRIPTION = """\
Without an address, check the tenant that the AGO_* variables name: DNS, TLS, the
agent, its time to first token, pause support, and that visitors are kept apart.
It also lists which features, such as tickets, the tenant has switched on.
With the address of a deployed mount, check its prefix and that nothing buffers
its answers. Either way, a few messages are sent to the agent."""
_DEV_DESCRIPTION = """\
Run your site, unchanged and with no AGO settings, against a stand-in that is not AGO. It restarts when a Python file
changes. In the chat, / lists the functions on offer and /find_order {"number": 7} calls one."""
_EXAMPLES = """\
examples:
  AGO_BASE_URL=https://acme.api.useago.com ago-asgi check
  ago-asgi check --app shop.chat:ago --jwt "$ALICE" --jwt "$BOB"
  ago-asgi check https://shop.example/ago --cookie "session=..."
"""
_HEADER = re.compile(r"\s*([\w-]+)\s*:\s*([ -~]*?)\s*", re.ASCII)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or with the process's own, and return its exit status."""
    options = _parser().parse_args(arguments)
    status: int = options.run(options)
    return status


def _write_types(options: argparse.Namespace) -> int:
    try:
        print(f"Wrote {write_declarations(options.folder, options.prefix)}")
    except ConfigurationError as error:
        print(f"ago-asgi types: {error}", file=sys.stderr)
        return 2
    return 0


def _list_functions(options: argparse.Namespace) -> int:
    try:
        print_functions(options.app, as_json=options.json)
    except ConfigurationError as error:
        print(f"ago-asgi functions: {error}", file=sys.stderr)
        if options.json:
            print(json.dumps({"error": str(error)}, indent=2))
        return 2
    return 0


def _develop(options: argparse.Namespace) -> int:
    try:
        return serve(options.app, options.respond, options.port)
    except ConfigurationError as error:
        print(f"ago-asgi dev: {error}", file=sys.stderr)
        return 2


def _check(options: argparse.Namespace) -> int:
    # The findings say all that the log would.
    logger.addHandler(logging.NullHandler())
    try:
        check = _tenant_check(options) if options.address is None else _mount_check(options)
        return 0 if asyncio.run(report(check, as_json=options.json)) else 1
    except ConfigurationError as error:
        print(f"ago-asgi check: {error}", file=sys.stderr)
        if options.json:
            print(json.dumps({"ok": False, "steps": [], "error": str(error)}, indent=2))
        return 2
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ago-asgi", description="AGO chat on your Python site's own origin.")
    parser.add_argument("--version", action="version", version=version("ago-asgi"))
    commands = parser.add_subparsers(required=True)
    dev = commands.add_parser("dev", help="run your site against a stand-in for AGO", description=_DEV_DESCRIPTION)
    dev.set_defaults(run=_develop)
    dev.add_argument("app", metavar="MODULE:NAME", help="your site's ASGI app, such as shop.app:app")
    dev.add_argument("--port", type=_port, default=8000, help="on 127.0.0.1 (default: 8000)")
    dev.add_argument("--respond", metavar="MODULE:FUNCTION", help="a function that plays the agent, as FakeAgo's does")
    functions = commands.add_parser("functions", help="print your server functions as the model will read them")
    functions.set_defaults(run=_list_functions)
    functions.add_argument("app", metavar="MODULE:NAME", help="your Ago or your app, such as shop.chat:ago")
    functions.add_argument("--json", action="store_true", help="print one JSON object")
    types = commands.add_parser("types", help="write TypeScript declarations for /client.js and /helpers.js")
    types.set_defaults(run=_write_types)
    types.add_argument("folder", type=Path, help="where ago.d.ts goes, such as src")
    types.add_argument("--prefix", default="/ago", help="the path of the mount (default: /ago)")
    check = commands.add_parser(
        "check",
        help="try a tenant or a deployed mount, and say how to fix what fails",
        description=_DESCRIPTION,
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    check.set_defaults(run=_check)
    check.add_argument("address", nargs="?", help="a deployed mount, such as https://shop.example/ago")
    check.add_argument("-H", "--header", action="append", default=[], help="'Name: value', sent with each request")
    check.add_argument("--timeout", type=_seconds, default=60, metavar="SECONDS", help="for each step (default: 60)")
    check.add_argument("--json", action="store_true", help="print one JSON object")
    tenant = check.add_argument_group("for a tenant")
    tenant.add_argument("--app", metavar="MODULE:NAME", help="take the settings from this Ago")
    tenant.add_argument("--base-url", metavar="URL", help="in place of AGO_BASE_URL")
    tenant.add_argument("--agent", help="in place of AGO_AGENT")
    tenant.add_argument("--jwt", action="append", help="a test user's token; give two users' to check isolation")
    mount = check.add_argument_group("for a mount")
    mount.add_argument("--cookie", action="append", help="'name=value', from a signed-in browser")
    mount.add_argument("--page", metavar="PATH", help="a page that has the widget (default: /)")
    return parser


def _port(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) <= 65535):
        raise argparse.ArgumentTypeError("must be a number up to 65535")
    return int(text)


def _seconds(text: str) -> float:
    if not re.fullmatch(r"\d*\.?\d+", text.strip()) or not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("must be a number of seconds above zero")
    return float(text)


def _tenant_check(options: argparse.Namespace) -> Check:
    _refuse(options, ("cookie", "page"), "is for a deployed mount. Give its address too.")
    base_url = (options.base_url or "").strip() or None
    settings = _settings_of(options.app) if options.app else _settings_from_environment(base_url)
    try:
        headers = clean_headers(_headers(options.header))
        tokens = [clean_token("--jwt", token) or "" for token in options.jwt or ()]
    except ValueError as error:
        raise ConfigurationError(str(error)) from None
    if not all(tokens) or len(tokens) > 2 or len(set(tokens)) < len(tokens):
        raise ConfigurationError("--jwt takes one user's token. Give it once, or twice for two different users.")
    settings = replace(
        settings,
        base_url=settings.base_url if base_url is None else clean_base_url(base_url),
        agent=(options.agent or "").strip() or settings.agent,
        headers={**settings.headers, **headers},
    )
    if not settings.base_url:
        raise ConfigurationError(
            "There is nothing to check. Set AGO_BASE_URL to your tenant, such as https://acme.api.useago.com, "
            "or give the address of a deployed mount. See --help."
        )
    return check_tenant(settings, tokens, options.timeout)


def _settings_from_environment(base_url: str | None) -> Settings:
    # Disabled, so that a missing secret is a finding and does not end the check.
    settings = Ago(enabled=False)._settings
    address = read_environment(base_url=base_url).base_url
    return replace(settings, base_url=clean_base_url(address) if address else "")


def _settings_of(name: str) -> Settings:
    # As uvicorn does, since a console script does not look in the working directory.
    sys.path.insert(0, str(Path.cwd()))
    try:
        with redirect_stdout(sys.stderr):
            ago = pkgutil.resolve_name(name.strip())
    except (ImportError, AttributeError, ConfigurationError) as error:
        raise ConfigurationError(f"Could not load --app {quoted(name)}: {error}") from None
    except (Exception, SystemExit) as error:
        # Only the kind of error: one from a site's own settings may quote a password.
        fix = "Give it as in shop.chat:ago, and check that Python can import that module here."
        raise ConfigurationError(f"Could not load --app {quoted(name)} ({type(error).__name__}). {fix}") from None
    if not isinstance(ago, Ago):
        raise ConfigurationError(f"--app must name the Ago, as in shop.chat:ago, not a {type(ago).__name__}.")
    if not ago._settings.base_url:
        raise ConfigurationError("Chat is disabled in that Ago. Check enabled (AGO_ENABLED).")
    return ago._settings


def _mount_check(options: argparse.Namespace) -> Check:
    _refuse(options, ("app", "base_url", "agent", "jwt"), "is for a tenant. Leave the address out, or use --base-url.")
    address = options.address.strip()
    if "://" not in address:
        address = f"{'http' if re.match(r'(localhost|127[.0-9]+)([:/]|$)', address, re.I) else 'https'}://{address}"
    try:
        address = clean_base_url(address)
    except ConfigurationError:
        message = "The address must look like https://shop.example/ago, with no password, query or fragment."
        raise ConfigurationError(message) from None
    if re.match(r"https?://[^/]+\.useago\.com(/|$)", address):
        raise ConfigurationError(
            f"That is a tenant, not a mount on your site. Run: ago-asgi check --base-url {address}"
        )
    cookies = [re.sub(r"(?i)^cookie:", "", cookie.strip()).strip() for cookie in options.cookie or ()]
    if not all("=" in cookie and cookie.isascii() and cookie.isprintable() for cookie in cookies):
        raise ConfigurationError("--cookie must look like 'session=value', with the cookie's name.")
    headers = _headers([*options.header, *([f"Cookie: {'; '.join(cookies)}"] if cookies else [])])
    page = (options.page or "/").strip()
    if not page.isprintable():
        raise ConfigurationError("--page must be a path, such as /help.")
    return check_mount(address, headers, page, options.timeout)


def _headers(lines: Sequence[str]) -> dict[str, str]:
    found = [match for line in lines if (match := _HEADER.fullmatch(line))]
    if len(found) < len(lines):
        raise ConfigurationError("--header must look like 'Name: value', in ASCII.")
    return {match[1].lower(): match[2] for match in found}


def _refuse(options: argparse.Namespace, names: Sequence[str], why: str) -> None:
    for name in names:
        if getattr(options, name) is not None:
            raise ConfigurationError(f"--{name.replace('_', '-')} {why}")
