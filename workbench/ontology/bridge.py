"""An ontology as a corpus, with its axioms as rules, so that SBR can train on it."""

import re
from collections import defaultdict

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE, LINKED, SIMILAR, Documents
from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.corpus.text import TextOptions
from workbench.errors import WorkbenchError
from workbench.logic.printing import formula_text
from workbench.logic.syntax import HAS_WORD, Name, atom
from workbench.ontology.concepts import THING, Concept, Kind, complement, named, short_name
from workbench.ontology.knowledge import Knowledge
from workbench.rules.patterns import class_name

_WEIGHT = "with weight=0.1, stage=1"


def _without_loops(pairs: Array) -> Array:
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]], np.int32)


def _relation_names(knowledge: Knowledge) -> dict[str, str]:
    """For each property that relates two different individuals, a name that rules can use."""
    names: dict[str, str] = {}
    for role, pairs in knowledge.roles.items():
        name = re.sub(r"\W+", "_", short_name(role))
        while name in (CITE, LINKED, SIMILAR, HAS_WORD, *names.values()):
            name += "_"
        if len(_without_loops(pairs)):
            names[role] = name
    return names


def _rules(knowledge: Knowledge, corpus: Corpus, relations: dict[str, str]) -> str:
    """The subclass, domain, range and disjointness axioms between named classes, as a rule file."""
    classes = {named(iri): formula_text(atom(class_name(corpus, at))) for at, iri in enumerate(corpus.taxonomy.paths)}
    roles = {role: formula_text(atom(Name.of(name), "x", "y")) for role, name in relations.items()}
    groups: dict[str, list[str]] = defaultdict(list)
    apart: dict[Concept, list[str]] = defaultdict(list)
    for below, whole in knowledge.axioms:
        conjuncts = whole.parts if whole.kind == Kind.AND else (whole,)
        for above in conjuncts:
            opposite = complement(above)
            is_domain = below.kind == Kind.SOME and below.name in roles and below.parts == (THING,)
            is_range = below == THING and opposite.kind == Kind.SOME and opposite.name in roles
            if below in classes and above in classes and below != above:
                groups["subclass"].append(f"forall x: {classes[below]}(x) -> {classes[above]}(x)")
            elif below in classes and opposite in classes and f"{classes[below]}(x)" not in apart[opposite]:
                apart[below].append(f"{classes[opposite]}(x)")
            elif is_domain and above in classes:
                groups["domain"].append(f"forall x, y: {roles[below.name]} -> {classes[above]}(x)")
            elif is_range and (range_ := complement(opposite.parts[0])) in classes:
                groups["range"].append(f"forall x, y: {roles[opposite.name]} -> {classes[range_]}(y)")
    groups["disjoint"] = [
        f"forall x: {classes[below]}(x) -> not ({' or '.join(others)})" for below, others in apart.items() if others
    ]
    return "".join(_rule_group(kind, formulas) for kind, formulas in groups.items() if formulas)


def _rule_group(kind: str, formulas: list[str]) -> str:
    rules = [f"{kind}_{at}: {formula} {_WEIGHT}\n" for at, formula in enumerate(dict.fromkeys(formulas), 1)]
    return f"# The ontology's {kind} axioms.\n\n{''.join(rules)}\n"


def as_corpus(knowledge: Knowledge, name: str, synthetic: bool = False) -> tuple[Corpus, str]:
    """Individuals are documents, whose text is their name and their property values. `Cite` joins all the properties.

    The classes are those with a known member. They form no tree, so subclass axioms become rules.
    """
    populated = [iri for iri, column in zip(knowledge.classes, knowledge.entailed.T, strict=True) if (column > 0).any()]
    if not populated:
        raise WorkbenchError("no class of this ontology has a known member, so there is nothing to learn")
    taxonomy = Taxonomy.from_parents(dict.fromkeys(populated), {iri: short_name(iri) for iri in populated})
    names = _relation_names(knowledge)
    relations = {name: _without_loops(knowledge.roles[role]) for role, name in names.items()}
    individuals = [short_name(iri) for iri in knowledge.individuals]
    words: list[list[str]] = [[] for _ in knowledge.individuals]
    for relation, pairs in relations.items():
        for a, b in pairs.tolist():
            words[a] += [relation, individuals[b]]
    links = {CITE: np.unique(np.vstack(list(relations.values())), axis=0)} if relations else {}
    columns = {
        "title": tuple(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title) for title in individuals),
        "text": tuple(map(" ".join, words)),
    }
    documents = Documents(knowledge.individuals, columns, {**links, **relations}, TextOptions(("title", "text")))
    corpus = Corpus(
        name,
        documents,
        taxonomy,
        np.column_stack([knowledge.facts[named(iri)] for iri in taxonomy.paths]),
        synthetic=synthetic,
    )
    return corpus, _rules(knowledge, corpus, names)
