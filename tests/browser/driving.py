"""Starting the app on loopback, and using it in Chromium as a person would."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager, suppress

import psutil
from playwright.sync_api import expect, sync_playwright

from tests.forking import forked
from workbench.app.server import serve

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
CHROMIUM = os.environ.get("WORKBENCH_CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
WINDOW = {"viewport": {"width": 1366, "height": 768}, "permissions": ["clipboard-read", "clipboard-write"]}
ADDRESSES = {"Runs": "train"}
expect.set_options(timeout=90_000)


class Server:
    def __init__(self, home, *flags, command=(sys.executable, "-m", "workbench"), cwd=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.home = home
        self.url = f"http://127.0.0.1:{self.port}"
        self._cwd = cwd
        self._command = [*command, "--no-browser", "--port", str(self.port), *flags]

    def _start(self):
        environment = {**os.environ, "WORKBENCH_HOME": str(self.home)}
        return subprocess.Popen(self._command, env=environment, cwd=self._cwd, stdout=subprocess.DEVNULL)

    def __enter__(self):
        self.process = self._start()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                with opener.open(f"{self.url}/_stcore/health", timeout=5):
                    return self
            except OSError:
                assert self.process.poll() is None, "the server stopped while starting"
                time.sleep(0.1)
        self.__exit__()
        raise AssertionError("the server did not start")

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class ForkedServer(Server):
    """For one user, and without the command line. It starts in a fraction of the time."""

    def _start(self):
        return forked(serve, "127.0.0.1", self.port, False, False, None, home=self.home)


def _resume(worker):
    with suppress(psutil.NoSuchProcess):  # the server may have ended an idle one meanwhile
        worker.resume()


@contextmanager
def paused_workers(server):
    """Gives the server's workers, which stand still meanwhile."""
    workers = psutil.Process(server.process.pid).children()
    with ExitStack() as paused:
        for worker in workers:
            worker.suspend()
            paused.callback(_resume, worker)
        yield workers


