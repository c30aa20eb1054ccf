"""The requests that the Studio's script makes. They bypass Streamlit's reruns, so typing never waits for a page.

Each is a POST of JSON to `/workbench/studio/<request>`, which names a project of the visitor's own workspace. One that
is not of its type gets the status 400, and one that cannot be done gets 409. Both come with a `Refusal`.
"""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from functools import reduce
from http import HTTPStatus
from operator import or_
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from workbench.app.hosting import hosting, resident
from workbench.app.middleware import is_foreign
from workbench.app.shutdown import stopping
from workbench.app.studio.actions import ACTION_TYPES, Action
from workbench.app.studio.export import Download
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import MapOptions, Selection
from workbench.app.studio.view import view
from workbench.errors import WorkbenchError
from workbench.files.sources import MAX_UPLOAD_MB
from workbench.resources import ASSETS
from workbench.storage.caches import Cache
from workbench.storage.differences import difference
from workbench.storage.project import Project, checked_name

_LONGEST_WAIT = 20  # seconds
_LONGEST_REQUEST = MAX_UPLOAD_MB * 2**20
_LOOK_EVERY = 0.01
_LOOKS_A_SECOND = 500  # for all projects together. So in a crowd, one view brings several reports
_LONGEST_TURN = 0.1  # seconds, after which a request goes on beside the next
_BEHIND = 0.2  # seconds for which a request has waited for its turn
_WAIT_FOR_A_RESULT = 3
_turns = asyncio.Semaphore(2)
_sent_views: Cache[bytes] = Cache(megabytes=100, size_of=len)

T = TypeVar("T")

if TYPE_CHECKING:
    AnyAction = Action
else:
    AnyAction = reduce(or_, ACTION_TYPES)


class ViewRequest(msgspec.Struct, forbid_unknown_fields=True):
    """With the stamp of the last view as `after`, the answer waits until there is something new, or else is null.

    With that view's tag as `known`, the answer may be a `Difference` from it, which has the status 226.
    """

    project: str
    selection: Selection
    map: MapOptions | None = None
    after: str | None = None
    known: str = ""


class ActionRequest(msgspec.Struct, forbid_unknown_fields=True):
    project: str
    action: AnyAction


class DownloadRequest(msgspec.Struct, forbid_unknown_fields=True):
    project: str
    file: Download


class Refusal(msgspec.Struct):
    error: str


def _json(content: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(content), status, media_type="application/json")


def _view_reply(live: LiveProject, request: ViewRequest) -> Response:
    """Only what differs from the view that the tab has, if that is still known here."""
    content = msgspec.json.encode(view(live, request.selection, request.map))
    headers = {"View-Tag": hashlib.sha256(content).hexdigest()[:16]}
    known = _sent_views.find((live.project, request.known))
    _sent_views.put((live.project, headers["View-Tag"]), content)
    if known is None:
        return Response(content, headers=headers, media_type="application/json")
    changes = difference(msgspec.json.decode(known), msgspec.json.decode(content))
    return Response(msgspec.json.encode(changes), HTTPStatus.IM_USED, headers, "application/json")


async def _in_turn(work: Callable[..., T], *arguments: object) -> T:
    """Runs it on a thread. Dozens of busy threads spend half their time on the GIL, and all end late."""
    async with _turns:
        running = asyncio.ensure_future(run_in_threadpool(work, *arguments))
        await asyncio.wait([running], timeout=_LONGEST_TURN)
    return await running


def _view_if_due(project: Project, request: ViewRequest, asked_at: float, queued_at: float) -> Response | LiveProject:
    """A server that is behind does not draw an edit first without its result, and then again with it."""
    now = time.monotonic()
    is_behind = now - queued_at > _BEHIND and now - asked_at < _WAIT_FOR_A_RESULT
    live = LiveProject(project)
    is_due = live.stamp != request.after and (live.has_a_result() or not is_behind)
    return _view_reply(live, request) if is_due else live


async def _wait_until(has_come: Callable[[], bool], deadline: float) -> bool:
    """False if the deadline came first, or the end of the server."""
    while not has_come():
        if time.monotonic() > deadline or stopping.is_set():
            return False
        await asyncio.sleep(max(_LOOK_EVERY, len(resident().projects) / _LOOKS_A_SECOND))
    return True


async def _next_view(project: Project, request: ViewRequest) -> Response:
    asked_at = time.monotonic()
    while isinstance(found := await _in_turn(_view_if_due, project, request, asked_at, time.monotonic()), LiveProject):
        if found.stamp != request.after and not stopping.is_set():
            await _wait_until(found.has_a_result, asked_at + _WAIT_FOR_A_RESULT)
        elif not await _wait_until(found.is_outdated, asked_at + _LONGEST_WAIT):
            return _json(None)
    return found


def _act(project: Project, request: ActionRequest) -> Response:
    reply = request.action.apply(project)
    LiveProject(project)  # which starts the fit
    return _json(reply)


def _download(project: Project, request: DownloadRequest) -> Response:
    return Response(request.file.content(LiveProject(project)))


def _route(name: str, kind: Any, answer: Callable[[Project, Any], Awaitable[Response]]) -> Route:
    async def endpoint(http: Request) -> Response:
        if is_foreign(http.headers):
            return Response(status_code=403)
        if int(http.headers.get("content-length", _LONGEST_REQUEST + 1)) > _LONGEST_REQUEST:
            return _json(Refusal(f"a request must state its length, which may be {MAX_UPLOAD_MB} MB"), 400)
        try:
            request = msgspec.json.decode(await http.body(), type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            return _json(Refusal(f"the request is malformed: {error}"), 400)
        try:
            project = Project(hosting.workspace(http.cookies).folder / checked_name(request.project))
            project.keep_caches_inside()
            return await answer(project, request)
        except WorkbenchError as error:
            return _json(Refusal(str(error)), 409)

    return Route(f"/workbench/studio/{name}", endpoint, methods=["POST"])


def routes() -> list[BaseRoute]:
    return [
        _route("view", ViewRequest, _next_view),
        _route("act", ActionRequest, lambda *arguments: _in_turn(_act, *arguments)),
        _route("download", DownloadRequest, lambda *arguments: run_in_threadpool(_download, *arguments)),
        Mount("/workbench/assets", StaticFiles(directory=ASSETS)),
    ]
