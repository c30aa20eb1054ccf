"""Every package that the source imports is declared, and those with no wheel on some platform are not needed there."""

import ast
import subprocess
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import workbench as wb

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
BASE = [Requirement(text) for text in PROJECT["dependencies"]]
EXTRAS = [
    Requirement(text)
    for name in ("dask", "encoders", "owl", "pellet")
    for text in PROJECT["optional-dependencies"][name]
]
WITHOUT_WHEELS = {
    ("3.15", "linux", "x86_64"): {"onnxruntime", "pystemmer", "usearch", "sparse-dot-topn"},
    ("3.14", "darwin", "x86_64"): {"onnxruntime"},
    ("3.13", "linux", "aarch64"): {"sparse-dot-topn"},
}
WITHOUT_COMPILED_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["onnxruntime", "Stemmer", "usearch", "sparse_dot_topn"]))
import numpy as np
import workbench as wb
import workbench.app.studio.routes
from workbench.features import space

space.MAX_FOR_EXACT = 10
similar = "for C in classes: forall x, y: Similar(x, y) -> (C(x) <-> C(y))"
wb.train(wb.load("toy"), similar, tune=False)
wb.SBRClassifier(similar, tune=False).fit(np.arange(40.0).reshape(20, 2), [0] * 10 + [1] * 10)
print(wb.train(wb.load("papers").sample(200), labelled=0.1, tune=False).predictions.to_csv())
assert "torch" not in sys.modules
"""


def imported_modules():
    for path in (ROOT / "workbench").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_imported_package_is_declared():
    declared = {canonicalize_name(name) for needed in (*BASE, *EXTRAS) for name in (needed.name, *needed.extras)}
    providers = packages_distributions()
    installed = (set(imported_modules()) & providers.keys()) - {"workbench"}
    assert [name for name in installed if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []


@pytest.mark.parametrize("platform", WITHOUT_WHEELS, ids=" ".join)
def test_nothing_is_required_where_it_has_no_wheel(platform):
    environment = dict(zip(("python_version", "sys_platform", "platform_machine"), platform, strict=True))
    required = {needed.name for needed in BASE if not needed.marker or needed.marker.evaluate(environment)}
    assert required.isdisjoint(WITHOUT_WHEELS[platform])


def test_training_on_words_is_the_same_without_them(papers):
    done = subprocess.run([sys.executable, "-c", WITHOUT_COMPILED_EXTRAS], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == wb.train(papers.sample(200), labelled=0.1, tune=False).predictions.to_csv().strip()


def test_no_class_name_is_used_for_two_things():
    trees = (ast.parse(file.read_text("utf-8")) for file in (ROOT / "workbench").rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
