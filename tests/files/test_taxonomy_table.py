import pytest

from tests.making import read
from workbench.corpus.task import Task
from workbench.errors import DataError, LimitError
from workbench.files.export import corpus_tables
from workbench.rules.keywords import keyword_of
from workbench.rules.presets import recommended
from workbench.rules.ruleset import RuleSet
from workbench.storage.workspace import Workspace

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


CODEBOOK = """Code,Code name,Definition,Keywords
10,"Science, technology",Gadgets,"e.g. software, ""New York, NY"", etc."
20,Sport,Games,"match
champion*"
30,Other,None of the above,n/a
"""
LISTED = {"Science, technology": ("software", "New York, NY"), "Sport": ("match", "champion*")}


@pytest.mark.parametrize("name", ["Codebook v3.csv", "scheme.csv"])
@pytest.mark.parametrize("documents", [DOCUMENTS, {"a.md": "A match.", "b.md": "Some software."}])
def test_a_codebook_gives_classes_with_their_keywords(name, documents):
    corpus = read({name: CODEBOOK, **documents})
    assert len(corpus) == 2
    assert corpus.taxonomy.paths == ("Other", "Science, technology", "Sport")
    assert corpus.taxonomy.descriptions["Sport"] == "Games"
    assert corpus.taxonomy.keywords == LISTED
    assert corpus.warnings == ()
    assert corpus.name != name.removesuffix(".csv")


def test_labels_may_be_the_numbers_of_a_codebook():
    corpus = read({"codebook.csv": CODEBOOK, "documents.csv": "id,text,label\n1,plans,20\n2,queries,30\n"})
    assert corpus.labels.argmax(axis=1).tolist() == [2, 0]


def test_an_export_keeps_the_keywords():
    corpus = read({**DOCUMENTS, "codebook.csv": CODEBOOK})
    assert read(corpus_tables(corpus)).taxonomy.keywords == LISTED


def test_the_recommended_rules_hold_the_keywords():
    corpus = read({**DOCUMENTS, "codebook.csv": CODEBOOK})
    keywords = [keyword_of(named.rule) for named in RuleSet.read(recommended(corpus, Task.ONE)).rules]
    found = {(keyword.class_name, *keyword.words) for keyword in keywords if keyword}
    assert found == {(name, word) for name, words in LISTED.items() for word in words}


def test_a_project_keeps_them_as_rules_alone(tmp_path):
    project = Workspace(tmp_path).current()
    state = project.set_corpus(read({**DOCUMENTS, "codebook.csv": CODEBOOK}))
    assert 'HasWord(x, "champion*") -> Sport(x)' in state.rules
    assert not project.corpus(state.corpus).taxonomy.keywords


def test_a_faulty_keyword_is_left_out_with_its_row():
    corpus = read({**DOCUMENTS, "codebook.csv": "code,keywords\nA,none\nB,/(/; b\n"})
    assert corpus.taxonomy.keywords == {"B": ("b",)}
    (note,) = corpus.warnings
    assert note.startswith("codebook.csv, row 3: “/(/” is left out, as the pattern /(/ cannot be read")


@pytest.mark.parametrize(
    ("name", "table", "paths"),
    [
        ("a.csv", "Theme,Code,Definition\nCity,Bus,x\nCity,Rent,y\n", ("City", "City/Bus", "City/Rent")),
        ("a.csv", "Code,Theme,Definition\n1,Bus,x\n2,Rent,y\n", ("Bus", "Rent")),
        ("a.csv", "Code name,Description,Keywords\nBus,x,a\nRent,y,b\n", ("Bus", "Rent")),
        ("Coding frame.csv", "Theme,Description\nBus,x\nRent,y\n", ("Bus", "Rent")),
        ("codebook.csv", "ID,Code,Definition\n1,Bus,x\n2,Rent,y\n", ("Bus", "Rent")),
        ("taxonomy.csv", "code,is_a\nBus,City\n", ("City", "City/Bus")),
        ("taxonomy.csv", "id,code\nBus,10\nRent,11\n", ("Bus", "Rent")),
    ],
)
def test_codebooks_come_in_several_layouts(name, table, paths):
    corpus = read({**DOCUMENTS, name: table})
    assert (len(corpus), corpus.taxonomy.paths) == (2, paths)


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("coded_wave1.csv", "name,summary\nAnn,Takes the bus\nBob,Pays rent\n"),
        ("terms.csv", "name,definition,summary\nAnn,x,Takes the bus\nBob,y,Pays rent\n"),
        ("courses.csv", "code,description,keywords\nA1,Takes the bus,a\nA2,Pays rent,b\n"),
    ],
)
def test_documents_that_have_codes_are_no_codebook(name, table):
    assert len(read({"taxonomy.csv": "class\nAI\nDB\n", name: table})) == 2


def test_more_keywords_than_rules_can_hold_are_refused():
    listed = ";".join(f"w{number}" for number in range(4_901))
    with pytest.raises(LimitError, match="may list 4,900 keywords, and this lists 4,901"):
        read({**DOCUMENTS, "codebook.csv": f"code,keywords\nA,{listed}\n"})


def test_a_slash_that_may_be_part_of_a_name_is_noted():
    files = {**DOCUMENTS, "taxonomy.csv": "class\nPolitics/government\nAI/Nets\nAI/Plans\n"}
    (note,) = read(files).warnings
    assert note.endswith("set the level separator to none: 1 (Politics/government)")
    flat = read(files, level_separator="none")
    assert "Politics/government" in flat.taxonomy.names
    assert flat.warnings == ()
