"""RDF/XML, Turtle and N-Triples, parsed from bytes so that nothing is ever fetched."""

import logging
import re
import warnings
from typing import TYPE_CHECKING

from workbench.files.sources import Source

if TYPE_CHECKING:
    from rdflib import Graph

BASE = "urn:upload:"  # of a file that states none


def is_xml(source: Source) -> bool:
    return re.match(r"<[?!]|<[\w.:-]+\s+[\w:]+\s*=", source.head) is not None


def parse_rdf(source: Source) -> "Graph":
    from rdflib import Graph

    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs a traceback for each odd literal
    if is_xml(source):
        source.check_entities()
    with source.parsing("RDF/XML" if is_xml(source) else "Turtle"), warnings.catch_warnings(action="ignore"):
        data = source.data if is_xml(source) else source.text()
        return Graph().parse(data=data, format="xml" if is_xml(source) else "turtle", publicID=BASE)
