"""Which rows are documents, and which labels each has. No label that was given is lost."""

import json

import pandas as pd
import pytest

import workbench as wb
from tests.files.files import written
from tests.files.test_other_tools import labels
from tests.making import read
from workbench.errors import DataError
from workbench.files.readers.split_file import read_split
from workbench.files.sources import Source


def notes(corpus):
    return " ".join(corpus.warnings)


def lines(*rows):
    return {"a.jsonl": "\n".join(map(json.dumps, rows))}


def prodigy(number, answer, **task):
    return {"text": f"text {number}", "_input_hash": number, "answer": answer, **task}


def test_a_rejected_label_is_a_no():
    corpus = read(
        lines(
            prodigy(1, "accept", label="A"),
            prodigy(2, "reject", label="A"),
            prodigy(2, "accept", label="B"),
            prodigy(3, "ignore", label="A"),
            prodigy(4, "accept", accept=[], options=[{"id": "A"}, {"id": "B"}]),
        )
    )
    assert corpus.labels.tolist() == [[1, -1], [-1, 1], [0, 0], [-1, -1]]


def test_one_rejection_changes_no_other_documents_labels():
    accepted = [prodigy(at, "accept", label=label) for at, label in enumerate(["Sci/Space", "Sci/Bio", "Art"])]
    alone = read(lines(*accepted))
    beside = read(lines(*accepted, prodigy(9, "reject", label="Art")))
    leaves = alone.taxonomy.members("leaves")
    assert beside.labels[:3, leaves].tolist() == alone.labels[:, leaves].tolist()
    assert labels(beside)[:3] == labels(alone)


def test_accepting_two_classes_in_two_sessions_gives_both():
    assert labels(read(lines(*(prodigy(1, "accept", label=name, _session_id=name) for name in "AB")))) == ["A;B"]


def test_a_task_that_was_never_answered_is_unlabelled():
    waiting = {"text": "text 3", "_input_hash": 3, "label": "A"}
    corpus = read(lines(prodigy(1, "accept", label="A"), prodigy(2, "reject", label="A"), waiting))
    assert corpus.labels.tolist() == [[1], [-1], [0]]
    done = {"id": 1, "data": {"text": "moss"}, "annotations": [{"result": [{"value": {"choices": ["A"]}}]}]}
    corpus = read(lines(done, {"id": 2, "data": {"text": "gear"}}))
    assert (corpus.documents.texts, labels(corpus)) == (["moss", "gear"], ["A", ""])


def test_rejected_texts_are_not_predicted():
    tasks = [
        {**prodigy(at, answer, label="Space"), "text": f"{words} weekly note{at}"}
        for at, (words, answer) in enumerate([("comet orbit", "accept"), ("hedge roses", "reject")] * 8)
    ]
    run = wb.train(read(lines(*tasks)), tune=False)
    assert run.labels["labels"].tolist() == ["Space", "(none)"] * 8


ANSWERS = {
    "agreed": [["A"], ["A"]],
    "outvoted": [["A"], ["B"], ["B"]],
    "tied": [["A"], ["B"]],
    "both": [["A", "B"], ["A", "B"], ["A"]],
    "commonest": [["A"], ["A"], ["B"], ["C"]],
}
BY_ANNOTATOR = [(name, who, answer) for name, answers in ANSWERS.items() for who, answer in enumerate(answers)]
ANNOTATED = {
    "a file for each annotator": {
        f"{own}.csv": "id,text,label,coder\n"
        + "".join(f"{name},{name},{';'.join(answer)},u{who}\n" for name, who, answer in BY_ANNOTATOR if who == own)
        for own in range(4)
    },
    "Label Studio's JSON": lines(
        *(
            {
                "id": name,
                "data": {"text": name},
                "annotations": [{"result": [{"value": {"choices": answer}}]} for answer in answers],
            }
            for name, answers in ANSWERS.items()
        )
    ),
    "Label Studio's CSV": {
        "a.csv": "annotation_id,annotator,id,label,text\n"
        + "".join(
            f"{at},{who},{name},{';'.join(answer)},{name}\n" for at, (name, who, answer) in enumerate(BY_ANNOTATOR)
        )
    },
    "Prodigy": lines(
        *(prodigy(name, "accept", accept=answer, _annotator_id=f"u{who}") for name, who, answer in BY_ANNOTATOR)
    ),
    "a row for each label": {
        "a.csv": "id,text,label,coder\n"
        + "".join(f"{name},{name},{label},u{who}\n" for name, who, answer in BY_ANNOTATOR for label in answer)
    },
}


