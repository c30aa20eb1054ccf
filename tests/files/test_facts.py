"""Facts, triples, and tables of further domains and relations."""

import pytest

import workbench as wb
from tests.making import read
from workbench.errors import DataError
from workbench.files.export import corpus_tables
from workbench.storage.formats import corpus_bytes, read_saved_corpus

DOCUMENTS = "id,title,labels\nd1,red fox,A\nd2,blue whale,B\nd3,red whale,"
LIBRARY = {
    "documents.csv": DOCUMENTS,
    "authors.csv": "id,name,field\na1,First,zoology\na2,Second,botany",
    "wrote.csv": "author_id,paper\na1,d1\na2,d3\na2,d9",
    "cowrote.csv": "author,author,document,truth\na1,a2,d3,0.25",
}


def stated(corpus):
    """Each fact's truth, by its text."""
    found = {}
    for fact in corpus.facts:
        for things, truth in zip(fact.tuples, fact.truths, strict=True):
            ids = [corpus.domain_named[domain].ids[thing] for domain, thing in zip(fact.signature, things, strict=True)]
            found[f"{fact.name}({', '.join(ids)})"] = truth
    return found


def signatures(corpus):
    return {str(fact) for fact in corpus.facts}


@pytest.mark.parametrize(
    "text",
    [
        "knows(a, b)\n!knows(b, New York)\nold(a)",
        "\ufeff// a comment\r\nknows(a,b).\r\n\r\n! knows( b , \"New York\" ) . % why not\r\nold('a')\r\nold(a)\r\n",
        "knows(a, b)\n!knows(b, New York)\nold(a)".encode("utf-16"),
    ],
)
def test_facts_as_people_write_them(text):
    corpus = read({"world.db": text})
    assert stated(corpus) == {"knows(a, b)": 1, "knows(b, New York)": 0, "old(a)": 1}
    assert signatures(corpus) == {"knows(thing, thing)", "old(thing)"}


@pytest.mark.parametrize("file", ["predicates", "kinds.txt"])
def test_signatures_give_the_domains(file):
    corpus = read({file: "teaches(person, course)\nhard(course)", "facts": "teaches(p1, c1)\nteaches(p2, c1)"})
    assert {name: domain.ids for name, domain in corpus.domain_named.items()} == {
        "course": ("c1",),
        "person": ("p1", "p2"),
    }


@pytest.mark.parametrize("header", ["", "subject\tpredicate\tobject\n"])
def test_triples_and_a_list(header):
    corpus = read({"train.txt": f"{header}a\tnear\tb\nb\tnear\tc\nc\tinside\tnorth", "regions.txt": "north\nsouth"})
    assert set(stated(corpus)) == {"near(a, b)", "near(b, c)", "inside(c, north)", "regions(north)", "regions(south)"}


def test_a_table_of_three_columns_is_still_documents():
    assert len(read({"d.tsv": DOCUMENTS.replace(",", "\t")})) == 3


def test_tables_of_domains_and_relations():
    corpus = read(LIBRARY)
    assert len(corpus) == 3
    assert signatures(corpus) == {"wrote(author, document)", "cowrote(author, author, document)"}
    assert stated(corpus) == {"wrote(a1, d1)": 1, "wrote(a2, d3)": 1, "cowrote(a1, a2, d3)": 0.25}
    assert "facts on things that no table lists, dropped: 1 (wrote(a2, d9))" in corpus.warnings


def test_tables_with_no_documents():
    corpus = read({"people.csv": "id,age\nx,3\ny,4", "movies.csv": "id\nm", "saw.csv": "person,movie\ny,m"})
    assert signatures(corpus) == {"saw(person, movie)"}


def test_facts_beside_documents_find_their_domain():
    assert signatures(read({"documents.csv": DOCUMENTS, "facts": "read(ann, d1)\nread(bo, d2)"})) == {
        "read(thing, document)"
    }


def test_a_table_about_the_same_documents_is_no_domain():
    corpus = read({"documents.csv": DOCUMENTS, "years.csv": "id,year\nd1,1990\nd2,1991"})
    assert not corpus.is_relational


def test_the_only_links_keep_their_name_beside_cite():
    corpus = read({"documents.csv": DOCUMENTS, "friends.csv": "source,target\nd1,d2"})
    assert corpus.predicate("friends").tuples.tolist() == corpus.predicate("Cite").tuples.tolist() == [[0, 1]]
    assert not corpus.is_relational


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"f": "a(x)\na(y)\na(z"}, "f, row 3: a fact reads"),
        ({"f": "a(x)\na(x, y)"}, "f, row 2: a has 2 arguments here, and 1 elsewhere"),
        ({"f": "a(x)\n!a(x)"}, r"f, row 2: a\(x\) is stated elsewhere with another truth"),
        ({"predicates": "a(person)"}, "no documents and no facts"),
        ({**LIBRARY, "wrote.csv": "author,document\nd1,a1"}, "columns in the right order"),
        ({**LIBRARY, "wrote.csv": "author,document,truth\na1,d1,2"}, "wrote.csv, row 2: a truth is"),
        ({"documents.csv": DOCUMENTS, "f": "Cite(d1, d2)"}, "Cite already means something"),
    ],
)
def test_bad_facts_are_placed(files, words):
    with pytest.raises(DataError, match=words):
        read(files)


def test_the_order_of_the_facts_does_not_matter():
    lines = ["k(c, a)", "k(a, b)", "!k(b, c)", "m(b)"]
    assert read({"f": "\n".join(lines)}).fingerprint == read({"f": "\n".join(lines[::-1])}).fingerprint


def test_saved_and_exported_corpora_read_back():
    corpus = read(LIBRARY)
    assert read_saved_corpus(corpus_bytes(corpus), "saved").fingerprint == corpus.fingerprint
    assert stated(read(corpus_tables(corpus))) == stated(corpus)


def test_a_sample_of_documents_keeps_their_facts():
    corpus = read(LIBRARY)
    assert stated(corpus.take([2])) == {"wrote(a2, d3)": 1, "cowrote(a1, a2, d3)": 0.25}


def test_real_files(real_data):
    departments = wb.load(real_data / "relational/uw-cse")
    advised = departments.predicate("advisedBy")
    assert (len(advised), advised.truths.sum()) == (16_714, 113)
    assert len(wb.load("countries").domain_named["thing"]) == 271


def test_triples_whose_cells_are_all_quoted():
    plain = "a\tin\tb\nc\tin\tb\n"
    quoted = '"a"\t"in"\t"b"\n"c"\t"in"\t"b"\n'
    assert read({"t.txt": quoted}).fingerprint == read({"t.txt": plain}).fingerprint


def test_held_out_facts_stay_held_out_through_an_export():
    corpus = read({"train.txt": "knows(ann, bo)\nknows(bo, cy)\n", "test.txt": "knows(cy, ann)\nlikes(ann, cy)\n"})
    again = read(corpus_tables(corpus))
    assert {fact.name: fact.held_out.tolist() for fact in again.facts} == {
        "knows": [False, False, True],
        "likes": [True],
    }
