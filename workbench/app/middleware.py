"""What happens to a request before Streamlit sees it."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from workbench.app.addresses import Proxy

COOKIE = "workbench_visitor"


def visitor_token(cookies: Mapping[str, str]) -> str | None:
    """The browser's token, if it has one of ours."""
    token = cookies.get(COOKIE, "")
    return token if re.fullmatch(r"[0-9a-f]{32}", token) else None


@dataclass
class VisitorCookies:
    """Gives each new browser a random cookie with its first page. One that is given over HTTPS never travels without."""

    app: ASGIApp
    proxy: Proxy | None

    def _is_over_https(self, scope: Scope) -> bool:
        url = HTTPConnection(scope).url
        is_through_tls_proxy = self.proxy is not None and self.proxy.has_tls and url.hostname == self.proxy.host
        return url.scheme == "https" or is_through_tls_proxy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{COOKIE}={secrets.token_hex(16)}; Max-Age=31536000; Path=/; HttpOnly; SameSite=Lax"
                secure = "; Secure" if self._is_over_https(scope) else ""
                MutableHeaders(scope=message).append("set-cookie", cookie + secure)
            await send(message)

        # Only pages: a request from another site carries no cookie, and must not be able to replace the visitor's.
        is_new_visitor = _asks_for_page(scope) and visitor_token(HTTPConnection(scope).cookies) is None
        await self.app(scope, receive, send_with_cookie if is_new_visitor else send)


@dataclass
class SameOriginSockets:
    """Refuses a WebSocket that another site's page opens.

    Streamlit would accept one from any port of this machine. For other sites, it would first ask a service on the
    internet for this machine's outside address.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_refused = scope["type"] == "websocket" and is_foreign(Headers(scope=scope))
        handler = WebSocketClose() if is_refused else self.app
        await handler(scope, receive, send)


def _asks_for_page(scope: Scope) -> bool:
    is_get = scope["type"] == "http" and scope["method"] == "GET"
    return is_get and "text/html" in Headers(scope=scope).get("accept", "")


def is_foreign(headers: Headers) -> bool:
    """Browsers always send an Origin. A client without one is not a page of another site."""
    if "origin" not in headers:
        return False
    host = headers.get("host", "")
    return headers["origin"] not in (f"http://{host}", f"https://{host}")
