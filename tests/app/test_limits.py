"""A stated limit holds on every way in: a file, the Studio and Python."""

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from workbench.corpus import limits
from workbench.errors import WorkbenchError


def from_a_table(studio, names):
    wb.load(documents=pd.DataFrame({"text": ["some words"] * len(names), "labels": names}))


def in_the_studio(studio, names):
    before = studio.project.read()
    try:
        studio.act("AddClasses", names=names)
    finally:
        assert studio.project.read() == before


def by_the_classifier(studio, names):
    wb.SBRClassifier().fit(["some words"] * len(names), np.array(names))


@pytest.mark.parametrize("way_in", [from_a_table, in_the_studio, by_the_classifier])
@pytest.mark.parametrize(
    ("names", "refusal"),
    [
        ([f"class {number}" for number in range(2_001)] * 3, "may have 2,000 classes"),
        (["short", "n" * 301] * 3, "may have 300 characters"),
    ],
    ids=["classes", "name"],
)
def test_too_many_classes_and_too_long_a_name_are_refused(studio, way_in, names, refusal):
    with pytest.raises(WorkbenchError, match=refusal):
        way_in(studio, names)


def test_the_studio_keeps_to_the_limits_on_levels_and_on_the_table_of_labels(studio, project, papers, monkeypatch):
    project.set_corpus(papers, "")
    monkeypatch.setattr(limits, "MAX_LEVELS", 2)
    with pytest.raises(WorkbenchError, match="may be 2 levels deep"):
        studio.act("NestClass", path="AI/Vision", parent="AI/Learning")
    monkeypatch.setattr(limits, "MAX_LABELS", papers.labels.size)
    with pytest.raises(WorkbenchError, match="past the limit"):
        studio.act("AddClasses", names=["One more"])


def test_a_project_that_was_stored_past_a_limit_can_be_brought_under_it(studio, project, papers, monkeypatch):
    project.set_corpus(papers, "")
    monkeypatch.setattr(limits, "MAX_CLASSES", 3)
    studio.act("DeleteClass", path="AI/Vision")
    assert len(project.corpus(project.read().corpus).taxonomy) == len(papers.taxonomy) - 1


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        (["w" * 1_000_000], "may have 50,000 characters"),
        (["w" * 49_990], "may have 50,000 characters"),
        ([f"w{number}" for number in range(5_001)], "may hold 5,000 rules"),
    ],
    ids=["keyword", "its rule", "keywords"],
)
def test_keywords_past_a_limit_are_refused_and_change_nothing(studio, project, papers, words, refusal):
    before = project.set_corpus(papers, "")
    with pytest.raises(WorkbenchError, match=refusal):
        studio.act("AddKeywords", path="AI/Vision", words=words)
    assert project.read() == before


def test_a_paste_keeps_its_order_skips_repeats_and_gives_each_rule_a_name(studio, project, papers):
    project.set_corpus(papers, "")
    first = studio.act("AddKeywords", path="AI/Vision", words=["c"]).rule_id
    last = studio.act("AddKeywords", path="AI/Vision", words=["c++", "b", "c#", "b", "c"]).rule_id
    assert [rule["written"]["name"] for rule in studio.view()["rules"]] == ["c", "c_2", "b", "c_3"]
    assert last == first
