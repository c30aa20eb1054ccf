"""The requests that the Studio's script makes. They bypass Streamlit's reruns, so typing never waits for a page.

Each is a POST of JSON to `/workbench/studio/<request>`, which names a project of the visitor's own workspace.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from workbench.app.middleware import is_foreign
from workbench.app.server import hosting, pool
from workbench.app.studio import export, maps
from workbench.app.studio.actions import ACTIONS
from workbench.app.studio.scene import Scene, Selection
from workbench.app.studio.view import view
from workbench.errors import WorkbenchError
from workbench.files.export import csv_text, for_excel
from workbench.jobs.live.resident import Watch
from workbench.logic.rulebook import with_version
from workbench.resources import ASSETS
from workbench.storage.project import STATE_FILE, Project, checked_name

_LONGEST_WAIT = 20  # seconds
_LOOK_EVERY = 0.015

Body = dict[str, Any]


def _stamp(watch: Watch) -> str:
    """Changes whenever the view could: with the worker's news, the saved project, and the job that adds meaning."""
    saved = None
    with suppress(OSError):
        saved = (watch.project.folder / STATE_FILE).stat().st_mtime_ns
    job = pool().latest(watch.project, "meaning")
    return f"{watch.version} {saved} {job and (job.status, job.progress.message)}"


def _view(project: Project, body: Body, watch: Watch) -> Response:
    stamp = _stamp(watch)  # taken first, so that nothing which happens from here on is missed
    scene = Scene(project)
    selection = Selection(**body["selection"])
    shown = view(scene, selection)
    if body.get("map"):
        shown["map"] = maps.map_panel(scene, selection, maps.MapOptions(**body["map"]))
    return JSONResponse({**shown, "stamp": stamp})


async def next_view(project: Project, body: Body) -> Response:
    """At once or, if the body has the stamp of the last view, as soon as there is something new."""
    watch = (await run_in_threadpool(Scene, project)).watch
    deadline = time.monotonic() + _LONGEST_WAIT
    while body.get("after") == _stamp(watch):
        if time.monotonic() > deadline:
            return JSONResponse(None)
        await asyncio.sleep(_LOOK_EVERY)
    return await run_in_threadpool(_view, project, body, watch)


def act(project: Project, body: Body) -> Response:
    result = ACTIONS[body["action"]](project, **body["arguments"])
    Scene(project)
    return JSONResponse(result)


def download(project: Project, body: Body) -> Response:
    scene = Scene(project)
    match body["what"]:
        case "rules":
            return Response(with_version(scene.state.rules))
        case "graph":
            graph = maps.graphml(scene, maps.MapOptions(**body["map"]))
            project.note_download(scene.state.corpus)
            return Response(graph)
        case "own labels":
            table = export.export_table(scene, 0)
            table = table[table["id"].isin(scene.state.own_labels.keys())]
        case _:
            table = export.export_table(export.settled(scene), body["threshold"])
            project.note_download(scene.state.corpus)
    return Response(for_excel(csv_text(table)))


def _route(name: str, answer: Callable[[Project, Body], Awaitable[Response]]) -> Route:
    async def endpoint(request: Request) -> Response:
        if is_foreign(request.headers):
            return Response(status_code=403)
        try:
            body = await request.json()
            project = Project(hosting.workspace(request.cookies).folder / checked_name(body["project"]))
            project.keep_caches_inside()
            return await answer(project, body)
        except WorkbenchError as error:
            return JSONResponse({"error": str(error)}, 409)

    return Route(f"/workbench/studio/{name}", endpoint, methods=["POST"])


def routes() -> list[BaseRoute]:
    return [
        _route("view", next_view),
        _route("act", lambda *arguments: run_in_threadpool(act, *arguments)),
        _route("download", lambda *arguments: run_in_threadpool(download, *arguments)),
        Mount("/workbench/assets", StaticFiles(directory=ASSETS)),
    ]
