"""Numbers and dates are read as what they are, and what is ambiguous is asked about once it is used."""

from dataclasses import replace
from datetime import datetime

import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.files.files import written
from tests.making import active_penalties, read
from workbench.analysis.checks import Reviewer
from workbench.cli.commands import app
from workbench.errors import RuleError
from workbench.files.export import corpus_tables
from workbench.files.plan import Question


def table(*cells, sep=",", **columns):
    frame = pd.DataFrame({"title": [f"moss {at}" for at in range(len(cells))], "labels": "A", "v": cells, **columns})
    return {"d.csv": frame.to_csv(index=False, sep=sep)}


def matches(corpus, test):
    """The places of the documents that pass a test."""
    (penalty,) = active_penalties(f"forall x: {test} -> A(x)", corpus)
    return [int(row) for _, block in penalty.blocks for row in block.table.bindings["x"]]


@pytest.mark.parametrize(
    ("cells", "sep", "numbers"),
    [
        (["1.5", "1,200.75"], ",", [1.5, 1200.75]),
        (["1,5", "1.200,75"], ";", [1.5, 1200.75]),
        (["1,5", "1.200"], ";", [1.5, 1200]),
        (["1,234", "1,234,567"], ",", [1234, 1234567]),
        (["1.234", "1.234.567"], ";", [1234, 1234567]),
        (["0,125", "1,234"], ";", [0.125, 1.234]),
        (["1.234", "2.345"], ",", [1.234, 2.345]),
        (["1 200,75", "3\u202f000", "4\xa0000"], ";", [1200.75, 3000, 4000]),
        (["1'200.75", "12,34,567"], ",", [1200.75, 1234567]),
        (["−3", "-$1,200.50", "$5"], ",", [-3, -1200.5, 5]),
        (["12,5 %", "7%"], ";", [0.125, 0.07]),
        (["１．５", "2"], ",", [1.5, 2]),
        (["1,5E+03", "2"], ";", [1500, 2]),
    ],
)
def test_numbers(cells, sep, numbers):
    corpus = read(table(*cells, sep=sep))
    assert corpus.documents.numbers("v").tolist() == numbers
    assert read(corpus_tables(corpus)).documents.numbers("v").tolist() == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["04/03/2019", "16/05/2020"],
        ["3/4/2019", "5/16/2020"],
        ["3/4/19", "5/16/20"],
        ["04.03.2019", "16.05.2020"],
        ["04-03-2019", "16-05-2020"],
        ["2019/3/4", "2020/05/16"],
        ["4 March 2019", "16th May 2020"],
        ["Mar. 4, 2019", "Saturday, May 16, 2020"],
        ["04-Mar-19", "16-MAY-20"],
        ["3/4/2019 1:05 PM", "5/16/2020 12:30 AM"],
        ["2019-03-04T10:00:00Z", "2020-05-16T23:59:59.5+02:00"],
        ["43528", "43967.5"],
        ["20190304", "20200516"],
        ["2019-03-04", "16/05/2020"],
    ],
    ids=lambda cells: cells[1],
)
def test_dates(cells):
    corpus = read(table(*cells, ""))
    assert matches(corpus, 'x.v = "2019-03-04"') == [0]
    assert matches(corpus, 'x.v > "2019-03-04"') == [1]
    assert matches(corpus, 'x.v <= "16 May 2020"') == [0, 1]
    assert matches(corpus, 'x.v < "2020-05"') == [0]


def test_times_years_and_two_columns_are_in_order():
    corpus = read(table("3/4/2019 1:05 PM", "5/16/2020 12:30 AM", w=["4 March 2019", "17 May 2020"]))
    assert matches(corpus, 'x.v > "2019-03-04 13:00"') == [0, 1]
    assert matches(corpus, 'x.v > "2019"') == [1]
    assert matches(corpus, "x.v < x.w") == [1]


def test_dates_in_words_are_no_text():
    text = "id,sent,remark\n1,2 Jan 2024 10:00,Answer the phone sooner\n"
    assert read({"d.csv": text}).documents.texts == ["Answer the phone sooner"]


