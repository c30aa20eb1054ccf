import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from typer.testing import CliRunner

from workbench.cli.commands import app
from workbench.errors import DataError
from workbench.files.export import csv_text
from workbench.teaching.grading import grade
from workbench.teaching.progress import Effort, HandIn, HandInFile

RIGHT = {"written": "rain -> wet"}
WRONG = {"written": "wet -> rain"}
MARKS = ["solved", "challenge:wet-street", "challenge:four-labels", "challenge:only-if"]


@pytest.fixture
def folder(tmp_path):
    efforts = {
        "wet-street": Effort(RIGHT, True, 3, 1),
        "four-labels": Effort({"written": "forall x: C(x)"}, False, 2, 2),
        "only-if": Effort(hints=1),
    }
    (tmp_path / "a.json").write_text(HandIn("Zoë", efforts).text())
    return tmp_path


def edited(folder, edit):
    content = json.loads((folder / "a.json").read_text())
    edit(content)
    (folder / "b.json").write_text(json.dumps(content))
    return grade(folder).set_index("file")


def test_the_command_writes_a_row_a_file_and_never_grades_its_own_table(folder):
    (folder / "late").mkdir()
    (folder / "late" / "b.json").write_text(HandIn("=SUM(A1)", {"wet-street": Effort(WRONG)}).text())
    (folder / ".DS_Store").write_text("")
    for _ in range(2):
        result = CliRunner().invoke(app, ["grade", str(folder), "--out", str(folder / "grades.csv")])
    assert "graded 2 of 2 files" in result.output
    table = pd.read_csv(folder / "grades.csv", dtype=str, keep_default_na=False)
    assert table[["file", "student", "tries", "hints", *MARKS]].to_numpy().tolist() == [
        ["a.json", "Zoë", "5", "4", "1", "1", "0", ""],
        ["late/b.json", "'=SUM(A1)", "0", "0", "0", "0", "", ""],
    ]


def test_a_zip_of_hand_ins_is_graded_as_its_folder_is(folder):
    plain = grade(folder).set_index("file").loc["a.json"]
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        archive.write(folder / "a.json", "Zoë/hand-in.json")
        archive.writestr("__MACOSX/._hand-in.json", b"\0")
    for place in (folder, folder / "class.zip"):
        table = grade(place).set_index("file")
        assert table.loc["class/Zoë/hand-in.json"].equals(plain)
        assert (table["problem"] == "").all()


def test_a_damaged_or_empty_zip_within_the_classs_gets_its_own_row(folder):
    damaged, empty = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(damaged, "w") as archive:
        archive.writestr("hand-in.json", "whole")
    with zipfile.ZipFile(empty, "w") as archive:
        archive.writestr(".DS_Store", "")
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        archive.write(folder / "a.json", "a.json")
        archive.writestr("b.zip", damaged.getvalue().replace(b"whole", b"other"))
        archive.writestr("c.zip", empty.getvalue())
    table = grade(folder / "class.zip").set_index("file")
    assert table["solved"].dropna().to_dict() == {"class/a.json": 1}
    assert list(table.index[table["problem"] != ""]) == ["class/b.zip", "class/c.zip"]


def test_an_edited_score_changes_no_grade(folder):
    def flatter(content):
        content["solved"] = 14
        for effort in content["efforts"].values():
            effort["passed"] = not effort["passed"]
        content["efforts"]["four-labels"]["answer"] |= {"labels": 20, "accuracy": 1.0}

    table = edited(folder, flatter)
    assert table.loc["b.json"].equals(table.loc["a.json"])


@pytest.mark.parametrize(
    "answer", [{}, {"written": 7}, {"written": "(" * 5000}, {"guess": float("nan")}, {"guess": "0.3"}, {"norm": [{}]}]
)
def test_an_answer_that_cannot_be_read_is_wrong_and_spoils_no_other(folder, answer):
    names = ["only-if", "two-halves", "off-the-flat", "four-labels"]
    effort = {"answer": answer, "passed": True, "tries": 1, "hints": 0}
    row = edited(folder, lambda content: content["efforts"].update(dict.fromkeys(names, effort))).loc["b.json"]
    assert row["solved"] == 1


def test_a_challenge_that_the_teacher_lacks_is_named(folder):
    row = edited(folder, lambda content: content["efforts"].update(mine=content["efforts"]["wet-street"])).loc["b.json"]
    assert row["solved"] == 1
    assert "'mine'" in row["problem"]


BAD_FILES = {
    "empty": b"",
    "binary": b"%PDF\xff\xfe\x00",
    "list": b"[1]",
    "deep": b"[" * 100_000,
    "large": b" " * 1_000_001,
    "project": b'{"format": 2, "kind": "project"}',
    "newer": b'{"format": 99, "kind": "hand-in"}',
    "nameless": b'{"format": 2, "kind": "hand-in", "student": 7, "efforts": {}}',
    "counts": HandIn("x", {"only-if": Effort(tries=7)}).text().replace("7", "1e99").encode(),
}


def test_a_bad_file_gets_its_row_and_reason_and_stops_nothing(folder):
    for name, content in BAD_FILES.items():
        (folder / name).write_bytes(content)
    table = grade(folder).set_index("file")
    assert table["solved"].dropna().to_dict() == {"a.json": 1}
    assert set(table.index[table["problem"] != ""]) == set(BAD_FILES)
    assert "newer workbench" in table["problem"]["newer"]
    assert "1,000 kB" in table["problem"]["large"]


def test_a_fault_in_the_teachers_challenge_is_not_held_against_the_student(folder, home):
    (home / "challenges").mkdir()
    (home / "challenges" / "wet-street.toml").write_text(
        'title = "t"\ntext = "t"\n[reach]\nfigure = { scene = "plane", shape = "mons" }\n'
        'goals = [{ fact = "accuracy", otherwise = "" }]\nrules = { setting = "typed", words = { rain = ["r", "s"], wet = ["w", "d"] } }'
    )
    with pytest.raises(DataError, match=r"wet-street\.toml.*moons"):
        grade(folder)


def test_a_folder_with_nothing_to_grade_is_refused(tmp_path):
    with pytest.raises(DataError, match="no hand-ins"):
        grade(tmp_path)
    with pytest.raises(DataError, match="no such folder"):
        grade(tmp_path / "missing")


def test_a_solution_outlasts_later_experiments_and_a_double_click_is_one_try(tmp_path):
    for answer in (WRONG, WRONG, RIGHT, WRONG):
        HandInFile(tmp_path).record("wet-street", answer, answer is RIGHT)
        HandInFile(tmp_path).reveal("wet-street", 1)
    assert HandInFile(tmp_path).read().on("wet-street") == Effort(RIGHT, passed=True, tries=2, hints=1)


def test_a_carriage_return_in_a_cell_begins_no_row():
    text = csv_text(pd.DataFrame({"student": ["Ann\r=1+1"], "solved": [0]}))
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["student", "solved"], ["Ann\n=1+1", "0"]]
