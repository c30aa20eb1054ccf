import csv
import gzip
import io
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.files.files import CLEAN, IDS, LABELS, LINKS, OTHER_FORMATS, SAME_CORPUS, TITLES, links, table
from tests.making import mutated, read
from workbench.corpus.text import TextOptions
from workbench.errors import DataError, LimitError, WorkbenchError
from workbench.features.space import space_of
from workbench.features.tokens import tokenise
from workbench.features.words import Words
from workbench.files import sources
from workbench.files.export import corpus_tables, csv_text, zipped
from workbench.resources import SAMPLE_DATA
from workbench.samples.synthetic import generate
from workbench.training.metrics import micro_f1

EVERY_FORMAT = {**SAME_CORPUS, **{name: case[0] for name, case in OTHER_FORMATS.items()}}


def content(corpus):
    documents, paths = corpus.documents, np.array(corpus.taxonomy.paths)
    pairs = sorted((documents.ids[a], documents.ids[b]) for a, b in documents.links)
    return (
        list(documents.ids),
        documents.texts,
        [set(paths[row]) for row in corpus.most_specific(corpus.labels > 0)],
        pairs,
    )


@pytest.mark.parametrize("files", [CLEAN, *SAME_CORPUS.values()], ids=["clean", *SAME_CORPUS])
def test_tables_as_people_save_them(files):
    assert content(read(files)) == (IDS, TITLES, list(map(set, LABELS)), sorted(LINKS))


@pytest.mark.parametrize(("files", "size", "classes", "pairs"), OTHER_FORMATS.values(), ids=OTHER_FORMATS)
def test_other_formats_are_recognised_by_content(files, size, classes, pairs):
    corpus = read(files)
    assert (len(corpus), corpus.taxonomy.names, corpus.documents.links.tolist()) == (size, classes, pairs)


def test_labels_have_three_values():
    assert read({"d.csv": "id,labels\n1,A/B/C\n2,A\n3,\n4,D\n"}).labels.tolist() == [
        [1, 1, 1, -1],
        [1, 0, 0, -1],
        [0, 0, 0, 0],
        [-1, -1, -1, 1],
    ]


def test_one_name_under_two_parents_is_two_classes():
    taxonomy = read({"d.csv": "id,labels\n1,AI/Theory\n2,DB/Theory\n"}).taxonomy
    assert taxonomy.short_names == ("AI", "AI/Theory", "DB", "DB/Theory")
    with pytest.raises(WorkbenchError, match='"AI/Theory" or "DB/Theory"'):
        taxonomy.find("Theory")


def test_names_with_spaces_or_commas_stay_whole():
    names = ["Learning", "Machine Learning", "Speech, Sound and Music"]
    assert (
        list(read({"d.csv": pd.DataFrame({"id": [1, 2, 3], "labels": names}).to_csv(index=False)}).taxonomy.paths)
        == names
    )


