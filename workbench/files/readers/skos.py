"""SKOS taxonomies: concepts are classes, known by their URIs and shown by their preferred labels."""

import re

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.rdf import is_xml, parse_rdf
from workbench.files.readers.cells import cell_text
from workbench.files.sources import Source

FORMAT = "SKOS"


def recognises(source: Source) -> bool:
    turtle = re.match(r"(?i)(#.*\n\s*)*+(@prefix|@base|prefix\s+\w*:|<\w+:[^>\s]*>\s+(<|a\s))", source.head)
    return bool(turtle) or (is_xml(source) and "rdf-syntax-ns" in source.head)


def read(sources: list[Source], draft: Draft) -> None:
    from rdflib import RDF, SKOS, URIRef

    for source in sources:
        graph = parse_rdf(source)
        stated = {*graph.subject_objects(SKOS.broader), *(pair[::-1] for pair in graph.subject_objects(SKOS.narrower))}
        concepts = set(graph.subjects(RDF.type, SKOS.Concept)) or {concept for pair in stated for concept in pair}
        concepts = {concept for concept in concepts if isinstance(concept, URIRef)}
        if not concepts:
            raise DataError(
                "this is RDF with no SKOS concepts. An OWL ontology belongs on the Ontology page", source.name
            )
        draft.subclasses += sorted((cell_text(concept), "") for concept in concepts)
        draft.subclasses += sorted((cell_text(a), cell_text(b)) for a, b in stated if a in concepts and b in concepts)
        for concept in concepts:
            labels = [
                (getattr(label, "language", None) or "en", cell_text(label))
                for label in graph.objects(concept, SKOS.prefLabel)
            ]
            if labels:
                draft.captions[cell_text(concept)] = min(
                    labels, key=lambda label: (not label[0].startswith("en"), label)
                )[1]
        draft.preview(source.name, FORMAT, "taxonomy").guesses["concepts"] = f"{len(concepts):,}"
