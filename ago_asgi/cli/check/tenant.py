"""Check a tenant, through the same transport and parser as the gateway."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from importlib.util import find_spec

from ...config.settings import QUOTED_SECRET, QUOTED_SECRET_FIX, Settings, is_quoted
from ...config.tenant import MIN_SECRET_LENGTH
from ...errors import ConfigurationError, Failure
from ...identity import Identity
from ...upstream.client import Upstream
from . import network
from .agent import AgentCheck
from .features import read_features
from .findings import Check, Finding

_AGENT_STEPS = ("agent", "first_token", "pause", "isolation")


def check_tenant(settings: Settings, tokens: Sequence[str], timeout: float) -> Check:
    """The steps that check a tenant. `tokens` are the two test visitors' JWTs, if the tenant wants any."""
    notice = (
        f"Checking the tenant at {settings.base_url}. This sends a few messages to its agent, as a test visitor. "
        "They will show in the tenant's conversations, and may count towards its usage."
    )
    steps = ("settings", *(["redis"] if settings.redis_url else []), *network.STEPS, *_AGENT_STEPS)
    features: dict[str, bool] = {}
    return Check(notice, steps, _findings(settings, tokens, timeout, features), features)


async def _findings(
    settings: Settings, tokens: Sequence[str], timeout: float, features: dict[str, bool]
) -> AsyncIterator[Finding]:
    yield _settings(settings)
    if settings.redis_url:
        yield await _redis(settings.redis_url)
    if settings.transport:
        found = network.unchecked("Left to the app's own transport.")
    else:
        found = await network.check_network(settings.base_url, min(timeout, settings.timeouts.connect))
    for finding in found:
        yield finding
    if found[-1].status == "failed":
        return
    # New on each run, and from no real secret, so that they can be none of the site's own visitors.
    visitor = replace(settings, secret=secrets.token_hex()).visitor
    first, second = (visitor(Identity(n, jwt=tokens[n] if n < len(tokens) else None)) for n in range(2))
    async with aclosing(Upstream(settings)) as upstream:
        agent = AgentCheck(upstream, settings, first)
        steps: dict[str, Callable[[], Awaitable[Finding]]]
        steps = {"agent": agent.answers, "pause": agent.pauses, "isolation": lambda: agent.keeps_out(second)}
        for step, try_it in steps.items():
            try:
                async with asyncio.timeout(timeout):
                    finding = await try_it()
            except Failure as failure:
                detail, _, fix = str(failure).partition(". ")
                finding = Finding(step, "failed", f"{detail.rstrip('.')}.", fix or "Check AGO's status.")
            except TimeoutError:
                fix = "Check AGO's status, or raise --timeout if the agent is this slow."
                finding = Finding(step, "failed", f"AGO had not finished after {timeout:g} s.", fix)
            yield finding
            if step == "agent":
                if finding.status == "failed":
                    return
                yield agent.first_token()
        features.update(await read_features(upstream, first, timeout))


def _settings(settings: Settings) -> Finding:
    if len(settings.secret) < MIN_SECRET_LENGTH:
        detail = f"AGO_SECRET is missing, or has under {MIN_SECRET_LENGTH} characters, so the site will not start."
        return Finding("settings", "failed", detail, "Set it to the output of `openssl rand -hex 32`, and keep it.")
    if is_quoted(settings.secret):
        return Finding("settings", "warning", QUOTED_SECRET, QUOTED_SECRET_FIX)
    return Finding("settings", "ok", "The address and the secret are set.")


async def _redis(url: str) -> Finding:
    if not find_spec("redis"):
        return Finding("redis", "failed", "The redis extra is not installed.", 'pip install "ago-asgi[redis]"')
    from ...state.redis.link import FAILURES, RedisLink, check_url, describe, missing_right

    try:
        async with aclosing(RedisLink(check_url(url), "check")) as link:
            await link.probe()
    except ConfigurationError as error:
        return Finding("redis", "failed", "The address cannot be used.", str(error))
    except FAILURES as error:
        fix = (
            "Check the host, port and password in AGO_REDIS_URL. Redis must be one primary, not a cluster, "
            "with room to write, and allow scripts, strings, hashes, streams and pub/sub."
        )
        if missing_right(error):
            fix = "Give that user the rules ~ago:* &ago:* +@all -@dangerous."
        return Finding("redis", "failed", f"Redis cannot be used ({describe(error)}).", fix)
    return Finding("redis", "ok", "Redis takes every kind of command that the workers send.")
