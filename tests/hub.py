"""A stand-in for the Hugging Face hub, on loopback, and a copy of the real encoder in a folder."""

import hashlib
import json
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from workbench.corpus.text import DEFAULT_ENCODER
from workbench.features.encoder_files import DEFAULT_MODEL, files_of

OTHER = "someone/encoder"
FILES = {"tokenizer.json": b'{"tokens": 1}' * 50, DEFAULT_MODEL: b"weights" * 500}
OTHER_FILES = {"modules.json": b"[]", "1_Pooling/config.json": b"{}", "model.safetensors": b"weights" * 9}
UNNEEDED = {"pytorch_model.bin": b"old", "openvino/model.bin": b"other", "custom.py": b"code", "README.md": b"words"}


def copy_encoder(encoder, folder):
    files = files_of(encoder)
    folder.mkdir(exist_ok=True)
    shutil.copyfile(files.folder / "tokenizer.json", folder / "tokenizer.json")
    shutil.copyfile(files.onnx, folder / "model.onnx")
    return folder


def hub_hash(file, content):
    """Models are large files, which the hub knows by SHA-256. It knows the others as Git does."""
    if file.endswith((".onnx", ".safetensors")):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()


class Hub(ThreadingHTTPServer):
    """`fault` is how it misbehaves. `revisions` are oldest first, and the last is main."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.revisions = {"a" * 40: FILES}
        self.fault = None
        self.requests = []
        self.closing = threading.Event()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        hub = self.server
        hub.requests.append((self.path, self.headers["User-Agent"]))
        if hub.fault == "silent":
            hub.closing.wait()
            return None
        name, _, rest = self.path.removeprefix("/").partition("/resolve/")
        revision, _, file = rest.partition("/")
        commit = list(hub.revisions)[-1] if revision == "main" else revision
        if hub.fault == "overloaded":
            return self.refuse(503, "")
        if name == f"api/models/{OTHER}":
            return self.send(
                {"id": OTHER, "siblings": [{"rfilename": file} for file in hub.revisions[list(hub.revisions)[-1]]]}
            )
        if name not in (DEFAULT_ENCODER, OTHER):
            return self.refuse(404, "RepoNotFound")
        if file not in hub.revisions[commit]:
            return self.refuse(404, "EntryNotFound")
        content = hub.revisions[commit][file]
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("ETag", f'"{hub_hash(file, content)}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        fault = self.server.fault
        if fault == "stalled":
            self.server.closing.wait()
        elif fault == "cut":
            self.wfile.write(content[: len(content) // 2])
        elif content and fault and fault.removeprefix("corrupt ") in self.path:
            self.wfile.write(content[::-1])
        elif content:
            self.wfile.write(content)

    def send(self, described):
        content = json.dumps(described).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def refuse(self, status, code):
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("Content-Length", "0")
        self.end_headers()


@contextmanager
def running_hub():
    with Hub() as hub:
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield hub
        finally:
            hub.closing.set()
            hub.shutdown()
