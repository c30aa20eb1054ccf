"""SKOS taxonomies: concepts are classes, known by their URIs and shown by their preferred labels."""

import re
from typing import Any

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Role
from workbench.files.rdf import is_xml, parse_rdf
from workbench.files.sources import Source
from workbench.files.tables.cells import cell_text

FORMAT = "SKOS"


def recognises(source: Source) -> bool:
    turtle = re.match(r"(?i)(#.*\n\s*)*+(@prefix|@base|prefix\s+\w*:|<\w+:[^>\s]*>\s+(<|a\s))", source.head)
    return bool(turtle) or (is_xml(source) and "rdf-syntax-ns" in source.head)


def _caption(labels: list[Any]) -> str:
    """The English one, if there is one."""

    def preference(label: Any) -> tuple[bool, str, str]:
        language = getattr(label, "language", None) or "en"
        return not language.startswith("en"), language, str(label)

    return cell_text(min(labels, key=preference))


def read(source: Source, draft: Draft) -> None:
    from rdflib import RDF, SKOS, URIRef

    plan = draft.plan(source.name, FORMAT, Role.TAXONOMY)
    graph = parse_rdf(source)
    stated = set(graph.subject_objects(SKOS.broader))
    stated.update((child, parent) for parent, child in graph.subject_objects(SKOS.narrower))
    named = set(graph.subjects(RDF.type, SKOS.Concept)) or {concept for pair in stated for concept in pair}
    concepts = {concept for concept in named if isinstance(concept, URIRef)}
    if not concepts:
        raise DataError("this is RDF with no SKOS concepts. An OWL ontology belongs on the Ontology page", source.name)
    draft.subclasses += sorted((cell_text(concept), "") for concept in concepts)
    draft.subclasses += sorted(
        (cell_text(child), cell_text(parent)) for child, parent in stated if concepts >= {child, parent}
    )
    for concept in concepts:
        if labels := list(graph.objects(concept, SKOS.prefLabel)):
            draft.captions[cell_text(concept)] = _caption(labels)
    plan.details["concepts"] = f"{len(concepts):,}"
