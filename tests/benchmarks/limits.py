"""Each stated limit from just below and just above, under 8 GB: python -m tests.benchmarks.limits [LIMIT ...]

Below, the command must finish. Above, it must be refused in words. The inputs are synthetic. It needs Linux.
"""

import io
import os
import resource
import subprocess
import sys
import time
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

CAP = 8 << 30
TRAIN = ("train", "corpus", "--no-tune", "--labelled", "0.1", "--out", "run")
WITH_RULES = (*TRAIN, "--rules", "my.rules")
MEMBERSHIP = ("membership", "corpus/o.owl", "--concept", "C0", "--out", "members.csv")


@dataclass
class Input:
    """The files of the folder `corpus`, the text of `my.rules`, and the command to run beside them."""

    files: dict = field(default_factory=dict)
    rules: str = ""
    command: tuple = ("inspect", "corpus")


def table(documents, classes=2, label=lambda own: f"c{own}"):
    rows = (f"d{row},w{row % classes} w{row % 977},{label(row % classes)}\n" for row in range(documents))
    return {"documents.csv": "id,title,labels\n" + "".join(rows)}


def linked(documents, classes=2):
    links = "".join(f"d{row},d{(row + classes) % documents}\n" for row in range(documents))
    return table(documents, classes) | {"citations.csv": "source,target\n" + links}


def megabytes(size):
    text = "words that fill a long document " * 30_000
    rows = (f"d{row},{text},c{row % 2}\n" for row in range(int(size * 2**20 / len(text))))
    return Input({"documents.csv": "id,text,labels\n" + "".join(rows)})


def nested(depth):
    name, data = "documents.csv", table(10)["documents.csv"]
    for level in range(depth):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr(name, data)
        name, data = f"level{level}.zip", buffer.getvalue()
    return Input({name: data})


def with_rules(text, documents=100, classes=2):
    return Input(table(documents, classes), text, WITH_RULES)


def crossed(pairs):
    """A formula whose decision diagram doubles with each pair, as its atoms come in the worst order."""
    first = " or ".join(f"c{own}(x)" for own in range(pairs))
    both = " or ".join(f"c{own}(x) and c{own + pairs}(x)" for own in range(pairs))
    return with_rules(f"forall x: ({first}) and ({both}) with hard, weight=0", 200, 2 * pairs)


def ontology(individuals, classes, entity=1):
    head = f'<!DOCTYPE rdf:RDF [<!ENTITY e "{"e" * entity}">]><rdf:RDF xmlns:owl="http://www.w3.org/2002/07/owl#" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xml:base="http://example.org/o">'
    declared = "".join(f'<owl:Class rdf:about="#C{own}"/>' for own in range(1, classes))
    first = '<owl:Class rdf:about="#C0"><owl:disjointWith rdf:resource="#C1"/></owl:Class>'
    members = "".join(
        f'<owl:NamedIndividual rdf:about="#i{own}"><rdf:type rdf:resource="#C{own % classes}"/></owl:NamedIndividual>'
        for own in range(individuals)
    )
    return Input({"o.owl": f"{head}{first}{declared}{members}</rdf:RDF>"}, command=MEMBERSHIP)


def facts(count, arity=2):
    rest = ", z" * (arity - 2)
    return Input({"facts.db": "".join(f"r(a{own % 3000}, b{own // 3000}{rest})\n" for own in range(count))})


def candidates(things, options=""):
    known = "".join(f"thing(t{own})\nlikes(t{own}, t{own // 2})\n" for own in range(things))
    return Input({"facts.db": known}, f"learn likes(a, b) where thing(a) and thing(b){options}", WITH_RULES)


