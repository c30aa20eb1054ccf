"""A visitor with no browser, who speaks Streamlit's own protocol to a running server. Twenty of these fit on two cores."""

import json
import time
import urllib.request
from contextlib import contextmanager

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


class Simulated:
    """`elements` are those of the page as it was last drawn. `received` is every byte that the server has sent."""

    def __init__(self, socket, url, cookies):
        self.url = url
        self.cookies = cookies
        self.socket, self.page, self.elements, self.polling, self.received = socket, "", [], None, b""

    def _run(self, **state):
        self.socket.send(BackMsg(rerun_script={"page_script_hash": self.page, **state}).SerializeToString())
        while True:
            data = self.socket.recv(timeout=90)
            message, self.received = ForwardMsg.FromString(data), self.received + data
            match message.WhichOneof("type"):
                case "navigation":  # the whole page is being drawn, rather than a fragment
                    self.page, self.elements, self.polling = message.navigation.page_script_hash, [], None
                case "auto_rerun":
                    self.polling = message.auto_rerun
                case "delta" if message.delta.HasField("new_element"):
                    self.elements.append(message.delta.new_element)
                case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    assert not self.all("exception"), self.all("exception")
                    return self

    def open(self, name):
        return self._run(page_script_hash="", page_name=name)

    def wait_for_jobs(self):
        """Polls as a browser does while a job runs."""
        while self.polling:
            time.sleep(self.polling.interval)
            self._run(fragment_id=self.polling.fragment_id, is_auto_rerun=True)
        return self

    def studio(self, request, **body):
        """What the Studio's script would get for this request, on the page last opened."""
        project = json.loads(self.all("bidi_component")[0].json)["project"]
        content = json.dumps({"project": project, **body}).encode()
        asking = urllib.request.Request(f"{self.url}/workbench/studio/{request}", content, {"Cookie": self.cookies})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asking) as response:
            answer = response.read()
        self.received += answer
        return json.loads(answer)

    def all(self, kind):
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def find(self, kind, label):
        return next(widget for widget in self.all(kind) if widget.label == label)

    def set(self, kind, label, **value):
        return self.send({"id": self.find(kind, label).id, **value})

    def send(self, *widgets):
        return self._run(widget_states={"widgets": widgets})


@contextmanager
def simulating(url, cookies=None):
    """Without another visitor's `cookies`, it gets its own as a browser would, with the first page."""
    if cookies is None:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(url, headers={"Accept": "text/html"})) as page:
            cookies = "; ".join(cookie.partition(";")[0] for cookie in page.headers.get_all("Set-Cookie", ()))
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    with connect(address, additional_headers={"Cookie": cookies}, proxy=None, max_size=None) as socket:
        yield Simulated(socket, url, cookies)
