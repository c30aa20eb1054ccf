import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import workbench as wb
from tests.files.files import CLEAN, tarred
from workbench.errors import DataError
from workbench.samples.catalogue import CATALOGUE
from workbench.samples.downloads import Remote

BODY = tarred(CLEAN)


@pytest.fixture
def serve(monkeypatch):
    """Points the name `cora` at a server on loopback, and returns the list of requests that it gets."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(BODY)))
            self.end_headers()
            self.wfile.write({"/good/c.tgz": BODY, "/wrong/c.tgz": BODY[::-1], "/broken/c.tgz": BODY[:20]}[self.path])

        def log_message(self, *_): ...

    def point(kind):
        remote = Remote(f"http://127.0.0.1:{server.server_port}/{kind}/c.tgz", f"md5:{hashlib.md5(BODY).hexdigest()}")
        monkeypatch.setitem(CATALOGUE, "cora", replace(CATALOGUE["cora"], remotes=(remote,)))
        return requests

    monkeypatch.delenv("WORKBENCH_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield point
        server.shutdown()


def test_a_download_is_credited_and_cached(serve):
    requests = serve("good")
    assert len(wb.load("cora")) == 5 and "McCallum" in wb.load("cora").credit
    assert len(requests) == 1


@pytest.mark.parametrize(("kind", "words"), [("wrong", "wrong checksum"), ("broken", "the download failed")])
def test_a_bad_download_says_what_to_get_and_leaves_nothing(serve, home, kind, words):
    serve(kind)
    with pytest.raises(DataError, match=f"{words}.*Get http.*upload it"):
        wb.load("cora")
    assert not list((home / "downloads").iterdir())


def test_a_local_copy_needs_no_download(serve, tmp_path, monkeypatch):
    requests = serve("good")
    (tmp_path / "linqs").mkdir()
    (tmp_path / "linqs/cora.tgz").write_bytes(BODY)
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path))
    assert len(wb.load("cora")) == 5 and not requests


def test_the_karate_club():
    assert repr(wb.load("karate")) == "<Corpus karate: 34 documents, 2 classes, 78 links>"


def test_the_ten_class_setting_and_the_checksums_match_the_real_files(real_data):
    assert wb.load("cora10").labels.tolist() == wb.load(real_data / "cora10").labels.tolist()
    for name, folder in (("cora", "linqs"), ("cora81", "cora-hierarchy")):
        for remote in CATALOGUE[name].remotes:
            kind, _, digest = remote.checksum.partition(":")
            assert hashlib.new(kind, (real_data / folder / remote.name).read_bytes()).hexdigest() == digest