PAIRS = "for C in classes: forall x, y: C(x) <-> C(y) with forall=mean-square"
LIMITS = {  # how to make an input of some size, and the sizes below and above
    "megabytes": (megabytes, 999, 1_001),
    "files": (lambda count: Input(table(10) | {f"README{own}.md": "a" for own in range(count - 1)}), 10_000, 10_001),
    "archives": (nested, 4, 5),
    "documents": (lambda count: Input(linked(count), command=TRAIN), 2_000_000, 2_000_001),
    "classes": (lambda count: Input(table(4_000, count), command=TRAIN), 2_000, 2_001),
    "levels": (lambda depth: Input(table(100, 2, lambda own: "a/" * (depth - 1) + f"c{own}"), command=TRAIN), 50, 51),
    "labels": (lambda count: Input(table(count, 2_000)), 100_000, 100_001),
    "memory": (lambda count: Input(linked(count, 500), command=TRAIN), 141_000, 145_000),
    "rules": (
        lambda count: with_rules("".join(f'forall x: HasWord(x, "w{own}") -> c{own % 2}(x)\n' for own in range(count))),
        5_000,
        5_001,
    ),
    "characters": (lambda count: with_rules(f'forall x: HasWord(x, "{"w" * (count - 33)}") -> c0(x)'), 50_000, 50_001),
    "nesting": (lambda depth: with_rules("forall x: " + "not " * depth + "c0(x)"), 58, 59),
    "tuples": (lambda documents: with_rules(PAIRS, documents), 4_472, 4_473),
    "cells": (lambda documents: with_rules(PAIRS, documents, 500), 1_000, 1_001),
    "diagram": (crossed, 15, 16),
    "individuals": (lambda count: ontology(count, 2_000), 10_000, 10_001),
    "concepts": (lambda count: ontology(100, count), 2_000, 2_001),
    "entity": (lambda length: ontology(100, 5, length), 2_000, 2_001),
    "facts": (facts, 5_000_000, 5_000_001),
    "arity": (lambda arity: facts(10, arity), 8, 9),
    "candidates": (candidates, 1_414, 1_415),
    "rbf": (lambda things: candidates(things, " with kernel=rbf"), 223, 224),
}


def attempt(given):
    """The exit status, seconds, peak gigabytes and standard error of the command."""
    with TemporaryDirectory() as folder:
        Path(folder, "corpus").mkdir()
        Path(folder, "my.rules").write_text(given.rules)
        for name, content in given.files.items():
            Path(folder, "corpus", name).write_bytes(content if isinstance(content, bytes) else content.encode())
        given.files.clear()
        started = time.perf_counter()
        with Path(folder, "errors").open("w+") as errors:
            child = subprocess.Popen(
                [sys.executable, "-m", "workbench", *given.command],
                cwd=folder,
                env=os.environ | {"WORKBENCH_HOME": f"{folder}/home"},
                stdout=subprocess.DEVNULL,
                stderr=errors,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
            )
            _, status, usage = os.wait4(child.pid, 0)
            errors.seek(0)
            return (
                os.waitstatus_to_exitcode(status),
                time.perf_counter() - started,
                usage.ru_maxrss / 2**20,
                errors.read(),
            )


def upload():
    """In Chromium, to a server each of whose processes has the cap. A megabyte is 1,000,000 bytes there."""
    from tests.browser.driving import Server, chromium, visiting

    capped = ("prlimit", f"--as={CAP}", sys.executable, "-m", "workbench")
    with TemporaryDirectory() as home, Server(home, command=capped) as server, chromium() as browser:
        for size, wanted in ((499, "Use this corpus"), (501, "must be 500")):
            file = Path(home, "documents.csv")
            file.write_text(megabytes(size * 10**6 / 2**20).files["documents.csv"])
            with visiting(browser, server.url) as visitor:
                page = visitor.open("data").page
                started = time.perf_counter()
                page.locator("input[type=file]").set_input_files(file)
                page.get_by_text(wanted).first.wait_for(state="attached", timeout=600_000)
                if size < 500:
                    visitor.click(wanted).see("Subset and export")
                print(f"upload {file.stat().st_size:,}: ok, {time.perf_counter() - started:.0f} s", flush=True)


def main(names):
    for name in names or [*LIMITS, "upload"]:
        if name == "upload":
            upload()
            continue
        make, below, above = LIMITS[name]
        for size, wanted in ((below, 0), (above, 2)):
            status, seconds, gigabytes, errors = attempt(make(size))
            is_right = status == wanted and "Traceback" not in errors and "ran out of memory" not in errors
            said = errors[errors.rfind("error: ") :].splitlines()[0][:200] if status == 2 else ""
            print(
                f"{name} {size:,}: {'ok' if is_right else 'WRONG'}, {seconds:.0f} s, {gigabytes:.1f} GB {said}",
                flush=True,
            )
            if not is_right:
                print(errors[-600:])


if __name__ == "__main__":
    main(sys.argv[1:])
