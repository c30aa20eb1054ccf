from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

import workbench as wb
from tests.making import read
from workbench.corpus.grouping import Grouping, Period
from workbench.corpus.model import YES
from workbench.samples.guests import guest_comments
from workbench.training.prevalence import Census


@pytest.fixture(scope="module")
def guests():
    return guest_comments(1500)


def mask(size, rows):
    return np.isin(np.arange(size), rows)


def audited(corpus, predicted, rows, read_rows=()):
    audit, was_read = mask(len(corpus), rows), mask(len(corpus), read_rows)
    return Census(corpus.showing(audit | was_read), predicted, audit, was_read)


@pytest.mark.parametrize(("mistakes", "widest"), [(0.02, 0.8), (0.5, 1.1)])
def test_intervals_hold_the_truth_however_poor_the_model_and_a_good_one_narrows_them(guests, mistakes, widest):
    rng = np.random.default_rng(0)
    members = guests.labels == YES
    predicted = members ^ (rng.random(members.shape) < mistakes)
    held, widths = [], []
    for _ in range(40):
        rows = rng.permutation(len(guests))[:150]
        shares = audited(guests, predicted, rows).shares()
        held.append((shares["low"] <= members.mean(axis=0)) & (members.mean(axis=0) <= shares["high"]))
        alone = [binomtest(count, 150).proportion_ci(method="wilson") for count in members[rows].sum(axis=0)]
        widths.append((shares["high"] - shares["low"]) / [own.high - own.low for own in alone])
    assert np.mean(held) >= 0.93
    assert np.mean(widths) < widest


def test_reading_the_members_after_an_audit_does_not_count_them_twice(guests):
    rng = np.random.default_rng(1)
    members = guests.labels == YES
    held = []
    for _ in range(20):
        rows = rng.permutation(len(guests))[:150]
        found = np.setdiff1d(np.flatnonzero(members[:, 0]), rows)
        (share,) = audited(guests, np.zeros_like(members), rows, found).shares(classes=[0]).itertuples()
        held.append(share.low <= members[:, 0].mean() <= share.high)
    assert np.mean(held) >= 0.9


def test_a_run_takes_its_test_set_for_the_audit_and_uses_no_other_hidden_label(tmp_path):
    corpus = guest_comments(300)
    halves = tuple("ab"[row % 2] for row in range(300))
    corpus = replace(corpus, documents=replace(corpus.documents, columns={**corpus.documents.columns, "half": halves}))
    (tmp_path / "split.csv").write_text("id,split\n" + "".join(f"g{row},test\n" for row in range(1, 61)))
    run, blind = (
        wb.train(own, "guests.rules", split=tmp_path / "split.csv", tune=False)
        for own in (corpus, corpus.showing(np.arange(300) < 60))
    )
    assert run.shares().equals(blind.shares())
    assert list(run.shares()) == ["class", "share", "low", "high"]
    assert (run.shares().eval("low < share < high")).all()
    by_half = run.shares(by="half")
    assert by_half[["half", "documents"]].drop_duplicates().to_numpy().tolist() == [["a", 150], ["b", 150]]
    with pytest.raises(wb.WorkbenchError, match="column"):
        run.shares(by="halve")

    unaudited = wb.train(corpus.showing(np.zeros(300, bool)), "guests.rules", tune=False)
    assert unaudited.shares()[["low", "high"]].isna().all(axis=None)
    assert unaudited.shares()["share"].tolist() == pytest.approx(unaudited.final.with_evidence.mean(axis=0))


def test_dates_are_grouped_by_the_shortest_period_that_can_be_drawn():
    days = [f"{day} {month} 2020" for month in ("Feb", "Jan", "Mar") for day in range(1, 21)]
    rows = "".join(f"d{at},some words,{day},{2000 + at % 2},{at % 11}\n" for at, day in enumerate(days))
    documents = read({"documents.csv": f"id,text,date,year,shelf\n{rows}last,more words,,,\n"}).documents
    months = Grouping.of(documents, "date")
    assert (months.period, {month: len(own) for month, own in months.rows.items()}) == (
        Period.MONTH,
        {"": 1, "2020-01": 20, "2020-02": 20, "2020-03": 20},
    )
    assert len(Grouping.of(documents, "date", Period.DAY).rows) == 61
    assert Grouping.of(documents, "year", Period.DAY).periods == [Period.YEAR]
    shelves = Grouping.of(documents, "shelf")
    assert (shelves.period, list(shelves.rows)) == (None, ["", *map(str, range(11))])
