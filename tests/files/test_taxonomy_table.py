import pytest

from tests.making import read
from workbench.errors import DataError
from workbench.files.export import corpus_tables

DOCUMENTS = {"documents.csv": "id,text\n1,plans\n2,queries\n"}
DESCRIBED = (
    "class,parent,description,share\nAI,,Thinking machines,60%\nTheory,AI,Proofs,0.2\nDB,,,\nTheory,DB,Algebra,\n"
)


@pytest.mark.parametrize("table", ["class\nAI\nDB\n", "name,description\nAI,Robots\nDB,Tables\n"])
def test_classes_need_no_labels_and_no_parents(table):
    corpus = read({**DOCUMENTS, "taxonomy.csv": table})
    assert corpus.taxonomy.paths == ("AI", "DB")
    assert len(corpus) == 2
    assert corpus.warnings == ()


def test_descriptions_and_shares_are_kept_by_path():
    taxonomy = read({**DOCUMENTS, "taxonomy.csv": DESCRIBED}).taxonomy
    assert taxonomy.descriptions == {"AI": "Thinking machines", "AI/Theory": "Proofs", "DB/Theory": "Algebra"}
    assert taxonomy.shares == {"AI": 0.6, "AI/Theory": 0.2}


def test_an_export_keeps_them():
    corpus = read({**DOCUMENTS, "taxonomy.csv": DESCRIBED})
    assert read(corpus_tables(corpus)).fingerprint == corpus.fingerprint


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("AI,30", "row 2: a share must be above 0 and at most 1"),
        ("AI,many", "row 2: a share must be"),
        ("AI,0.2\nAI/Nets,0.5", "row 3: AI/Nets has a larger share than AI"),
    ],
)
def test_impossible_shares_are_refused(rows, words):
    with pytest.raises(DataError, match=words):
        read({**DOCUMENTS, "taxonomy.csv": f"class,share\n{rows}\n"})


def test_shares_that_overlap_are_noted():
    corpus = read({**DOCUMENTS, "taxonomy.csv": "class,share\nAI,70%\nDB,50%\n"})
    assert "add up to 120%" in corpus.warnings[0]
