"""A small host site: a session, a way to sign in, and `Ago` mounted at /ago."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.responses import PlainTextResponse
from starlette.routing import Mount, Route

from ago_asgi import Ago, from_session

SECRET = "0123456789abcdef"


def mint_token(identity):
    return f"secret-token-of-{identity.id}"


def make_ago(base_url, **options):
    usual = {"base_url": base_url, "secret": SECRET, "identify": from_session(jwt=mint_token)}
    return Ago(**{**usual, **options})


def host_app(ago, *, routes=(), middleware=()):
    """GET /sign-in/alice and GET /sign-out change the session."""

    async def sign_in(request):
        name = request.path_params["name"]
        request.session.update(user_id=name, email=f"{name}@example.com")
        return PlainTextResponse("Signed in")

    async def sign_out(request):
        request.session.clear()
        return PlainTextResponse("Signed out")

    return Starlette(
        routes=[Route("/sign-in/{name}", sign_in), Route("/sign-out", sign_out), Mount("/ago", ago), *routes],
        middleware=[*middleware, Middleware(SessionMiddleware, secret_key="session key of the tests")],
    )
