"""A corpus's further domains and its facts, as the header entries and arrays of a bundle."""

from dataclasses import replace

from workbench.arrays import Array, JsonObject
from workbench.corpus.domains import Domain
from workbench.corpus.model import Corpus
from workbench.corpus.predicates import GivenPredicate

_FACT_ARRAYS = ("tuples", "truths", "held_out")


def put_facts(corpus: Corpus, header: JsonObject, arrays: dict[str, Array]) -> None:
    header["links_name"] = corpus.links_name
    header["domains"] = [{"name": own.name, "ids": own.ids, "columns": own.columns} for own in corpus.domains]
    header["facts"] = [{"name": fact.name, "signature": fact.signature} for fact in corpus.facts]
    for number, fact in enumerate(corpus.facts):
        arrays.update({f"fact{number}.{part}": getattr(fact, part) for part in _FACT_ARRAYS})


def _check(fact: GivenPredicate, corpus: Corpus) -> None:
    sizes = [len(corpus.domain_named[name]) for name in fact.signature]
    shapes_agree = fact.tuples.shape == (len(fact), len(sizes)) and len(fact.truths) == len(fact.held_out) == len(fact)
    if not shapes_agree or (fact.tuples < 0).any() or (fact.tuples >= sizes).any():
        raise ValueError(fact.name)


def with_facts(corpus: Corpus, header: JsonObject, arrays: dict[str, Array]) -> Corpus:
    """The corpus with what `put_facts` saved. Format 1 saved none of it."""
    domains = []
    for entry in header.get("domains", ()):
        columns = {name: tuple(cells) for name, cells in entry["columns"].items()}
        domains.append(Domain(tuple(entry["ids"]), columns, name=entry["name"]))
    facts = []
    for number, entry in enumerate(header.get("facts", ())):
        own_arrays = (arrays[f"fact{number}.{part}"] for part in _FACT_ARRAYS)
        facts.append(GivenPredicate(entry["name"], tuple(entry["signature"]), *own_arrays))
    corpus = replace(corpus, domains=tuple(domains), facts=tuple(facts), links_name=header.get("links_name", ""))
    for fact in facts:
        _check(fact, corpus)
    return corpus