def test_a_sheets_dates():
    frame = pd.DataFrame({"title": ["a", "b"], "labels": "A", "v": [datetime(2019, 3, 4, 10), datetime(2020, 5, 6)]})
    corpus = read({"d.xlsx": written(lambda file: frame.to_excel(file, index=False))})
    assert matches(corpus, 'x.v = "2019-03-04"') == [0]


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "704.0010"],
        ["1.2.10", "2.0.1"],
        ["10.0.0.1", "192.168.100.200"],
        ["May", "3-4"],
        ["$5", "€5"],
        ["10.11.12", "12.13.10"],
        ["19-03-04", "20-05-16"],
        ["101 205", "300"],
        ["45%", "$5"],
    ],
)
def test_other_cells_stay_as_they_were_written(cells):
    assert list(read(table(*cells)).documents.columns["v"]) == cells


@pytest.mark.parametrize(
    ("cells", "test", "option", "answers"),
    [
        (["04/03/2019", "01/06/2019"], 'x.v > "2019-03-31"', "date_order", {"day-first": [1], "month-first": [0]}),
        (["1,234", "950"], "x.v > 1000", "decimal_mark", {"point": [0], "comma": []}),
    ],
)
def test_an_ambiguous_column_is_asked_about_by_the_rule_that_tests_it(cells, test, option, answers):
    corpus = read(table(*cells))
    assert list(corpus.documents.columns["v"]) == cells
    with pytest.raises(RuleError, match=f"in v, is {cells[0]} .* or .*--{option.replace('_', '-')}"):
        matches(corpus, test)
    for answer, expected in answers.items():
        assert matches(read(table(*cells), **{option: answer}), test) == expected


def test_another_column_of_the_file_settles_an_ambiguous_one():
    corpus = read(table("04/03/2019", "01/06/2019", w=["16/05/2020", ""], n=["1.200", "950"], m=["0,5", "2"], sep=";"))
    assert corpus.documents.columns["v"] == ("2019-03-04", "2019-06-01")
    assert corpus.documents.columns["n"] == ("1200", "950")
    assert "date order: day-first; decimal mark: comma" in corpus.readings[0]


@pytest.mark.parametrize("files", [{"d.csv": 'v,labels\n"1,234",A\n950,B\n'}, table("1.200", "950", sep=";")])
def test_numbers_that_cannot_wait_for_a_rule_are_asked_about_at_once(files):
    with pytest.raises(Question, match=r"row 2: in v, is 1.2\d\d .*decimal mark"):
        read(files)


def test_a_stored_corpus_with_cells_as_they_were_written_is_compared_by_value():
    corpus = read(table("a", "b"))
    stored = {**corpus.documents.columns, "v": ("23/11/2018", "08/07/2021"), "n": ("1.5", "1,200.75")}
    corpus = replace(corpus, documents=replace(corpus.documents, columns=stored))
    assert matches(corpus, 'x.v > "2020-01-01"') == matches(corpus, "x.n > 1000") == [1]


def test_what_is_no_date_is_never_compared_as_one():
    corpus = read(table("16/05/2020", "unknown", "17/05/2020", w=["4 mars 2019", "1 juin 2020", ""]))
    assert matches(corpus, 'x.v > "2020-01-01"') == [0, 2]
    (review,) = Reviewer(corpus).review('forall x: x.v > "2020-01-01" -> A(x)')
    assert "not dates, and they fail this test: unknown" in " ".join(found.message for found in review.findings)
    with pytest.raises(RuleError, match="w holds no dates"):
        matches(corpus, 'x.w > "2020-01-01"')
    with pytest.raises(RuleError, match="is 04/03/2019 2019-03-04 or 2019-04-03"):
        matches(corpus, 'x.v > "04/03/2019"')


def test_the_command_line_settles_both(tmp_path):
    (tmp_path / "d.csv").write_text(table("04/03/2019", n=["1,234"])["d.csv"])
    result = CliRunner().invoke(app, ["inspect", str(tmp_path), "--date-order", "day-first", "--decimal-mark", "point"])
    assert "04/03/2019 as 2019-03-04 in v, 1,234 as 1234 in n" in result.output


def test_a_cell_equals_its_own_text_and_its_value():
    corpus = read(table("45%", "80%", w=["1,200", "1,300.50"], born=["25/03/55", "16/05/02"]))
    assert matches(corpus, 'x.v = "45%"') == matches(corpus, "x.v < 0.5") == [0]
    assert matches(corpus, 'x.w = "1,200"') == matches(corpus, "x.w = 1200") == [0]
    assert matches(corpus, 'x.born < "1960"') == [0]


def test_a_list_in_another_column_does_not_move_a_decimal_point():
    with pytest.raises(Question, match="decimal mark"):
        read(table("1.234", "2.500", replies=["1", "1,2"], sep="\t"))
