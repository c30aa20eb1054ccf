"""Folders and archives of files that are each a document, and the tables beside them."""

import unicodedata

import pandas as pd
import pytest

import workbench as wb
from tests.documents import TOPICS, pdf, pdf_of_lines, sentences, word, zipped
from tests.files.exports import invent, wos_plain
from tests.files.files import CLEAN, IDS
from tests.making import read
from workbench.errors import DataError
from workbench.files import sources

TEXTS = {
    f"{topic}/{number}": sentences(TOPICS[topic], 3, number) for topic in ("Garden", "Space") for number in range(3)
}
FOLDERS = {f"{name}.txt": text for name, text in TEXTS.items()}
FLAT = {"a.pdf": pdf(TEXTS["Garden/0"]), "b.docx": word(TEXTS["Space/0"]), "c.md": TEXTS["Space/1"]}


def labels(corpus):
    paths = corpus.taxonomy.paths
    listed = ([paths[at] for at in row.nonzero()[0]] for row in corpus.most_specific(corpus.labels > 0))
    return dict(zip(corpus.documents.ids, map(";".join, listed), strict=True))


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def test_folders_are_classes_however_they_come(tmp_path):
    expected = {name: name.partition("/")[0] for name in FOLDERS}
    folder = write(tmp_path / "corpus", FOLDERS | {".DS_Store": b"\0"})
    one_zip_each = {
        f"{topic}.zip": zipped({f"{number}.txt": TEXTS[f"{topic}/{number}"] for number in range(3)})
        for topic in ("Garden", "Space")
    }
    ways = [
        wb.load(folder),
        wb.load(folder / "Garden", folder / "Space"),
        read({"c.zip": zipped(FOLDERS)}),
        read(one_zip_each),
    ]
    for corpus in ways:
        assert (labels(corpus), corpus.documents.texts, corpus.warnings) == (expected, list(TEXTS.values()), ())


def test_the_bbc_folders(real_data):
    corpus = wb.load(real_data / "formats/bbc-folders.zip")
    assert len(corpus) == 195
    assert all(name.split("/")[1] == label for name, label in labels(corpus).items())
    assert len(corpus.taxonomy) == 5


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["top/A/x/1.md", "top/A/y/2.md", "top/B/3.md"], ["A/x", "A/y", "B"]),
        (["top/1.md", "top/2.md"], ["", ""]),
        (["1.md", "A/2.md", "B/3.md"], ["", "", ""]),
        (["0/a.md", "1/a.md", "Unlabelled/a.md"], ["0", "1", ""]),
        (["a, b; c/1.md", "d e/2.md"], ["a, b; c", "d e"]),
        (["news/49960", "talk/49961"], ["news", "talk"]),
        (["A/Notice of a meeting.md", "B/License agreement.md"], ["A", "B"]),
    ],
)
def test_which_folders_are_classes(names, expected):
    corpus = read({"c.zip": zipped(dict(zip(names, TEXTS.values(), strict=False)))})
    assert labels(corpus) == dict(zip(names, expected, strict=True))


def test_a_level_of_folders_can_be_left_out():
    files = {f"{part}/{topic}/1.md": part + topic + "." for part in ("test", "train") for topic in "AB"}
    assert list(labels(read(files, columns={"folder": "kept for rules"})).values()) == ["A", "B", "A", "B"]


def test_names_as_a_mac_packs_them():
    name = unicodedata.normalize("NFD", "Küche").encode()
    stand_in = b"K" * len(name)
    archive = zipped({f"{stand_in.decode()}/1.md": "Some words.", "Hof/2.md": "Other words."}).replace(stand_in, name)
    assert set(read({"c.zip": archive}).taxonomy.paths) == {"Küche", "Hof"}


def test_among_prose_a_text_that_resembles_data_is_a_document():
    odd = {"Garden/list.txt": "roses\ntulips", "Space/json.txt": "[1] A note on comets", "Space/t.txt": "a\tb\nc\td"}
    assert set(read(FOLDERS | odd).documents.ids) == {*FOLDERS, *odd}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_files_in_any_encoding(encoding):
    written = "Die Gärtnerin düngt die Rosen, später gießt sie.\r\n\r\nDas wäre schön für die Blüten."
    corpus = read({"a.txt": written.encode(encoding), "b.txt": TEXTS["Space/0"]})
    assert corpus.documents.texts[0] == written.replace("\r", "")


