"""Starts the app, and holds what all its visitors share."""

import atexit
import hashlib
import re
import secrets
import socket
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import plotly
import streamlit as st
from joblib import cpu_count
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from workbench.app.text import show_error
from workbench.corpus.sources import MAX_UPLOAD_MB, read_paths
from workbench.errors import WorkbenchError
from workbench.projects.jobs import Pool
from workbench.projects.workspace import Workspace
from workbench.resources import home

COOKIE = "workbench_visitor"
_TOKEN = re.compile(r"[0-9a-f]{32}")
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_CONFIG: dict[str, object] = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": False,
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a full collection after each poll of a job costs five times the poll itself
    "server.fileWatcherType": "none",
    "server.showEmailPrompt": False,
    "server.maxUploadSize": MAX_UPLOAD_MB,
    "logger.hideWelcomeMessage": True,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "0.5rem",
    "theme.headingFontSizes": ["1.8rem", "1.4rem", "1.15rem"],
    "theme.metricValueFontSize": "1.8rem",
    "theme.light.primaryColor": "#0072B2",
    "theme.light.textColor": "#1C2330",
    "theme.light.secondaryBackgroundColor": "#F1F4F8",
    "theme.dark.primaryColor": "#2B87C0",
    "theme.dark.backgroundColor": "#11161D",
    "theme.dark.secondaryBackgroundColor": "#1C242F",
}


@dataclass
class Hosting:
    shared: bool = False
    template: Path | None = None

    def workspace(self, cookies: Mapping[str, str]) -> Workspace:
        """On a shared server, the cookie alone decides whose projects these are. No address ever names one."""
        if not self.shared:
            return Workspace(home() / "projects", template=self.template)
        if not _TOKEN.fullmatch(token := cookies.get(COOKIE, "")):
            raise WorkbenchError(
                "this server keeps each browser's projects apart with a cookie. Allow cookies for it, and reload"
            )
        return Workspace(home() / "visitors" / hashlib.sha256(token.encode()).hexdigest()[:32], True, self.template)


hosting = Hosting()


@cache
def pool() -> Pool:
    jobs = Pool(max(2, cpu_count()) if not hosting.shared else cpu_count())
    atexit.register(jobs.close)
    return jobs


class _Visitors:
    """Gives each new browser a random cookie with its first page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and not _TOKEN.fullmatch(
                HTTPConnection(scope).cookies.get(COOKIE, "")
            ):
                MutableHeaders(scope=message).append(
                    "set-cookie", f"{COOKIE}={secrets.token_hex(16)}; Max-Age=31536000; Path=/; HttpOnly; SameSite=Lax"
                )
            await send(message)

        # A request from another site carries no cookie, and must not be able to replace the visitor's.
        headers = HTTPConnection(scope).headers if scope["type"] == "http" else None
        is_page = headers is not None and scope["method"] == "GET" and "text/html" in headers.get("accept", "")
        await self.app(scope, receive, with_cookie if is_page else send)


def _free_port(host: str, ports: range) -> int:
    for port in ports:
        try:
            socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
        except OSError as error:
            failure = error
        else:
            return port
    raise WorkbenchError(f"cannot listen on {host}, port {ports[0]}: {failure.strerror}")


def _expected(error: Exception) -> bool:
    """Shows our own errors from fragments and callbacks, which do not pass through the page."""
    if isinstance(error, WorkbenchError):
        show_error(error)
    return isinstance(error, WorkbenchError)


def serve(host: str, port: int | None, browser: bool, shared: bool, template: Path | None) -> None:
    hosting.shared, hosting.template = shared or host not in _LOOPBACK, template and template.resolve()
    for source in read_paths([template] if template else []):
        with TemporaryDirectory() as scratch:
            Workspace(Path(scratch)).imported(source.data, source.name)
    port = _free_port(host, range(port, port + 1) if port else range(8501, 8601))
    script = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
    route = Route(
        "/workbench/plotly.js",
        lambda _: FileResponse(script, media_type="text/javascript", headers={"cache-control": "max-age=3600"}),
    )
    # Without cookies, refusing other host names is what keeps a web page from reaching the projects through DNS.
    guard = (
        Middleware(_Visitors)
        if hosting.shared
        else Middleware(TrustedHostMiddleware, allowed_hosts=[*_LOOPBACK, "[::1]"])
    )
    pool()
    threadpool_limits(1)  # pages compute small things side by side, and the cores belong to the workers
    print(f"SBR Workbench is at http://{f'[{host}]' if ':' in host else host}:{port} (Ctrl+C stops it)", flush=True)
    app = st.App(Path(__file__).with_name("main.py"), routes=[route], middleware=[guard], on_script_error=_expected)
    app.run(config={**_CONFIG, "server.address": host, "server.port": port, "server.headless": not browser})