class Visitor:
    """One browser tab. It records every request that leaves for anywhere but the server."""

    def __init__(self, context, url):
        self.page, self.url, self.outside, self.errors = context.new_page(), url, [], []
        self.page.set_default_timeout(90_000)
        self.page.on("request", self._note)
        self.page.on("websocket", lambda socket: setattr(self, "socket", socket))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))

    def _note(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.outside.append(request.url)

    def settle(self):
        """Waits until the script has ended, every figure is drawn, and that has held for a moment."""
        self.page.wait_for_function(
            """() => {
                const app = document.querySelector('[data-testid=stApp]');
                const quiet = app?.dataset.testScriptState === 'notRunning' && document.querySelector('h1, [data-testid=stException]')
                    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')
                    && !document.querySelector('.plot:is(:not([data-drawn]), [aria-busy=true])')
                    && !document.querySelector('.studio:is(:not([data-phase]), [data-phase=waiting], [data-phase=preview])');
                window.quietSince = quiet ? window.quietSince ?? Date.now() : null;
                return quiet && Date.now() - window.quietSince > 250 && !(window.quietSince = null);
            }""",
            polling=40,
        )
        assert not self.page.get_by_test_id("stException").count(), self.page.get_by_test_id(
            "stException"
        ).first.inner_text()
        return self

    def await_jobs(self):
        """Waits until the page shows no job under way."""
        expect(self.settle().page.get_by_role("button", name="Cancel")).to_have_count(0)
        return self.settle()

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        return self.settle()

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        self.page.wait_for_url(
            re.compile(r"/(\?.*)?$" if title == "Start" else f"/{ADDRESSES.get(title, title.lower())}")
        )
        return self.settle()

    def click(self, label, within=None):
        """A button, pill or tab by its words, whatever icon comes before them."""
        scope = within or self.page
        scope.locator("button:visible, [role=tab]:visible").filter(
            has=self.page.get_by_text(label, exact=True)
        ).first.click()
        return self.settle()

    def choose(self, label, option, within=None):
        box = (within or self.page).get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$")).first
        box.click()
        box.fill(option)
        self.page.get_by_role("listbox").get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def type(self, label, text):
        box = self.page.get_by_label(label, exact=True).locator("visible=true").first
        box.fill(text)
        box.press("Control+Enter" if box.evaluate("box => box.tagName") == "TEXTAREA" else "Enter")
        return self.settle()

    def upload(self, *files):
        self.page.locator("input[type=file]").first.set_input_files(files)
        return self.settle()

    def see(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()
        return self

    def metric(self, label):
        box = self.page.get_by_test_id("stMetric").filter(has=self.page.get_by_text(label, exact=True))
        return box.get_by_test_id("stMetricValue").inner_text()

    def train(self):
        """From the Runs page. Returns the micro-F1."""
        self.click("Train").await_jobs()
        return float(self.see("Micro-F1").settle().metric("Micro-F1"))

    def write_rules(self, text):
        """In the Studio, whose table of rules is on show afterwards."""
        return self.click("Text").type("Rules as text", text).click("Rules")

    def rules_text(self):
        text = self.settle().click("Text").page.get_by_label("Rules as text").input_value()
        self.click("Rules")
        return text

    def pick(self, label, option):
        """In one of the Studio's own select boxes."""
        self.page.get_by_label(label, exact=True).select_option(label=option)
        return self.settle()

    def idle(self):
        """Waits until the Studio's worker has nothing left to work out."""
        self.settle().page.wait_for_selector(".studio[data-phase=idle]")
        return self

    def plot(self, name):
        return self.page.locator(f'.plot[data-name="{name}"][data-drawn]')

    def click_point(self, name, trace_name, nth=None):
        """Clicks a point of a trace with the mouse, by default its loneliest, and returns its custom data."""
        self.plot(name).scroll_into_view_if_needed()
        x, y, item = self.plot(name).evaluate(
            """(plot, [name, nth]) => {
                const trace = plot._fullData.find(trace => trace.name.startsWith(name) && trace.customdata);
                const others = plot._fullData.filter(other => other !== trace && other.customdata);
                const room = Array.from(trace.x, (x, at) => Math.min(
                    ...others.flatMap(other => Array.from(other.x, (u, i) => Math.hypot(u - x, other.y[i] - trace.y[at])))
                ));
                nth ??= room.indexOf(Math.max(...room));
                const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
                return [box.x + xaxis._offset + xaxis.l2p(trace.x[nth]), box.y + yaxis._offset + yaxis.l2p(trace.y[nth]), trace.customdata[nth]];
            }""",
            [trace_name, nth],
        )
        self.page.mouse.move(x, y)
        # Plotly clicks what it last found under the pointer, whether or not it shows a label for it.
        self.page.wait_for_function("plot => plot._hoverdata?.length", arg=self.plot(name).element_handle())
        self.page.mouse.click(x, y)
        self.settle()
        return item

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.locator("button:visible").filter(has_text=label).first.click()
        return download.value.path().read_bytes()


def tab_to(page, selector):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    raise AssertionError(f"Tab does not reach {selector}")


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS) as browser,
    ):
        yield browser


@contextmanager
def chromium_with_profile(folder):
    """Gives a context that keeps compiled scripts in the folder, which saves seconds on each visit."""
    with sync_playwright() as playwright:
        launch = playwright.chromium.launch_persistent_context
        with launch(folder, executable_path=CHROMIUM, args=CHROMIUM_FLAGS, **WINDOW) as context:
            yield context


@contextmanager
def visiting(browser, url, scheme="light"):
    with browser.new_context(color_scheme=scheme, **WINDOW) as context:
        yield Visitor(context, url)


@contextmanager
def visiting_again(context, url):
    """In a used context, which the server takes for a new browser: only its cache is left."""
    open_before = context.pages
    visitor = Visitor(context, url)
    forget = {"origin": url, "storageTypes": "cookies,local_storage"}
    context.new_cdp_session(visitor.page).send("Storage.clearDataForOrigin", forget)
    try:
        yield visitor
    finally:
        for page in set(context.pages) - set(open_before):
            page.close()
