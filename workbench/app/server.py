"""Starts the app."""

import sys
import threading
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from tempfile import TemporaryDirectory

import plotly
import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from threadpoolctl import threadpool_limits

from workbench.app.addresses import LOOPBACK, Proxy, announcement, free_port, open_browser_when_ready, proxy_at
from workbench.app.hosting import IDLE_SECONDS_ALONE, hosting, pool, resident
from workbench.app.housekeeping import housekeeping
from workbench.app.middleware import SameOriginSockets, VisitorCookies
from workbench.app.shutdown import notice_signals
from workbench.app.studio.routes import routes
from workbench.app.text import show_error
from workbench.errors import WorkbenchError
from workbench.files.sources import MAX_UPLOAD_MB, read_paths
from workbench.storage.workspace import Workspace

_CONFIG: dict[str, object] = {
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "client.showErrorLinks": False,
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,  # a full collection after each poll of a job costs five times the poll itself
    "server.disconnectedSessionTTL": 2 * IDLE_SECONDS_ALONE,  # `housekeeping` closes them sooner
    "server.fileWatcherType": "none",
    "server.headless": True,  # otherwise Streamlit starts an updater in the user's home, and still opens no browser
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
_SECONDS_A_THREAD = 0.001  # for which each of a request's reads and writes may wait behind a busy thread


def _expected(error: Exception) -> bool:
    """Shows our own errors from fragments and callbacks, which do not pass through the page."""
    if isinstance(error, WorkbenchError):
        show_error(error)
    return isinstance(error, WorkbenchError)


def _check_template(template: Path) -> None:
    """A template that cannot be imported stops the server now, rather than each visitor later."""
    for source in read_paths([template]):
        with TemporaryDirectory() as scratch:
            Workspace(Path(scratch)).imported(source.data, source.name)


def _plotly_script(request: Request) -> FileResponse:
    script = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
    return FileResponse(script, media_type="text/javascript", headers={"cache-control": "max-age=3600"})


def _middleware(host: str, proxy: Proxy | None) -> list[Middleware]:
    """On loopback, refusing other host names is what keeps a web page from reaching the server through DNS."""
    middleware = [Middleware(SameOriginSockets)]
    if host in LOOPBACK:
        names = [*LOOPBACK, "[::1]", *([proxy.host] if proxy else [])]
        middleware.append(Middleware(TrustedHostMiddleware, allowed_hosts=names))
    if hosting.shared:
        middleware.append(Middleware(VisitorCookies, proxy=proxy))
    return middleware


def _lifespan(app: st.App) -> AbstractAsyncContextManager[None]:
    notice_signals()
    return housekeeping(hosting.idle_seconds)


def serve(
    host: str, port: int | None, browser: bool, shared: bool, template: Path | None, public_url: str | None = None
) -> None:
    """Runs the app until it is stopped. Without a `port`, it takes the first free one from 8501.

    `public_url` is the address of a proxy in front, through which visitors come.
    """
    proxy = proxy_at(public_url) if public_url else None
    hosting.shared = shared or host not in LOOPBACK or proxy is not None
    hosting.template = template.resolve() if template else None
    if template:
        _check_template(template)
    port = free_port(host, range(port, port + 1) if port else range(8501, 8601))
    pool()
    resident()
    sys.setswitchinterval(_SECONDS_A_THREAD)
    threadpool_limits(1)  # pages compute small things side by side, and the cores belong to the workers
    print(announcement(host, port), flush=True)
    if template:
        who = "Each browser gets" if hosting.shared else "Without --shared, all browsers share"
        print(f"{who} a copy of {template.name}", flush=True)
    if browser:
        threading.Thread(target=open_browser_when_ready, args=(host, port), daemon=True).start()
    app = st.App(
        Path(__file__).with_name("main.py"),
        routes=[Route("/workbench/plotly.js", _plotly_script), *routes()],
        middleware=_middleware(host, proxy),
        lifespan=_lifespan,
        on_script_error=_expected,
    )
    app.run(config={**_CONFIG, "server.address": host, "server.port": port})
