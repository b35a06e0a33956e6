import pytest

from example_app.app import app
from tests.shop.running import running_shop


@pytest.fixture
def sent():
    """Every header and body byte that the shop sends."""
    return bytearray()


@pytest.fixture
def shop(sent):
    async def recorded(scope, receive, send):
        async def record(message):
            sent.extend(b"".join(value for _, value in message.get("headers", [])) + message.get("body", b""))
            await send(message)

        uncompressed = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        await app({**scope, "headers": uncompressed}, receive, record)

    with running_shop(recorded) as shop:
        yield shop


@pytest.fixture
def page(shop, new_context):
    context, violations = new_context(base_url=shop.address), []
    context.expose_function("reportViolation", lambda directive: violations.append(directive))
    context.add_init_script("addEventListener('securitypolicyviolation', e => reportViolation(e.violatedDirective))")
    page = context.new_page()
    page.goto("/")
    yield page
    assert violations == []
