"""RDF/XML, Turtle and N-Triples, parsed from bytes so that nothing is ever fetched."""

import logging
import re
import warnings
from typing import TYPE_CHECKING

from workbench.errors import DataError
from workbench.files.sources import Source
from workbench.files.unread import unread_text

if TYPE_CHECKING:
    from rdflib import Graph

BASE = "urn:upload:"  # of a file that states none


def is_xml(source: Source) -> bool:
    return re.match(r"<[?!]|<[\w.:-]+\s+[\w:]+\s*=", source.head) is not None


def parse_rdf(source: Source) -> "Graph":
    from rdflib import Graph

    if other_format := unread_text(source):
        raise DataError(other_format, source.name)
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)  # it logs a traceback for each odd literal
    if is_xml(source):
        source.check_entities()
    with source.parsing("RDF/XML" if is_xml(source) else "Turtle"), warnings.catch_warnings(action="ignore"):
        data = source.data if is_xml(source) else source.unix_text()
        return Graph().parse(data=data, format="xml" if is_xml(source) else "turtle", publicID=BASE)
