import io

import pandas as pd
import pytest
from playwright.sync_api import expect
from rdflib import Graph

from workbench.files.export import zipped
from workbench.logic.rulebook import Rulebook
from workbench.resources import SAMPLE_DATA
from workbench.storage.ontologies import SAMPLE


def file(name, content):
    return {
        "name": name,
        "mimeType": "application/octet-stream",
        "buffer": content.encode() if isinstance(content, str) else content,
    }


@pytest.mark.parametrize("corpus", ["cora", "sample"])
def test_upload_add_a_rule_change_its_norm_train_and_refresh(visitor, request, corpus):
    if corpus == "cora":
        upload, size, name = request.getfixturevalue("real_data") / "linqs/cora.tgz", "2,708", "Theory"
    else:
        upload, size, name = (
            file("sample.zip", zipped({path.name: path.read_bytes() for path in (SAMPLE_DATA / "papers").iterdir()})),
            "1,000",
            "Vision",
        )
    visitor.open("data").upload(upload).see(f"{size} documents").click("Use this corpus")
    visitor.go("Studio").click("+ Add a rule")
    dialog = visitor.page.get_by_role("dialog")
    visitor.choose("Class", name, dialog).type("Name", "mine").click("Save rule").see("Added mine")
    visitor.page.locator(".class", has_text=name).locator(".chip button").first.click()
    visitor.pick("Norm", "product").see(f"then x is in {name}.")
    f1 = visitor.go("Runs").train()
    assert f1 > 0.75

    visitor.page.reload()
    assert float(visitor.settle().metric("Micro-F1")) == f1
    assert len(pd.read_csv(io.BytesIO(visitor.click("Predictions").download("Download all predictions")))) == int(
        size.replace(",", "")
    )
    assert visitor.go("Data").metric("Documents") == size
    assert f"-> {name}(x) with norm=product" in visitor.go("Studio").rules_text()
    visitor.click("Undo").go("Runs").see("This result is out of date")


def test_find_a_fixed_document_read_why_accept_a_suggestion_and_retrain(visitor):
    visitor.open().click("Open the Studio").click("Save run").see("What each ingredient added")
    visitor.open("studio").click("All").click("Map").idle().pick("Colour by", "Fixed or broken by rules")
    row = visitor.click_point("graph", "fixed by the rules")
    visitor.see(f"p{row + 1} · validation").see("From rules").page.get_by_text("Rules that speak of it here").click()
    visitor.see("truth 0.")
    visitor.click("Ideas").page.locator(".idea").first.click()
    visitor.settle().go("Runs").see("Since it was made: added")
    visitor.train()
    expect(visitor.page.get_by_text("out of date")).to_have_count(0)


def test_the_form_builds_groups_and_quantifiers_and_every_pattern_saves(visitor):
    visitor.open("studio").click("Text").pick("Preset", "None").click("Rules")
    for pattern in (
        "Subclass",
        "Linked documents agree",
        "Exclusive classes",
        "At least one",
        "Balance",
        "Transductive",
    ):
        visitor.click("+ Add a rule").click(pattern).click("Save rule")
    visitor.click("+ Add a rule").click("Subclass").click("Group").click("none of these")
    visitor.choose("Condition", "cites").choose("y stands for", "some document").click("Save rule").click("Text")
    text = visitor.page.locator("textarea").input_value()
    assert len(Rulebook.read(text).entries) == 7
    assert "forall x: (exists y: not (Cite(x, y) or (Learning(x) or Planning(x)))) -> AI(x)" in text
    visitor.type("Rules as text", text + "# kept\nforall x: Plannig(x)\n").see("did you mean Planning?")
    expect(visitor.page.locator(".line .wrong")).to_have_text("Plannig")
    visitor.click("Rules").page.locator(".rule", has_text="⚠").first.click()
    visitor.see("left out until it is mended").see("kept").click("Delete")
    assert "Plannig" not in visitor.rules_text()


def test_a_coin_toss_is_asked_and_a_failed_upload_changes_nothing(visitor):
    visitor.open("data").upload(file("d.csv", "id,title,labels\n1,a,A\n2,b,B\n"), file("c.csv", "p,q\n1,2\n")).see(
        "which column cites the other"
    )
    visitor.choose("Link direction", "cited-first").see("q cites p").click("Discard")
    assert visitor.metric("Documents") == "1,000"


def test_an_experiment_fills_in_and_exports(visitor):
    visitor.open("data").choose("Pick a corpus", "Toy (synthetic)").click("Load").see("Corpus: toy")
    visitor.go("Runs").see("Training on 6 of 30 labels")
    visitor.go("Experiments").click("Methods").see("Shares labelled")
    visitor.type("Repeats", "2").see("32 of 32 runs to do").click("Run").see("A closer look").see(
        "paired t-test"
    ).settle()
    assert len(pd.read_csv(io.BytesIO(visitor.download("CSV")))) == 32
    assert b"Settings and seeds" in visitor.download("HTML report")


def test_from_an_ontology_upload_to_an_exported_assertion(visitor):
    visitor.open("ontology").see("induced assertions").page.get_by_text("Open another").click()
    visitor.upload(
        file("park.ttl", SAMPLE.read_text() + ":Puma a :Mammal, :Clawed, :Stalker ; :livesIn :Forest .")
    ).click("Reason").see("75 individuals")
    visitor.settle().type("Concept", "Carnivore").choose("Individual", "Puma").see("Induced member")
    assert (
        Graph()
        .parse(data=visitor.download("Turtle"))
        .query("ASK { <http://example.org/zoo#Puma> a <http://example.org/zoo#Carnivore> }")
        .askAnswer
    )
    visitor.click("Open as a corpus, in a new project").see("Corpus: park").see("subclass_1")