@pytest.mark.parametrize("files", ANNOTATED.values(), ids=ANNOTATED)
def test_annotators_vote(files):
    corpus = read(files)
    assert labels(corpus) == ["A", "B", "", "A;B", "A"]
    assert "as most of them chose: 3 (outvoted, both, commonest)" in notes(corpus)
    assert "no majority, left open: 1 (tied)" in notes(corpus)


def test_annotators_vote_on_yes_or_no():
    answers = ["accept", "reject", "reject"]
    corpus = read(lines(*(prodigy(1, answer, label="A", _annotator_id=f"u{at}") for at, answer in enumerate(answers))))
    assert corpus.labels.tolist() == [[-1]]


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("id,text,label\nd4,a,A\nd5,b,A\n", "id,text,label\nd4,a,A\nd5,b,B\n", "d5"),
        ("id,text,class:A,class:B\nd4,a,1,0\nd5,b,1,0\n", "id,text,class:A,class:B\nd5,b,0,1\n", "d5"),
        ("text,label\na,A\nb,A\n", "title,label\na,A\nb,B\n", "2"),
    ],
)
def test_files_that_disagree_keep_both_labels_and_say_so(first, second, name):
    corpus = read({"1.csv": first, "2.csv": second})
    assert (corpus.documents.texts, labels(corpus)) == (["a", "b"], ["A", "A;B"])
    assert f"different labels in different places, and have them all: 1 ({name})" in notes(corpus)


def test_a_repeated_id_loses_neither_a_document_nor_a_label():
    corpus = read({"d.csv": "id,text,label,seen\n1,moss,A,May\n1,gear,B,May\n1,moss,C,June\n"})
    assert (corpus.documents.texts, labels(corpus)) == (["moss", "gear"], ["A;C", "B"])
    assert corpus.documents.columns["seen"] == ("May", "May")


SURVEY = [
    ["StartDate", "Finished", "ResponseId", "Q1", "Q2"],
    ["Start Date", "Finished", "Response ID", "Which team?", "What could we do better?"],
    [json.dumps({"ImportId": name}) for name in ("startDate", "finished", "_recordId", "QID1", "QID2_TEXT")],
    ["2024-01-02", "True", "R_1", "Sales", "Answer the phone much sooner"],
    ["2024-01-02", "False", "R_2", "Support", "Explain the bill a bit better"],
    ["2024-01-03", "True", "R_3", "Sales", "Open the shop on Saturdays"],
]


@pytest.mark.parametrize("options", [{}, {"text_columns": "Q2", "label_columns": "Q1"}])
def test_a_surveys_further_headers_are_no_documents(options):
    sheet = written(lambda file: pd.DataFrame(SURVEY[:2] + SURVEY[3:]).to_excel(file, header=False, index=False))
    for files in ({"s.csv": pd.DataFrame(SURVEY).to_csv(header=False, index=False)}, {"s.xlsx": sheet}):
        corpus = read(files, **options)
        assert (corpus.documents.ids, labels(corpus)) == (("R_1", "R_2", "R_3"), ["Sales", "Support", "Sales"])
        assert corpus.documents.texts == [row[-1] for row in SURVEY[3:]]


@pytest.mark.parametrize(
    "ending", ["Total,,,3.5", "TOTAL:,,,", ",Grand total,,3.5", "Summe,,,3.5\nAverage,,,1.75", "Total,2,2,3.5"]
)
def test_a_row_of_totals_is_no_document(ending):
    corpus = read({"d.csv": f"id,title,labels,score\np1,moss,A,1.5\np2,gear,B,2\n{ending}\n"})
    assert (corpus.documents.ids, corpus.taxonomy.paths) == (("p1", "p2"), ("A", "B"))


