"""TLS to the tenant, directly and through HTTPS_PROXY. Both are servers of the test's own, on loopback."""

import asyncio
import base64
import os
import ssl
import subprocess
from contextlib import closing, suppress
from types import SimpleNamespace

import httpx
import pytest
from anyio.from_thread import start_blocking_portal

from tests.gateway.support import our_log
from tests.support.site import make_ago
from tests.support.visitor import API, error_of, text_of

# 127.0.0.1 never goes through a proxy, so that the stand-in works on a machine that has one.
TENANT_HOST = "127.0.0.2"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    pem = tmp_path_factory.mktemp("tls") / "tenant.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tenant -keyout - -addext"
    pem.write_bytes(subprocess.check_output([*command.split(), f"subjectAltName=IP:{TENANT_HOST}"]))
    return pem


async def pipe(reader, writer):
    try:
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)
    finally:
        # Closing TLS politely waits for the other side, and the loop may end first and leave the socket open.
        writer.transport.abort()


async def join(reader, writer, host, port):
    far_reader, far_writer = await asyncio.open_connection(host, port)
    await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))


@pytest.fixture
def network(fake, certificate, monkeypatch):
    """The stand-in behind TLS, and a proxy that tunnels to it unless told to refuse."""
    network = SimpleNamespace(seen_by_proxy=[], refuse=False)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate)

    async def tenant(reader, writer):
        await join(reader, writer, "127.0.0.1", httpx.URL(fake.base_url).port)

    async def proxy(reader, writer):
        network.seen_by_proxy.append((await reader.readuntil(b"\r\n\r\n")).decode())
        with closing(writer):
            writer.write(b"HTTP/1.1 407 No\r\n\r\n" if network.refuse else b"HTTP/1.1 200 OK\r\n\r\n")
            if not network.refuse:
                await join(reader, writer, TENANT_HOST, tenant_port)

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with start_blocking_portal() as portal:
        servers = [
            portal.call(lambda: asyncio.start_server(tenant, TENANT_HOST, 0, ssl=tls)),
            portal.call(asyncio.start_server, proxy, "127.0.0.1", 0),
        ]
        tenant_port, proxy_port = (server.sockets[0].getsockname()[1] for server in servers)
        network.tenant, network.proxy = f"{TENANT_HOST}:{tenant_port}", f"127.0.0.1:{proxy_port}"
        yield network
        for server in servers:
            portal.call(server.close)


@pytest.fixture
def alice(start_site, visit, network):
    return visit(start_site(make_ago(f"https://{network.tenant}")), "alice")


@pytest.mark.parametrize(("variable", "scheme"), [("HTTPS_PROXY", "http://"), ("https_proxy", "")])
def test_https_proxy_carries_the_chat_and_sees_no_token(network, alice, fake, monkeypatch, variable, scheme):
    monkeypatch.setenv(variable, f"{scheme}ann:hush@{network.proxy}")

    assert text_of(alice.ask("Through?")).endswith("Through?")

    (connect,) = network.seen_by_proxy
    assert connect.startswith(f"CONNECT {network.tenant} ")
    assert base64.b64encode(b"ann:hush").decode() in connect
    assert "secret-token" not in connect
    assert fake.last_request.headers["host"] == network.tenant
    assert "proxy-authorization" not in fake.last_request.headers


def test_no_proxy_is_honoured(network, alice, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", f"http://{network.proxy}")
    monkeypatch.setenv("NO_PROXY", f"localhost, {TENANT_HOST}")

    assert text_of(alice.ask("Direct?")).endswith("Direct?")
    assert network.seen_by_proxy == []


def test_the_stand_in_is_reached_directly_on_a_machine_with_a_proxy(network, start_site, visit, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://{network.proxy}")

    assert text_of(visit(start_site(), "alice").ask("Direct?")).endswith("Direct?")
    assert network.seen_by_proxy == []


def test_a_proxy_that_refuses_is_reported_without_its_password(network, alice, monkeypatch, caplog):
    monkeypatch.setenv("HTTPS_PROXY", f"http://ann:hush@{network.proxy}")
    network.refuse = True

    assert error_of(alice.get(f"{API}/config")) == (502, "upstream_unreachable")
    assert "HTTPS_PROXY" in our_log(caplog)
    assert "hush" not in caplog.text


@pytest.mark.parametrize("address", ["socks5://ann:hush@{}", "http://ann:hush@{}:port", "ftp://ann:hush@{}"])
def test_an_unusable_proxy_address_is_reported_without_its_password(network, alice, monkeypatch, caplog, address):
    monkeypatch.setenv("HTTPS_PROXY", address.format(network.proxy))

    assert error_of(alice.get(f"{API}/config")) == (502, "upstream_unreachable")
    assert "HTTPS_PROXY must look like" in our_log(caplog)
    assert "hush" not in caplog.text


def test_a_certificate_that_nobody_vouches_for_is_refused(alice, fake, monkeypatch, caplog):
    monkeypatch.delenv("SSL_CERT_FILE")

    assert error_of(alice.get(f"{API}/config")) == (502, "upstream_unreachable")
    assert "Certificate" in our_log(caplog)
    assert fake.requests == []


def test_a_missing_certificate_file_is_reported(alice, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))

    assert error_of(alice.get(f"{API}/config")) == (502, "upstream_unreachable")
    assert "Check SSL_CERT_FILE" in our_log(caplog)
