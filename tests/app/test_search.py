"""A search for an id lists that very thing first."""

import pytest

from tests.app.test_keeping_work import find
from tests.making import read


@pytest.mark.parametrize(
    ("query", "first"), [("35", ["35"]), (" 35 ", ["35"]), ("P35", ["P35", "p35"]), ("q35", ["Q35"])]
)
def test_the_data_page_lists_the_typed_id_before_more_matches_than_it_can_show(project, visit, query, first):
    ids = [*(f"p35q35-{number}" for number in range(600)), "p35", "P35", "Q35", "35"]
    rows = [f"{name},some words,{'AB'[place % 2]}" for place, name in enumerate(ids)]
    project.set_corpus(read({"documents.csv": "\n".join(["id,title,labels", *rows])}))
    page = visit("data")
    find(page.text_input, "Search the documents").set_value(query).run()
    listed = next(table.value for table in page.dataframe if "split" in table.value)
    assert list(listed["id"][: len(first) + 1]) == [*first, "p35q35-0"]


@pytest.mark.parametrize("query", ["Person7", "person7"])
def test_relations_list_the_tuples_of_the_typed_id_before_likelier_ones(project, studio, query):
    facts = "near(Person70, Person71)\nfar(Person70, Person71)\nfar(Person7, Person8)\nfar(Person9, Person7)\nfar(Person8, Person9)"
    project.set_corpus(read({"facts": facts}), "learn r(x, y) where far(x, y)\nforall x, y: near(x, y) -> r(x, y)")
    *exact, other = (
        tuple(item["ids"]) for item in studio.view(tuples="ranked", query=query)["relation"]["tuples"]["items"]
    )
    assert sorted(exact) == [("Person7", "Person8"), ("Person9", "Person7")]
    assert other == ("Person70", "Person71")
