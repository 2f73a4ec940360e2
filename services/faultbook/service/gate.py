"""What every request passes before its route, and what every response carries."""

import logging
import re
from ipaddress import ip_address

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from faultbook.service.access import sign_ins
from faultbook.service.problems import Denied, answer
from faultbook_schemas.refusal import Refusal

MEBIBYTE = 2**20
MAX_BODY = MEBIBYTE
MAX_UPLOAD = 32 * MEBIBYTE

CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "manifest-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    b"content-security-policy": CONTENT_SECURITY_POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}
"""The headers that every response gets, unless it has its own."""


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, started = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, own = True, dict(message["headers"])
                added = [header for header in HEADERS.items() if header[0] not in own]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            await _admit(request)
            await self._app(scope, _limited(request, receive), send_with_headers)
        except Exception as error:
            if started:
                raise
            if not isinstance(error, Refusal):
                logging.getLogger("faultbook").exception("failed")
            response = await answer(request, error)
            await response(scope, receive, send_with_headers)


async def upload(request: Request) -> bytes:
    """The body of a route that takes more than others, once the sender's role has been checked."""
    request.state.max_body = MAX_UPLOAD
    return await request.body()


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


async def _admit(request: Request) -> None:
    who = await sign_ins(request).identify(request)
    if who.unrestricted:
        _refuse_other_hosts(request)
    request.state.visitor = who
    if request.method not in ("GET", "HEAD", "OPTIONS") and _is_cross_site(request):
        raise Denied(403, "Another site sent this request; use Faultbook's own pages.")


def _refuse_other_hosts(request: Request) -> None:
    """Refuse all but localhost: a web page can point its own name here, and a proxy can relay."""
    host = re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")
    relayed = "forwarded" in request.headers or "x-forwarded-for" in request.headers
    if relayed or not is_loopback(host):
        raise Denied(
            421,
            "Without accounts Faultbook answers only at localhost; "
            "ask whoever runs it to add the first person.",
        )


def _is_cross_site(request: Request) -> bool:
    """Whether a browser says that another site sent this. No page can forge that header."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host", "?")


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuse a body by its declared length before any of it is read, or as it passes the limit."""
    declared, received = int(request.headers.get("content-length", 0)), 0

    def refuse_past_limit(size: int) -> None:
        if size > (limit := getattr(request.state, "max_body", MAX_BODY)):
            raise Denied(413, f"The body is larger than {limit // MEBIBYTE} MiB; send it in parts.")

    async def receive_within_limit() -> Message:
        nonlocal received
        refuse_past_limit(declared)
        message = await receive()
        refuse_past_limit(received := received + len(message.get("body", b"")))
        return message

    return receive_within_limit
