"""Defining a class, reading for it and taking the result away, in the Studio."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import rispy

from tests.making import read
from workbench.app.studio.export import Download
from workbench.corpus.model import NO, UNKNOWN, YES
from workbench.errors import WorkbenchError
from workbench.samples.catalogue import sample_rules
from workbench.samples.sleep import sleep_studies
from workbench.storage import data_changes
from workbench.training.stopping import Reading, RecallTarget

SLEEP = sleep_studies(200)
IS_MEMBER = dict(zip(SLEEP.documents.ids, (SLEEP.labels[:, 0] == YES).tolist(), strict=True))


@pytest.fixture
def review(studio):
    studio.project.set_corpus(SLEEP.showing(np.zeros(200, bool)), sample_rules("sleep"))
    return studio


def decide(studio, document, answer, reason=None, is_chosen=False, in_turn=True, path="Include"):
    studio.act(
        "Decide", path=path, document=document, answer=answer, reason=reason or {}, is_chosen=is_chosen, in_turn=in_turn
    )


def labels_of(studio, document):
    corpus, _ = studio.project.data(studio.project.read())
    return dict(zip(corpus.taxonomy.paths, corpus.labels[corpus.documents.index[document]].tolist(), strict=True))


def queue(studio, **selection):
    return [item["id"] for item in studio.view(listing="reading", **selection)["list"]["items"]]


def test_a_definition_is_one_edit_that_the_task_and_the_recommended_rules_make_room_for(studio):
    studio.act("SetTask", task="one")
    before = studio.project.read()
    studio.act("AddClasses", names=["Include"])
    studio.act("AddCriteria", path="Include", demand="all", names=["databases", "Trial"])
    studio.act("AddCriteria", path="Include", demand="none", names=["Rats"])
    studio.act("AddCriteria", path="Include", demand="none", names=["trial"])
    view = studio.view(listing="definition", sought="Include")
    assert view["definition"]["demands"] == {"Databases": "all", "Trial": "none", "Rats": "none"}
    assert view["definition"]["untaught"] == ["Trial", "Rats"]
    assert view["task"]["stated"] == "any"
    (balance,) = [line for line in view["text"].splitlines() if line.startswith("balance")]
    assert "for C in [" in balance and not any(name in balance for name in ("Include", "Trial", "Databases"))
    with pytest.raises(WorkbenchError, match="cannot be defined like that"):
        studio.act("AddCriteria", path="Trial", demand="all", names=["Include"])
    for _ in range(4):
        studio.undo()
    assert (studio.project.read().rules, studio.project.read().corpus) == (before.rules, before.corpus)


def test_the_definition_and_the_decisions_follow_edits_to_classes_and_documents(review):
    decide(review, "s1", "no", {"Trial": False}, is_chosen=True)
    decide(review, "s2", "no", {"Animals": True})
    decided = review.project.read()
    review.act("RenameClass", path="Trial", name="RCT")
    review.act("RenameClass", path="Include", name="Keep")
    review.act("DeleteClass", path="Animals")
    rules = review.project.read().rules
    assert "Keep(x) <-> Drug(x) and Insomnia(x) and RCT(x) with norm=product" in rules and "balance" not in rules
    listed = review.view(listing="decided", standing="excluded")["list"]["items"]
    assert [(own["id"], own["decision"]["reason"]) for own in listed] == [
        ("s2", "another reason"),
        ("s1", "not RCT"),
    ]
    for _ in range(3):
        review.undo()
    assert review.project.read().decisions == decided.decisions

    data_changes.take_subset(review.project, [], 10)
    data_changes.bring_back(review.project, review.project.read().replaced[-1].key)
    assert review.project.read().decisions == decided.decisions


def test_only_a_reason_that_the_user_chose_labels_a_criterion(review):
    decide(review, "s1", "no", {"Trial": False})
    decide(review, "s2", "no", {"Animals": True}, is_chosen=True)
    decide(review, "s3", "skip")
    review.act("SetLabels", labels={"s4": ["Trial"], "s5": ["Include"]})
    nothing = dict.fromkeys(SLEEP.taxonomy.paths, UNKNOWN)
    assert labels_of(review, "s1") == nothing | {"Include": NO}
    assert labels_of(review, "s2") == nothing | {"Include": NO, "Animals": YES}
    assert labels_of(review, "s3") == nothing
    assert labels_of(review, "s4")["Include"] == UNKNOWN
    assert labels_of(review, "s5") == nothing | {"Include": YES, "Animals": NO}


def test_a_criterion_that_is_added_to_a_labelled_review_is_unknown_of_its_records(studio):
    studio.project.set_corpus(read({"documents.csv": "id,text,class:Include\n1,red,1\n2,blue,0\n3,green,\n"}))
    for name in ("Red", "Round"):
        studio.act("AddCriteria", path="Include", demand="all", names=[name])
    assert labels_of(studio, "1") == {"Include": YES, "Red": UNKNOWN, "Round": UNKNOWN}


def test_a_document_shows_its_logic_and_the_weakest_criterion_fails(review):
    name = next(own for own, labels in zip(SLEEP.documents.ids, SLEEP.labels, strict=True) if (labels[1:] == YES).all())
    logic = review.view(listing="reading", document=name)["document"]["logic"]
    truths = [own["truth"] for own in logic["conditions"]]
    assert [own["text"] for own in logic["conditions"]] == ["Drug", "Insomnia", "Trial", "not Animals"]
    assert logic["truth"] == pytest.approx(np.prod(truths))
    assert logic["conditions"][logic["failing"]]["reason"] == {"Animals": True}
    assert review.view(listing="reading", document="s200")["document"]["logic"]["failing"] is None
    assert review.view(listing="audit", document=name)["document"]["logic"] is None


def test_the_documents_rise_and_fall_as_the_other_norm_then_orders_them(review):
    panel = review.view(listing="definition", sought="Include")["definition"]
    assert [own["name"] for own in panel["norms"][:3]] == ["product", "minimum", "lukasiewicz"]
    assert panel["norms"][2]["tied"] > 100 and panel["norms"][0]["tied"] == 1
    before = queue(review, query="s", limit=200)
    review.act("SetOptions", rule_id=panel["rule"], options={"norm": "minimum"})
    after = queue(review, query="s", limit=200)
    movers = panel["norms"][1]["rising"] + panel["norms"][1]["falling"]
    assert len(movers) == 6
    for mover in movers:  # but for the one blank record, which is placed by the average
        assert before.index(mover["id"]) + 1 == pytest.approx(mover["before"], abs=1)
        assert after.index(mover["id"]) + 1 == pytest.approx(mover["after"], abs=1)


def test_reading_may_stop_only_once_the_skipped_and_the_blank_are_decided(review):
    review.act("SetRecallTarget", recall=0.6, confidence=0.8)
    order = [name for name in queue(review, query="s", limit=200) if name != "s200"]
    decide(review, order[0], "skip")
    decide(review, order[-1], "no", in_turn=False)
    for name in order[1:100]:
        decide(review, name, "yes" if IS_MEMBER[name] else "no")
    reading = review.view(listing="reading")["reading"]
    assert not reading["may_stop"] and "1 record that you skipped and 1 record with no text" in reading["advice"]
    assert set(queue(review)[:2]) == {order[0], "s200"}

    decide(review, order[0], "yes")
    decide(review, "s200", "yes")
    live = review.live()
    found_at = tuple(place for place, name in enumerate(order[:100], 1) if IS_MEMBER[name])
    assert live.screening(0).reading == Reading(found_at, 100, 98, found_otherwise=1)
    assert live.screening(0).may_stop and live.state.recall_target == RecallTarget(0.6, 0.8)
    figures = review.view("effects")["figures"]
    assert figures["bad"] == figures["warning"] == []


def test_a_class_with_nothing_to_go_by_is_read_at_random_until_one_is_included(studio):
    lone = replace(SLEEP, taxonomy=SLEEP.taxonomy.keeping([0]), labels=np.zeros((200, 1), np.int8))
    studio.project.set_corpus(lone)
    assert studio.view(listing="reading")["reading"]["is_random"] and len(queue(studio)) == 30
    members = [name for name, is_member in IS_MEMBER.items() if is_member]
    for name in members[:2]:
        decide(studio, name, "yes", in_turn=False)
    assert len(set(queue(studio)) & set(members)) >= (len(members) - 2) / 2


def test_the_exports_hold_each_decision_and_never_exclude_the_unread(studio):
    title = "=Mice & <b>men</b>\nER  - "
    rows = pd.DataFrame({"id": list("abcd"), "title": [title, "A trial", "Größe", ""], "abstract": ["x", "y", "z", ""]})
    studio.project.set_corpus(read({"documents.csv": rows.to_csv(index=False), "taxonomy.csv": "class\nInclude\n"}))
    studio.act("AddCriteria", path="Include", demand="none", names=["<i>Animals"])
    studio.act("AddKeywords", path="<i>Animals", words=["mice"])
    decide(studio, "b", "yes")
    decide(studio, "a", "no", {"<i>Animals": True})
    decide(studio, "c", "skip")

    records = rispy.loads(studio.download(Download("ris")))
    assert [own.get("title") for own in records] == ["=Mice & <b>men</b> ER -", "A trial", "Größe", None]
    assert [own["keywords"] for own in records] == [["excluded"], ["included"], ["skipped"], ["unread"]]
    assert records[0]["notes"] == ["Decision: excluded", "Reason: <i>Animals (suggested)"]
    table = pd.read_csv(io.BytesIO(studio.download(Download("decisions"))))
    assert list(table) == ["id", "decision", "reason", "read", "score", "<i>Animals", "title", "abstract"]
    assert table["read"].fillna(0).tolist() == [2, 1, 3, 0] and table["title"][0].startswith("'=")
    page = studio.download(Download("report")).partition("<body>")[2]
    assert "<i>" not in page and "<td>Excluded: &lt;i&gt;Animals (suggested)</td><td>1</td>" in page
    assert "The reading is unfinished" in page and "exactly when" in page and "&lt;-&gt;" in page


def test_decisions_are_not_counted_among_the_labels_that_check_a_confidence(review):
    first, second, third = SLEEP.documents.ids[:3]
    decide(review, first, "yes")
    decide(review, second, "no")
    review.act("SetLabels", labels={third: ["Drug"]})
    counts = review.view()["counts"]
    assert (counts["labelled"], counts["only_read"]) == (3, 2)


def test_findings_get_intervals_from_an_audit_alone(review):
    assert {own["interval"] for own in review.view(listing="findings")["findings"]["rows"]} == {None}
    paths = np.array(SLEEP.taxonomy.paths)
    audit = {
        name: paths[labels == YES].tolist() or [""]
        for name, labels in zip(SLEEP.documents.ids[:60], SLEEP.labels, strict=False)
    }
    review.act("SetLabels", labels=audit, audit=True)
    rows = review.view(listing="findings")["findings"]["rows"]
    for row, share in zip(rows, (SLEEP.labels == YES).mean(axis=0), strict=True):
        assert row["interval"][0] <= share <= row["interval"][1]
    by_year = review.view(listing="findings", by="year", sought="Drug")["findings"]
    table = pd.read_csv(io.BytesIO(review.download(Download("shares", by="year"))))
    assert [own["share"] for own in by_year["rows"]] == pytest.approx(table[table["class"] == "Drug"]["share"].tolist())


def standings(studio, path="Include"):
    return [own["keywords"][0] for own in rispy.loads(studio.download(Download("ris", sought=path)))]


def test_a_label_that_never_spoke_of_the_class_excludes_nothing(studio):
    rows = "".join(f"d{row},word{row} {kind},{kind}\n" for row, kind in enumerate("AABB"))
    studio.project.set_corpus(read({"documents.csv": f"id,text,labels\n{rows}d4,more,\nd5,less,\n"}))
    studio.act("SetLabels", labels={"d4": ["B"]})
    studio.act("AddClasses", names=["Include"])
    assert standings(studio) == ["unread"] * 6
    studio.act("AddCriteria", path="Include", demand="all", names=["A"])
    assert standings(studio) == ["unread"] * 6 and labels_of(studio, "d0")["Include"] == UNKNOWN
    assert standings(studio, "A") == ["included", "included", "excluded", "excluded", "unread", "unread"]


def test_a_no_to_one_part_of_a_merged_class_says_nothing_of_the_whole(review):
    decide(review, "s1", "no", path="Trial")
    decide(review, "s2", "yes", path="Trial")
    decide(review, "s3", "no", {"Trial": False}, is_chosen=True)
    review.act("MergeClass", path="Trial", into="Drug")
    assert [labels_of(review, name)["Drug"] for name in ("s1", "s2", "s3")] == [UNKNOWN, YES, UNKNOWN]


def test_a_decision_reaches_subclasses_and_a_later_label_overrules_it(review):
    review.act("NestClass", path="Insomnia", parent="Drug")
    decide(review, "s1", "no", path="Drug")
    decide(review, "s2", "no")
    review.act("SetLabels", labels={"s2": ["Include"]})
    assert (labels_of(review, "s1")["Drug/Insomnia"], labels_of(review, "s2")["Include"]) == (NO, YES)


def test_an_audit_draws_from_what_was_read_too_and_keeps_it(review):
    drawn = [own["id"] for own in review.view(listing="audit")["list"]["items"]]
    decide(review, drawn[0], "yes")
    view = review.view(listing="audit", document=drawn[0])
    assert [own["id"] for own in view["list"]["items"]] == drawn
    assert (view["document"]["row"]["label"], view["document"]["row"]["decision"]) == (None, None)
    review.act("SetLabels", labels={drawn[0]: ["Include"]}, audit=True)
    assert review.live().visible.split.audit.sum() == 1


def test_the_export_keeps_the_hidden_label_of_a_record_that_was_decided(studio):
    studio.project.set_corpus(SLEEP, sample_rules("sleep"), labelled=0)
    before = pd.read_csv(io.BytesIO(studio.download(Download("labels"))))["labels"]
    name = next(own for own, labels in zip(IS_MEMBER, SLEEP.labels.tolist(), strict=True) if labels[:2] == [NO, YES])
    decide(studio, name, "no")
    assert labels_of(studio, name)["Drug"] == UNKNOWN
    assert pd.read_csv(io.BytesIO(studio.download(Download("labels"))))["labels"].equals(before)


def test_a_second_tab_does_not_overturn_a_decision_that_it_has_not_seen(review):
    decide(review, "s1", "yes")
    with pytest.raises(WorkbenchError, match="decided otherwise meanwhile"):
        decide(review, "s1", "no")
    decide(review, "s1", "no", in_turn=False)
    assert review.live().screening(0).reading == Reading((), 1, 198)