def test_whatever_is_dropped_or_odd_is_counted():
    files = {
        "d.csv": "id,title,labels\n1,a,A\n1,b,B\n2,,A\n",
        "citations.csv": "source,target\n1,2\n1,2\n2,1\n1,1\n1,9\n",
        "t.csv": "class,parent\nA,X\nX,A\nZ,\n",
    }
    corpus = read(files)
    assert len(corpus.documents.links) == 2
    for words in (
        "repeated ids with other content, kept under new ids: 1 (1 (d.csv:3))",
        "self-links, dropped: 1",
        "repeated links, dropped: 1",
        "missing documents, dropped: 1",
        "empty text: 1",
        "no example: 1",
        "cycles",
    ):
        assert words in " ".join(corpus.warnings)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"d.csv": "id,title,labels\n1,a,A\n2,b, c,B\n"}, "d.csv, row 3: this row has 4 cells"),
        ({"d.csv": 'id,title,labels\n1,a,A\n2,"b,B\n3,c,C\n'}, "d.csv, row 3: a quotation mark"),
        ({"d.csv": "id,title,labels\n1,a,A\n,b,B\n"}, "d.csv, row 3: the id is empty"),
        ({"d.csv": "id,title,topic,category\n1,a,A,B\n"}, "are the labels in category or in topic"),
        ({"d.csv": table(), "c.csv": links(("a", "b"))}, "c.csv: which column cites the other"),
        ({"d.csv": table(), "c.csv": "source,target\n7,8\n"}, "c.csv: no link joins"),
        ({"d.csv": "id,labels\n1,T\n", "t.csv": "class,parent\nT,A\nT,B\n"}, "d.csv, row 2: T could mean A/T or B/T"),
        ({"d.csv": "id,labels\n1,A\n2,B\n3,A B\n4,Deep Nets\n"}, "d.csv, row 4: is “A B” one label or several"),
        ({"x.content": "a 1 0 A\nb 1 B\n"}, "x.content, row 2: this row has 1 word columns"),
        ({"d.jsonl": '{"id": 1}\n{"id": \n'}, "d.jsonl, row 2: this is not JSON"),
        ({"x": "1 1:1\n2 2:1\n1 x:y\n"}, "x, row 3: a row must read"),
        ({"d.png": b"\x89PNG\0\0\1\2\3"}, "d.png: it is a picture"),
        ({"d.csv": table().replace("Neural", "Neural\0")}, "d.csv: .* .line 4 holds a NUL character"),
        ({"c.csv": links()}, "no documents were found"),
    ],
)
def test_a_refusal_names_the_file_the_row_and_the_cause(files, words):
    with pytest.raises(DataError, match=words):
        read(files)


def test_guesses_can_be_corrected():
    files = {"d.csv": table(("code", "heading", "kind")), "c.txt": links(step=-1, sep=" ").partition("\n")[2]}
    corpus = read(files, id_column="code", text_columns=("heading",), label_columns=("kind",), direction="cited-first")
    assert content(corpus) == content(read(CLEAN))


def test_numeric_features_further_relations_and_no_ids():
    numeric = read({"d.csv": "size;code;class\n1,5;1;A\n2,5;2;B\n0,5;1;A\n4;2;B\n"})
    assert numeric.documents.ids == ("1", "2", "3", "4") and space_of(numeric).features.names == (
        "size",
    )  # code restates the class
    assert numeric.documents.numbers("size").tolist() == [1.5, 2.5, 0.5, 4]
    assert list(read({**CLEAN, "same author.csv": links()}).documents.relations) == ["Cite", "same_author"]


def test_any_script_tokenises_and_hasword_ignores_case():
    assert tokenise("Straße ΟΔΟΣ हिन्दी l'été") == ["strasse", "οδοσ", "हिन्दी", "l", "été"]
    documents = read({"d.csv": "id,title\n1,深度学习 of Neural Networks\n2,networks neural ПРИВЕТ\n"}).documents
    expected = {
        "学习": [1, 0],
        "Neural": [1, 1],
        "neural networks": [1, 0],
        "привет": [0, 1],
        "of": [1, 0],
        "net": [0, 0],
    }
    assert {word: Words(documents).holding(word).tolist() for word in expected} == expected


def test_text_options():
    corpus = read({"d.csv": "id,title,note\n1,the red fox,x\n2,red fox den,y\n"})

    def names(**options):
        return set(space_of(corpus.with_text(TextOptions(**{"columns": ("title",), **options}))).features.names)

    assert names() == {"the", "red", "fox", "den"}
    assert names(stop_words=True) == {"red", "fox", "den"}
    assert names(columns=("note",)) == {"x", "y"}
    assert names(word_pairs=True, min_frequency=2) == {"red", "fox", "red fox"}


def test_plurals_merge_only_with_a_singular_that_occurs():
    corpus = read({"d.csv": "id,title\n1,robots class\n2,robot lenses clas\n"})
    assert (
        space_of(corpus).features.names == ("clas", "class", "lenses", "robot")
        and space_of(corpus).points.sparse_part[:, [-1]].nnz == 2
    )
    assert space_of(corpus).words.holding("robots").tolist() == [True, False]


