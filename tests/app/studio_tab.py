"""The Studio without a browser, and with its worker in this process."""

import json

from workbench.app.studio.actions import ACTIONS
from workbench.app.studio.scene import Scene, Selection
from workbench.app.studio.view import view
from workbench.errors import WorkbenchError
from workbench.jobs.live.worker import respond
from workbench.processes.messages import Cause, Failure, Result, decode, encode


class InProcess:
    """Stands in for the worker's `ChildProcess`. Messages still go through JSON."""

    def __init__(self, module, leads_group):
        self.alive = True

    def ask(self, request):
        try:
            return decode(encode(Result((yield from respond(decode(encode(request)))))))
        except WorkbenchError as error:
            return Failure(Cause.EXPECTED, str(error))

    def kill(self):
        pass

    close = kill


class StudioTab:
    def __init__(self, project):
        self.project = project

    def act(self, action, **arguments):
        return ACTIONS[action](self.project, **arguments)

    def scene(self, until="score"):
        """Once the worker has found that fact."""
        scene = Scene(self.project)
        scene.resident.wait_for(scene.watch, until, 120)
        return Scene(self.project)

    def view(self, until="score", **selection):
        """Once the worker has found that fact, and has answered what the view asks."""
        scene = self.scene(until)
        view(scene, Selection(**selection))
        for question in list(scene.watch.questions):
            scene.resident.answer(scene.watch, question, 120)
        return json.loads(json.dumps(view(Scene(self.project), Selection(**selection)), allow_nan=False))

    def rule_ids(self):
        return list(Scene(self.project).entries)

    def undo(self):
        self.act("undo", edit_id=self.project.read().undo[-1].id)