@pytest.mark.parametrize(
    "names",
    [("a.pdf", "b.docx"), ("a", "b"), ("A.PDF", "files/b.docx"), (r"C:\Users\me\files\a.pdf", "./files/b.docx")],
)
@pytest.mark.parametrize("heading", ["file", "Dateiname", "id"])
def test_a_table_adds_labels_and_columns_by_any_spelling_of_the_names(names, heading):
    table = f"year,{heading},label\n2001,{names[0]},Garden\n2002,{names[1]},Space\n2003,lost.pdf,Space\n"
    corpus = read({f"files/{name}": content for name, content in FLAT.items()} | {"labels.csv": table})
    assert labels(corpus) == {"files/a.pdf": "Garden", "files/b.docx": "Space", "files/c.md": ""}
    assert corpus.documents.columns["year"] == ("2001", "2002", "")
    assert (corpus.documents.options.columns, corpus.documents.options.numbers) == (("text",), ())
    assert "labels.csv: rows that name none of the files: 1 (lost.pdf)" in corpus.warnings


@pytest.mark.parametrize(
    "tables",
    [
        {"links.csv": "source,target\na.pdf,b\n"},
        {"about.csv": "file,references\na.pdf,b.docx\nb.docx,\n"},
        {"about.csv": "id,file,title\nP1,a.pdf,One\nP2,b.docx,Two\n", "citations.csv": "source,target\nP1,P2\n"},
    ],
)
def test_links_between_files(tables):
    documents = read(FLAT | tables).documents
    assert len(documents) == 3
    assert [[documents.ids[end] for end in link] for link in documents.links] == [["a.pdf", "b.docx"]]


def test_a_name_that_fits_two_files_labels_neither():
    corpus = read(FOLDERS | {"more.txt": "file\tlabel\n0.txt\tOld\nSpace/1.txt\tNew\n"})
    assert {name: own for name, own in labels(corpus).items() if ";" in own} == {"Space/1.txt": "New;Space"}
    assert any("fits several files" in note and "0.txt" in note for note in corpus.warnings)


def test_every_bad_file_is_named_with_its_cause_and_the_rest_load():
    bad = {
        "scanned": {f"scan{number}.pdf": pdf_of_lines([[]]) for number in range(5)},
        "locked": {"locked.pdf": pdf("Secret", password="x"), "locked.docx": b"\xd0\xcf\x11\xe0" + bytes(600)},
        "damaged": {"cut.pdf": FLAT["a.pdf"][:300], "cut.docx": FLAT["b.docx"][:900], "sheet.docx": zipped({"a": "b"})},
        "empty": {"nothing.txt": b""},
        "save it as .docx": {"old.doc": b"\xd0\xcf\x11\xe0" + bytes(600), "page.html": "<html>Hello</html>"},
    }
    table = {"labels.csv": "file,label\na.pdf,A\ncut.pdf,B\n"}
    corpus = read(FLAT | table | {name: content for files in bad.values() for name, content in files.items()})
    assert set(corpus.documents.ids) == set(FLAT)
    for cause, files in bad.items():
        assert all(any(name in note and cause in note for note in corpus.warnings) for name in files)
    with pytest.raises(DataError, match=r"scan0\.pdf was skipped, as it is scanned"):
        read(bad["scanned"])


def test_files_beside_a_corpus_that_does_not_name_them_are_not_documents():
    beside = {"paper.pdf": FLAT["a.pdf"], "notes.txt": TEXTS["Space/0"], "more notes.txt": TEXTS["Space/1"]}
    corpus = read(CLEAN | beside)
    assert list(corpus.documents.ids) == IDS
    assert any("paper.pdf" in note for note in corpus.warnings)
    assert len(read(beside | {"savedrecs.txt": wos_plain(invent(5))})) == 5
    assert len(read(CLEAN | beside, roles={"document files": "documents"})) == len(IDS) + len(beside)