def test_bombs_are_refused(monkeypatch):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(LimitError, match="expands too far"):
        read({"g": f'<?xml version="1.0"?><!DOCTYPE g [<!ENTITY e0 "ha">{entities}]><graphml>&e9;</graphml>'})
    with pytest.raises(DataError, match="never read"):
        read({"g": '<?xml version="1.0"?><!DOCTYPE g [<!ENTITY e SYSTEM "beside.txt">]><graphml>&e;</graphml>'})
    with pytest.raises(LimitError, match="2,000 classes"):
        read({"d.csv": "id,labels\n" + "".join(f"{i},c{i}\n" for i in range(2001))})
    monkeypatch.setattr(sources, "MAX_UNPACKED_MB", 1)
    for packed in (gzip.compress(bytes(2**21)), zipped({"a": bytes(2**21)})):
        with pytest.raises(LimitError, match="may unpack to"):
            read({"a": packed})


@pytest.mark.parametrize("files", EVERY_FORMAT.values(), ids=EVERY_FORMAT)
def test_an_export_reads_back_the_same(files):
    corpus = read(files)
    again = read(corpus_tables(corpus))
    assert again.taxonomy.paths == corpus.taxonomy.paths and np.array_equal(again.labels, corpus.labels)
    assert (
        content(again)[::3] == content(corpus)[::3]
        and space_of(again).points.sparse_part.nnz == space_of(corpus).points.sparse_part.nnz
    )


def test_exported_formulas_stay_text_and_come_back_as_they_were():
    cells = ["=1+1", "+x", "-x", "@x", "'=y"]
    text = csv_text(pd.DataFrame({"id": cells, "=h": -0.5}))
    assert pd.read_csv(io.StringIO(text)).to_dict("list") == {"id": [f"'{cell}" for cell in cells], "'=h": [-0.5] * 5}
    assert list(read({"d.csv": text}).documents.ids) == cells


def test_labels_that_paths_cannot_say_export_as_columns():
    corpus = replace(read(CLEAN), labels=np.random.default_rng(0).choice([-1, 0, 1], (5, 4)).astype(np.int8))
    assert np.array_equal(read(corpus_tables(corpus)).labels, corpus.labels)


def test_a_subset_keeps_the_links_among_its_documents():
    assert content(read(CLEAN).subset(["Planning"], None, 0)) == (IDS[:2], TITLES[:2], [{"AI/Planning"}] * 2, LINKS[:1])


@pytest.mark.parametrize("files", EVERY_FORMAT.values(), ids=EVERY_FORMAT)
def test_fuzzed_files_give_only_our_errors(files):
    rng = np.random.default_rng(0)
    for attempt in range(80):
        name = list(files)[attempt % len(files)]
        with suppress(WorkbenchError):
            corpus = read(
                {**files, name: mutated(files[name].encode() if isinstance(files[name], str) else files[name], rng)}
            )
            assert corpus.labels.shape == (len(space_of(corpus).points), len(corpus.taxonomy))


def test_the_shipped_sample_is_what_the_generator_writes():
    assert all((SAMPLE_DATA / "papers" / name).read_text() == text for name, text in corpus_tables(generate()).items())


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("cora81", (11881, 81, 32714)),
        ("cora10", (4266, 10, 10484)),
        ("cora-hierarchy", (11881, 81, 32714)),
        ("linqs/cora.tgz", (2708, 7, 5429)),
        ("linqs/citeseer.zip", (3312, 6, 4591)),
        ("formats/arxiv_data.csv", (2000, 125, 0)),
        ("formats/annif", (6404, 131, 0)),
        ("formats/cora_ml.npz", (2995, 9, 8416)),
        ("formats/cora.graphml", (2708, 7, 5278)),
        ("formats/Information_Retrieval.gml", (457, 4, 1157)),
        ("formats/yeast_test.txt", (917, 14, 0)),
    ],
)
def test_real_corpora_load_and_train(real_data, path, counts):
    corpus = wb.load(real_data / path)
    assert (len(corpus), len(corpus.taxonomy), len(corpus.documents.links)) == counts
    run = wb.train(corpus.sample(1000), labelled=0.3, tune=False, iterations=10)
    by_chance = micro_f1(run.scored.predicted[::-1], run.corpus.labels[run.scored.rows])
    assert run.metrics["micro_f1"] > by_chance + 0.03


