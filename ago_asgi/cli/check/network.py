"""DNS, TCP and TLS one at a time, since a failed request does not say which of them was at fault."""

import asyncio
import os
import ssl
import time

import httpx

from ...errors import Failure
from ...upstream.pools import LOOPBACK, proxy_for
from .findings import Finding

STEPS = ("dns", "connection", "tls")
_EXPIRY_WARNING_DAYS = 7
# By OpenSSL's X509_V_ERR codes: not yet valid, expired, and made out to another name or address.
_CERTIFICATE_FIXES = {
    9: "Check this machine's clock.",
    10: "Have the certificate renewed, or correct this machine's clock.",
    **dict.fromkeys((62, 64), "Use the host name that the certificate was made for."),
}
_UNKNOWN_AUTHORITY = "If it comes from an authority of your own, set SSL_CERT_FILE to that authority's certificate."


def unchecked(reason: str) -> list[Finding]:
    return [Finding(step, "unchecked", reason) for step in STEPS]


async def check_network(address: str, timeout: float) -> list[Finding]:
    """Try DNS, the connection and TLS, and stop at the first that fails."""
    url = httpx.URL(address)
    host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
    try:
        if proxy_for(address):
            return unchecked(f"Left to the proxy in {url.scheme.upper()}_PROXY.")
    except Failure as failure:
        return [Finding("dns", "failed", "The proxy setting cannot be used.", str(failure))]
    found = [await _resolve(host, port, timeout)]
    if found[0].status == "failed":
        return found
    started = time.monotonic()
    try:
        async with asyncio.timeout(timeout):
            _, writer = await asyncio.open_connection(host, port)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no answer"
        fix = "Check the port and the firewall. If this machine needs a proxy to get out, set HTTPS_PROXY."
        return [*found, Finding("connection", "failed", f"Could not connect to port {port} ({reason}).", fix)]
    found.append(Finding("connection", "ok", f"Port {port} answered in {(time.monotonic() - started) * 1000:.0f} ms."))
    try:
        return [*found, await _check_tls(writer, host, timeout) if url.scheme == "https" else _plain_http(host)]
    finally:
        writer.transport.abort()


async def _resolve(host: str, port: int, timeout: float) -> Finding:
    try:
        async with asyncio.timeout(timeout):
            found = await asyncio.get_running_loop().getaddrinfo(host, port)
    except (OSError, UnicodeError):
        fix = "Check the spelling of the address, then this machine's DNS."
        return Finding("dns", "failed", f"{host} does not resolve.", fix)
    addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
    detail = f"{host} needs no look-up." if addresses == [host] else f"{host} is {', '.join(addresses[:3])}."
    return Finding("dns", "ok", detail)


def _plain_http(host: str) -> Finding:
    if host in LOOPBACK:
        return Finding("tls", "ok", "None, and none is needed on this machine.")
    return Finding("tls", "warning", "None, so messages and credentials travel unencrypted.", "Use https://.")


async def _check_tls(writer: asyncio.StreamWriter, host: str, timeout: float) -> Finding:
    try:
        context = httpx.create_ssl_context()
    except OSError:
        return Finding("tls", "failed", "The trusted certificates could not be loaded.", "Check SSL_CERT_FILE.")
    try:
        await writer.start_tls(context, server_hostname=host, ssl_handshake_timeout=timeout)
    except ssl.SSLCertVerificationError as error:
        fix = _CERTIFICATE_FIXES.get(error.verify_code, _UNKNOWN_AUTHORITY)
        return Finding("tls", "failed", f"The certificate is not trusted: {error.verify_message.rstrip('.')}.", fix)
    except OSError:
        return Finding("tls", "failed", "The handshake failed.", "Check that this port speaks HTTPS, not plain HTTP.")
    session = writer.get_extra_info("ssl_object")
    days = round((ssl.cert_time_to_seconds(session.getpeercert()["notAfter"]) - time.time()) / 86400)
    detail = f"{session.version()}, with a certificate that is good for {days} more day{'s' * (days != 1)}."
    if days < _EXPIRY_WARNING_DAYS:
        return Finding("tls", "warning", detail, "Make sure that it gets renewed.")
    return Finding("tls", "ok", detail)