@pytest.mark.parametrize(
    "text",
    [
        "text,label\nmoss,1\ngear,0\nTotal,1\n",
        "text,label\nmoss,A\ngear,B\nTotal,\n",
        "id,title,label\n1,moss,A\n2,gear,B\n3,Total,\n",
    ],
)
def test_a_document_may_be_called_total(text):
    assert read({"d.csv": text}).documents.texts == ["moss", "gear", "Total"]


@pytest.mark.parametrize("year", ["PubYear", "Year"], ids=["Dimensions", "a table like it"])
def test_a_column_with_gaps_is_no_id_and_a_journal_is_no_text(year):
    corpus = read(
        {
            "d.csv": f"Publication ID,PMID,Title,Source title,{year}\n"
            "pub.1,11,Beans,Letters of the Garden Society,2020\npub.2,,Comets,Annals of the Night Sky,2021\n"
        }
    )
    assert (corpus.documents.ids, corpus.documents.texts) == (("pub.1", "pub.2"), ["Beans", "Comets"])


DOIS = ["10.5555/AB.0", "10.5555/0012(2002)083[1421:AB]2.0.CO;2", "10.5555/AB.2"]


@pytest.mark.parametrize(
    "spell", [str.lower, "https://doi.org/{}".format, "doi:{}".format], ids=["case", "url", "doi:"]
)
def test_a_doi_is_one_id_however_it_is_spelled(spell):
    references = ["", spell(DOIS[0]), f"{spell(DOIS[0])}; {spell(DOIS[1])}"]
    documents = pd.DataFrame({"id": DOIS, "title": ["a", "b", "c"], "references": references})
    own_labels = pd.DataFrame({"id": map(spell, DOIS), "labels": ["A", "B", "A"]})
    corpus = read({"d.csv": documents.to_csv(index=False), "l.csv": own_labels.to_csv(index=False)})
    assert (list(corpus.documents.ids), labels(corpus)) == (DOIS, ["A", "B", "A"])
    assert corpus.documents.links.tolist() == [[1, 0], [2, 0], [2, 1]]
    split = read_split(Source("s.csv", f"id,split\n{spell(DOIS[2])},test\n".encode()), corpus)
    assert split.roles.nonzero()[0].tolist() == [2]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"citations.csv": "source,target\n1,2\n"}, "citations.csv holds only links, which must come together with"),
        ({"cora.cites": "1\t2\n2\t3\n"}, "cora.cites holds only links"),
        ({"taxonomy.csv": "class,parent\nA,B\n"}, "taxonomy.csv holds only classes"),
        ({"split.csv": "id,split\n1,train\n"}, "split.csv was skipped, as it is a split"),
        ({"d.csv": "id,title\n"}, "d.csv has no rows"),
        ({"knows_obs.txt": "0\t1\n1\t2\n", "knows_targets.txt": "0\t2\n"}, "PSL"),
        ({"ind.cora.x": b"\x80\x02cscipy\0", "ind.cora.test.index": "2692\n2532\n"}, "Planetoid"),
    ],
)
def test_files_without_documents_are_told_what_they_are(files, cause):
    with pytest.raises(DataError, match=cause):
        read(files)


def test_short_texts_at_the_top_and_foot_are_documents():
    text = "text,stars,label\n(laughs),,\nGreat food,5,pos\nAwful place,1,neg\nGood,4,pos\nAverage,3,\n"
    assert read({"d.csv": text}).documents.texts == ["(laughs)", "Great food", "Awful place", "Good", "Average"]


def test_links_are_not_matched_to_row_numbers_in_place_of_ids_with_a_gap():
    files = {"d.csv": "paper_id,title\n10,Beans\n,Comets\n1,Dust\n2,Pears\n", "citations.csv": "source,target\n1,2\n"}
    with pytest.raises(DataError, match="paper_id has gaps"):
        read(files)


def test_a_table_with_its_own_ids_is_not_taken_for_openalex():
    corpus = read({"d.csv": "id,Title,Citation count,Open access,references\na,Beans,3,yes,b\nb,Comets,4,no,\n"})
    assert (corpus.documents.ids, corpus.documents.links.tolist()) == (("a", "b"), [[0, 1]])
