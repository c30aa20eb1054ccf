"""The Studio without a browser, and with its worker in this process."""

import msgspec

from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import Selection
from workbench.app.studio.routes import AnyAction
from workbench.app.studio.view import view
from workbench.errors import WorkbenchError
from workbench.jobs.live.worker import MESSAGE, count_matches, respond
from workbench.processes.messages import Cause, Done, Failure, decode, encode


class InProcess:
    """Stands in for the worker's `ChildProcess`. Messages still go through JSON."""

    def __init__(self, module, leads_group, hear):
        self.alive = True
        self._hear = hear

    def ask_aside(self, question):
        self._hear(count_matches(question))

    def ask(self, request, reply_type):
        try:
            return Done(decode(encode((yield from respond(decode(encode(request), MESSAGE)))), reply_type))
        except WorkbenchError as error:
            return Failure(Cause.EXPECTED, str(error))

    def kill(self):
        pass

    close = kill


class StudioTab:
    def __init__(self, project):
        self.project = project

    def act(self, action, **arguments):
        return msgspec.convert({"type": action, **arguments}, AnyAction).apply(self.project)

    def live(self, until="disputes"):
        """Once the worker has reported that part."""
        live = LiveProject(self.project)
        live.resident.wait_for(live.watch, until, 120)
        return LiveProject(self.project)

    def view(self, until="disputes", **selection):
        """As the browser gets it, once the worker has reported that part and has answered what the view asks."""
        live = self.live(until)
        chosen = msgspec.convert(selection, Selection)
        view(LiveProject(self.project), chosen)
        for question in list(live.watch.questions):
            live.resident.answer(live.watch, question, 120)
        return msgspec.json.decode(msgspec.json.encode(view(LiveProject(self.project), chosen)))

    def download(self, file):
        return file.content(LiveProject(self.project))

    def rule_ids(self):
        return list(LiveProject(self.project).entries)

    def undo(self):
        self.act("Undo", edit_id=self.project.read().undo[-1].id)