def test_the_parts_of_word_files_do_not_count_as_files(monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILES", 5)
    assert len(read({"c.zip": zipped({f"{number}.docx": word(f"Text {number}") for number in range(4)})})) == 4


def test_reading_shows_progress_and_new_files_can_be_labelled(tmp_path):
    steps = []
    corpus = wb.load(write(tmp_path / "corpus", FOLDERS), progress=steps.append)
    assert [step.fraction for step in steps] == [done / 6 for done in range(6)]
    new = write(tmp_path / "new", {"x.pdf": pdf(" ".join(TOPICS["Space"]))})
    table = wb.predict(wb.train(corpus, tune=False), new / "x.pdf")
    assert table[["id", "labels"]].values.tolist() == [["x.pdf", "Space"]]


ROWS = "".join(f"{number},Text number {number},{'AB'[number % 2]}\n" for number in range(1, 13))
TABLE = f"id,text,label\n{ROWS}"


@pytest.mark.parametrize(
    ("files", "links"),
    [
        ({"d.txt": f"Exported on Monday\n{TABLE}"}, 0),
        ({"d.csv": TABLE, "graph.txt": "# A graph of papers\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n"}, 2),
        ({"d.csv": TABLE, "taxonomy.txt": "class\nA\nB\nOf three words\n"}, 0),
        (
            {"d.csv": TABLE, "1.pdf": FLAT["a.pdf"], "notes/2.txt": TEXTS["Space/0"], "a.md": "On A.", "b.md": "On B."},
            0,
        ),
    ],
)
def test_tables_stay_tables(files, links):
    corpus = read(files)
    assert (len(corpus), len(corpus.documents.links)) == (12, links)
    assert not any("taxonomy.txt" in note for note in corpus.warnings)


@pytest.mark.parametrize(
    "stray",
    [
        {"refs.bib": "@book{a, title = {A book}}"},
        {"package.json": '{"name": "x", "description": "Some words"}'},
        {"README_data.txt": "About the data.", "LICENSE-MIT": "You may use it."},
    ],
)
def test_a_stray_file_is_named_and_displaces_nothing(stray):
    more = {"Garden/opera.txt": "Race, Class, Text, and Opera\n\nAn essay.", "Space/notice.txt": "A comet is near."}
    corpus = read(FOLDERS | more | stray)
    assert labels(corpus) == {name: name.partition("/")[0] for name in FOLDERS | more}
    assert all(any(name in note for note in corpus.warnings) for name in stray)


def test_a_tables_index_is_not_taken_for_the_names():
    files = {f"{number}.md": text for number, text in enumerate(TEXTS.values())}
    for suffix in (".md", ""):
        rows = "".join(f"{at},{5 - at}{suffix},Class{5 - at}\n" for at in range(6))
        assert labels(read(files | {"t.csv": f",name,label\n{rows}"})) == {name: f"Class{name[0]}" for name in files}
    with pytest.raises(DataError, match="in one or in other"):
        read(files | {"t.csv": f"one,other,label\n{rows}"})
    assert labels(read(files | {"t.csv": f"one,other,label\n{rows}"}, id_column="other"))["0.md"] == "Class0"


@pytest.mark.parametrize("layout", ["{}.zip", "{}/batch.zip", "news.{}.zip"])
def test_archives_in_an_archive_keep_their_classes(layout):
    inner = {layout.format(topic): zipped({"0.txt": TEXTS[f"{topic}/0"]}) for topic in ("Garden", "Space")}
    first, second = labels(read({"all.zip": zipped(inner)})).values()
    assert "Garden" in first and "Space" in second


def test_files_of_two_words_are_documents():
    files = {f"{name}/{number}.txt": text for number in range(3) for name, text in (("A", "Great fun"), ("B", "Dull"))}
    assert set(read(files).documents.ids) == set(files)


def test_frames_and_a_taxonomy_add_to_files(tmp_path):
    folder = write(tmp_path, FLAT)
    frames = {
        "documents": pd.DataFrame({"file": ["a.pdf"], "labels": ["Garden"]}),
        "links": pd.DataFrame({"source": ["a"], "target": ["b"]}),
        "taxonomy": pd.DataFrame({"class": ["Garden", "Space"], "description": ["Plants", "Stars"]}),
    }
    from_frames = wb.load(folder, **frames)
    from_files = wb.load(write(folder, {f"{name}.csv": own.to_csv(index=False) for name, own in frames.items()}))
    for corpus in (from_frames, from_files):
        assert labels(corpus) == {"a.pdf": "Garden", "b.docx": "", "c.md": ""}
        assert (corpus.taxonomy.paths, corpus.documents.links.tolist()) == (("Garden", "Space"), [[0, 1]])