@pytest.mark.parametrize(
    ("cells", "options", "labels"),
    [
        (["[1, 0, 0]", "[0, 1, 1]"], {}, [{"0"}, {"1", "2"}]),
        (["[3 5]", "[5]"], {}, [{"3", "5"}, {"5"}]),
        (['{"A": 1, "B": 0}', '{"A": false, "B": true}'], {}, [{"A"}, {"B"}]),
        (["AI\nML", "ML"], {}, [{"AI", "ML"}, {"ML"}]),
        (["1", "1.0"], {}, [{"1"}, {"1"}]),
        (["math.AG", "cs.AI"], {"level_separator": "."}, [{"math/AG"}, {"cs/AI"}]),
        (["TCP/IP", "Web"], {"level_separator": "none"}, [{"TCP/IP"}, {"Web"}]),
    ],
)
def test_other_shapes_of_labels(cells, options, labels):
    assert (
        content(read({"d.csv": pd.DataFrame({"id": [1, 2], "labels": cells}).to_csv(index=False)}, **options))[2]
        == labels
    )


def test_lookalikes_are_not_misread():
    counts = {"d.csv": "id,title,labels,Cited by\n1,a,A,2\n2,b,B,\n3,c,A,1\n"}
    assert (
        len(read(counts).documents.links) == 0
        and len(read(counts, reference_columns=("Cited by",)).documents.links) == 2
    )
    assert len(read({"d.tsv": 'id\ttitle\tlabels\n1\t"Hello\tA\n2\tfoo\tB\n3\tthe 5"\tA\n'})) == 3
    assert read({"d.csv": ",text\n0,aa bb\n1,cc dd\n"}).documents.texts == ["aa bb", "cc dd"]
    assert read({"d.csv": "document,label\nthis is a whole sentence,A\n"}).documents.texts == [
        "this is a whole sentence"
    ]
    assert len(read({"d.csv": "id,from,to,body,label\n1,p,q,hello,A\n"})) == 1
    beside = {
        "out.csv": "id,labels,score:DB\nd5,DB,0.9\n",
        "classes.csv": "label,description\nDB,Databases\nAI,Thinking\n",
    }
    assert content(read({**CLEAN, **beside})) == content(read(CLEAN))
    by_id = read({"d.csv": "id,labels\n1,11\n", "t.csv": "id,name,parent_id\n10,Root,NULL\n11,Leaf,10\n"})
    assert by_id.taxonomy.paths == ("Root", "Root/Leaf") and by_id.labels.all()


def test_files_that_each_number_their_own_rows_are_never_merged():
    files = {"train.csv": "id,text,label\n0,aa,A\n", "test.csv": "id,text,label\n0,bb,B\n"}
    with pytest.raises(DataError, match="row 2: an earlier file has this id with another text"):
        read(files)
    assert content(read(files, id_column=""))[1:3] == (["aa", "bb"], [{"A"}, {"B"}])


def test_names_that_share_words_are_asked_about():
    with pytest.raises(DataError, match="one label or several"):
        read({"d.csv": 'id,labels\n1,"Physics, Applied"\n2,"Mathematics, Applied"\n'})


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_no_cell_becomes_a_formula_whichever_separator_a_spreadsheet_expects(separator):
    text = csv_text(pd.DataFrame({"title": ["title;=1+1", "tab\t=1+1", "comma,=1+1", "=1+1"]}))
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
    assert cells == ["title", "title;=1+1", "tab\t=1+1", "comma,=1+1", "'=1+1"]


def test_a_class_that_is_a_number_is_exported_as_one():
    assert csv_text(pd.DataFrame({"labels": ["-1", "+1", "-1+1"]})) == "labels\n-1\n+1\n'-1+1\n"


def test_word_vectors_keep_their_weights_through_an_export():
    rows = "1 1:0.5 7:0.125\n2 2:3 7:1\n1 3:0.3\n2 4:1 9:2\n"
    again = read(corpus_tables(read({"d.svm": rows}))).documents
    weights = pd.DataFrame(again.vectors.values.toarray(), columns=again.vectors.names)
    assert [row[row > 0].to_dict() for _, row in weights.iterrows()] == [
        {"w1": 0.5, "w7": 0.125},
        {"w2": 3, "w7": 1},
        {"w3": pytest.approx(0.3)},
        {"w4": 1, "w9": 2},
    ]
    assert again.vector_kind == "words" and not again.options.columns
