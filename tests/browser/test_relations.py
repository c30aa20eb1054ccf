"""From a file of facts to a learned relation, its reasons and a question, with no formula typed but the question."""

from playwright.sync_api import expect

PREDICATES = "student(person)\nprofessor(person)\nwrote(person, title)\nadvisedBy(person, person)\n"
FACTS = "".join(
    f"student(s{n})\nprofessor(p{n})\nwrote(s{n}, t{n})\nwrote(p{n}, t{n})\n"
    + (f"advisedBy(s{n}, p{n})\n!advisedBy(s{n}, p{n + 1})\n" if n < 5 else "")
    for n in range(6)
)


def test_facts_to_a_learned_relation(visitor, tmp_path):
    (tmp_path / "predicates").write_text(PREDICATES)
    (tmp_path / "school.facts").write_text(FACTS)
    visitor.open("data").upload(tmp_path / "predicates", tmp_path / "school.facts").see("34 facts")
    visitor.click("Use this corpus").see("Choose a predicate to learn").settle()

    visitor.click("Learn a predicate").choose("Predicate", "advisedBy").see("144")
    visitor.choose("Where 1", "student").choose("Where 2", "professor").see("no candidates")
    visitor.choose("Where 2: argument 1", "y").see("36").click("Declare").see("36 candidates")

    visitor.click("Add a rule").choose("If 1", "wrote").choose("If 2", "wrote").choose("Then 1", "advisedBy")
    visitor.choose("Then 1: argument 2", "y").see("y is in the domain title")
    visitor.choose("Then 1: argument 2", "z").choose("If 2: argument 1", "z")
    visitor.click("Save rule").see("24 groundings")

    visitor.click("Train").see("Average precision").settle()
    visitor.see("wrote(s5, t5) and wrote(p5, t5) -> advisedBy(s5, p5)").see("pushes it up")
    expect(visitor.click("Graph").plot("relation")).to_contain_text("predicted")
    expect(visitor.click("Precision and recall").plot("precision-recall")).to_contain_text("with rules")

    visitor.click("Ask").type("Question", 'exists p: advisedBy("s5", p)')
    assert float(visitor.metric("Truth")) > 0.9
    visitor.type("Question", "advisedBy(s, p)").see("of 144 bindings")
    expect(visitor.go("Data").plot("schema")).to_contain_text("wrote(person, title)")
