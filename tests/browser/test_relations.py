"""From a file of facts to a learned relation, its reasons and a question, with no formula typed but the question."""

import re

from playwright.sync_api import expect

PREDICATES = "student(person)\nprofessor(person)\nwrote(person, title)\nadvisedBy(person, person)\n"
FACTS = "".join(
    f"student(s{n})\nprofessor(p{n})\nwrote(s{n}, t{n})\nwrote(p{n}, t{n})\n"
    + (f"advisedBy(s{n}, p{n})\n!advisedBy(s{n}, p{n + 1})\n" if n < 5 else "")
    for n in range(6)
)


def choose(visitor, label, nth, option):
    """In one of the form's boxes that share a label."""
    boxes = visitor.page.get_by_test_id("stSelectbox").filter(has=visitor.page.get_by_label(label, exact=True))
    return visitor.choose(label, option, boxes.nth(nth))


def test_facts_to_a_learned_relation(visitor, tmp_path):
    page = visitor.page
    (tmp_path / "predicates").write_text(PREDICATES)
    (tmp_path / "school.facts").write_text(FACTS)
    visitor.open("data").upload(tmp_path / "predicates", tmp_path / "school.facts").see("34 facts")
    visitor.click("Use this corpus").see("Choose a predicate to learn").settle()

    visitor.click("Learn a predicate").choose("Predicate", "advisedBy").see("144 candidates")
    choose(visitor.click("Condition"), "Condition", 0, "student")
    choose(visitor.click("Condition"), "Condition", 1, "professor").see("no candidates")
    visitor.choose("Argument 1 of professor: person", "y").see("36 candidates")
    visitor.click("Save rule").see("Added advisedBy").idle().click("Ranked").see("advisedBy: 36 candidates")

    visitor.click("+ Add a rule")
    for row in range(2):
        choose(visitor.click("Condition", page.locator(".st-key-form-if")), "Condition", row, "wrote")
    choose(visitor, "Condition", 2, "advisedBy")
    visitor.choose("Argument 2 of advisedBy: person", "y").see("y is in the domain title")
    visitor.choose("Argument 2 of advisedBy: person", "z")
    choose(visitor, "Argument 1 of wrote: person", 1, "z").see("24 groundings")
    visitor.type("Name", "coauthors").click("Save rule").idle().see("Average precision")

    changed = page.get_by_role("region", name="Tuples").locator(".item")
    expect(page.locator(".change")).to_have_text(f"Added coauthors: {changed.count()} changed")
    found = changed.filter(has_text="advisedBy(s5, p5)")
    expect(found).to_contain_text("false →true")
    expect(page.get_by_role("button", name="Train")).to_have_count(0)
    found.click()
    visitor.see("wrote(s5, t5) and wrote(p5, t5) -> advisedBy(s5, p5)").see("pushes it up")
    expect(visitor.click("Graph").plot("graph")).to_contain_text("predicted")
    expect(visitor.click("Curve").plot("curve")).to_contain_text("with rules")

    visitor.click("Ask").type("Question", 'exists p: advisedBy("s5", p)')
    assert float(page.get_by_text("Truth: ").inner_text().removeprefix("Truth: ")) > 0.9
    visitor.type("Question", "advisedBy(s, p)").see("of 144 bindings")

    visitor.click("coauthors").click("Full form").click("any of these")
    visitor.choose("Norm", "product", page.get_by_role("dialog")).click("Save rule")
    expect(visitor.idle().page.locator(".change")).to_contain_text("Changed coauthors")
    expect(changed.first).to_contain_text("false →true")
    assert re.search(r"wrote\(x, y\) or wrote\(z, y\) -> advisedBy\(x, z\) with .*norm=product", visitor.rules_text())
    expect(visitor.go("Data").plot("schema")).to_contain_text("wrote(person, title)")
