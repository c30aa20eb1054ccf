"""`revision1/` holds `inverse-functional.ttl` as the first reasoner saved it, with `duckPond` as a Barn. Never regenerate it."""

import shutil
from pathlib import Path

import pytest

from tests.ontology.test_soundness import CASES, answers
from workbench.files.sources import read_paths
from workbench.steps import finish
from workbench.storage.ontologies import open_ontology, saved_ontology

(OLD_BUNDLE,) = Path(__file__).with_name("revision1").glob("*.zip")
BARNS = {"redBarn": 1, "duckPond": 0, "plot1": 0, "plot2": 0}


@pytest.fixture
def folder(tmp_path):
    shutil.copy(OLD_BUNDLE, tmp_path)
    return tmp_path


def test_an_older_reasoners_cache_is_not_reused(folder):
    ontology = finish(open_ontology(folder, read_paths([CASES / "inverse-functional.ttl"]), 60))
    assert answers(ontology.knowledge, "Barn") == BARNS


def test_an_ontology_saved_by_an_older_reasoner_opens_with_the_right_facts(folder):
    assert answers(saved_ontology(folder, OLD_BUNDLE.stem).knowledge, "Barn") == BARNS
