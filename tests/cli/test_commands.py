import json
import os
import shlex
import subprocess
import sys

import pandas as pd
import pytest

import workbench as wb
from tests.files.files import CLEAN, links, table
from workbench.cli import main
from workbench.storage.outputs import command


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command line in a scratch folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["workbench", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_the_api_does_not_import_streamlit():
    script = (
        "import sys, workbench as wb; [getattr(wb, name) for name in wb.__all__]; assert 'streamlit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_inspect_with_corrections(run, tmp_path):
    (tmp_path / "d.csv").write_text(table(("code", "title", "kind")))
    (tmp_path / "c.csv").write_text(links(("a", "b")) + "007,007\n")
    status, out, _ = run("inspect d.csv c.csv --json --id-column code --label-column kind --direction citing-first")
    found = json.loads(out)
    assert (status, *(found[key] for key in ("documents", "labelled", "classes", "links")), len(found["warnings"])) == (
        0,
        5,
        4,
        4,
        3,
        1,
    )


def test_train_predict_and_reproduce(run, tmp_path, monkeypatch):
    assert run("train toy --out o --labelled 0.3 --seed 1 --rules toy.rules --task one --set loss=logistic")[0] == 0
    predictions, metrics = pd.read_csv("o/predictions.csv"), json.loads((tmp_path / "o/metrics.json").read_text())
    assert (
        list(predictions.columns) == ["id", "labels", "score:Databases", "score:Language", "score:Robots"]
        and len(predictions) == 30
    )
    assert {"micro_f1", "macro_f1", "precision", "recall"} <= metrics.keys() & metrics["without_rules"].keys()

    (tmp_path / "new.csv").write_text("id,Title,references\nn1,zzz,d1;d2;d4\nn2,zzz,l1;l3;l5\n")
    assert run("predict o new.csv --out new-labels.csv")[0] == 0
    assert pd.read_csv("new-labels.csv")["labels"].tolist() == ["Databases", "Language"]

    monkeypatch.chdir(tmp_path / "o")
    assert run(command(wb.load_run(".")).removeprefix("workbench"))[0] == 0
    assert pd.read_csv("again/predictions.csv").equals(predictions)
    assert (
        float(subprocess.run([sys.executable, "reproduce.py"], capture_output=True, check=True).stdout)
        == metrics["micro_f1"]
    )


def test_a_run_inside_its_corpus_folder_is_not_read_back_and_rule_checks_are_printed(run, tmp_path):
    for name, text in {**CLEAN, "my.rules": 'typo: forall x: HasWord(x, "nerual") -> Nets(x)'}.items():
        (tmp_path / name).write_text(text)
    before = run("inspect . --json")[1]
    assert "typo: It has no groundings" in run("train . --out out --rules my.rules")[2]
    assert run("inspect . --json")[1] == before


def test_export_and_membership(run):
    assert run("export papers --out part --class AI --sample 50")[0] == 0
    assert "50 documents, 50 labelled, 4 classes" in run("inspect part")[1]
    assert run("membership zoo --concept 'Carnivore and not Plant' --out m.csv --method cm")[0] == 0
    found = pd.read_csv("m.csv", index_col="individual")
    assert list(found.columns) == ["entailed", "predicted", "score"] and found.loc[
        "http://example.org/zoo#Cheetah"
    ].tolist()[:2] == [0, 1]
    assert "match among entailed" in run("membership-experiment zoo --queries 1 --out rates.csv")[1]


def test_output_redirected_in_cp1252_escapes_what_it_cannot_hold(tmp_path):
    finished = subprocess.run(
        [sys.executable, "-m", "workbench", "export", "toy", "--out", "é-λ"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert finished.stdout.decode("cp1252").strip() == r"wrote 30 documents to é-\u03bb"


def test_commands_write_utf_8_with_no_byte_order_mark(run, tmp_path):
    run("train toy --out o --no-tune")
    run("export toy --out o")
    for name in ("predictions.csv", "split.csv", "documents.csv"):
        assert (tmp_path / "o" / name).read_bytes().startswith(b"id,")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("inspect nowhere", "no file, folder or named corpus nowhere"),
        ("train toy --out o --method svn", "did you mean svm"),
        ("train toy --out o --labelled 7", "labelled must be"),
        ("train toy --out o --rules recomended", "did you mean recommended"),
        ("train toy --out o --rules bad.rules", "bad.rules, line 2, column 11: no class Robot"),
        ("train toy --out o --split bad.rules", "needs the columns id and split"),
        ("train toy --out o --set rules=none", "no setting rules"),
        ("train toy --out o --set staged=no", "true or false"),
        ("train toy --out bad.rules/o --no-tune", "could not be saved"),
        ("predict . toy --out x", "not a run's folder"),
        ("experiment toy --out o --shares ten", "shares must be numbers"),
        ("membership bad.rules --concept A --out x", "not a readable Turtle"),
    ],
)
def test_errors_are_short_with_status_2(run, tmp_path, line, words):
    (tmp_path / "bad.rules").write_text("# fine\nforall x: Robot(x)\n")
    status, _, errors = run(line)
    assert status == 2 and words in errors and len(errors[errors.index("error:") :].splitlines()) <= 3


def test_rules_repeat(run, tmp_path):
    (tmp_path / "my.rules").write_text('mine: forall x: HasWord(x, "query") -> Databases(x)')
    run("train toy --out o --no-tune --rules recommended --rules my.rules")
    assert {"citations", "mine"} <= wb.load_run("o").weights.keys()


def test_train_prints_the_interval_and_counts_validation_labels_as_used(run, tmp_path):
    _, out, _ = run("train toy --out o --labelled 0.3")
    low, high = json.loads((tmp_path / "o/metrics.json").read_text())["micro_f1_interval"]
    used = pd.read_csv("o/split.csv")["split"].isin(["train", "validation"]).sum()
    assert f"95% interval: {low:.3f} to {high:.3f}" in out
    assert f"labels used: {used}," in out


def test_train_without_labels_says_that_there_is_no_score(run, tmp_path):
    (tmp_path / "documents.csv").write_text("id,title\na,red apple\nb,ripe apple\nc,blue sky\nd,clear sky\n")
    (tmp_path / "taxonomy.csv").write_text("class\nFruit\nWeather\n")
    (tmp_path / "my.rules").write_text(
        'forall x: HasWord(x, "red") -> Fruit(x)\nforall x: HasWord(x, "blue") -> Weather(x)\n'
    )
    _, out, _ = run("train documents.csv taxonomy.csv --out o --rules recommended --rules my.rules --task one")
    assert "no score" in out
    assert "labels used: 0," in out
    assert pd.read_csv("o/labels.csv")["labels"].tolist() == ["Fruit", "Fruit", "Weather", "Weather"]


def test_no_refit_uses_the_saved_model(run, tmp_path):
    run("train toy --out o --no-tune")
    (tmp_path / "new.csv").write_text("id,title,references\nn1,A faster query,l1\n")
    run("predict o new.csv --out saved.csv --no-refit")
    run("predict o new.csv --out refitted.csv")
    expected = wb.predict(wb.load_run("o"), "new.csv", refit=False)
    pd.testing.assert_frame_equal(pd.read_csv("saved.csv"), expected)
    assert not pd.read_csv("refitted.csv").equals(expected)


def test_a_question_names_the_flag_that_answers_it(run, tmp_path):
    (tmp_path / "d.csv").write_text("text,label\na,0\nb,1\nc,-1\nd,-1\ne,-1\n")
    assert "(--unlabelled)" in run("inspect d.csv")[2]
    assert '"labelled": 2' in run("inspect d.csv --json --unlabelled -1")[1]
    assert '"labelled": 2' in run("""inspect d.csv --json --plan '{"d.csv": {"unlabelled": "-1"}}'""")[1]


def test_without_labels_or_a_task_the_recommended_rules_ask_for_one(run, tmp_path):
    (tmp_path / "documents.csv").write_text("id,title\na,red apple\nb,blue sky\n")
    (tmp_path / "taxonomy.csv").write_text("class\nFruit\nWeather\n")
    status, _, errors = run("train documents.csv taxonomy.csv --out o")
    assert status == 2
    assert all(choice in errors for choice in ("--task", "one (", "one-or-none (", "any ("))
    assert run("train toy --out o --task several")[0] == 2
