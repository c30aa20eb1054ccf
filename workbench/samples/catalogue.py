"""Corpora that go by name: our synthetic samples, and real sets that are downloaded once."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.corpus.language import ENGLISH
from workbench.corpus.model import YES, Corpus
from workbench.files.assembly import assemble
from workbench.files.draft import Draft
from workbench.files.readers import read_corpus
from workbench.files.readers.graphs import add_graph
from workbench.files.sources import read_paths
from workbench.resources import SAMPLE_DATA
from workbench.samples.downloads import Remote, fetch
from workbench.samples.guests import guest_comments
from workbench.samples.sleep import sleep_studies
from workbench.samples.worlds import atlas, smokers
from workbench.steps import Work

_LINQS = "https://linqs-data.soe.ucsc.edu/public/lbc"
_HIERARCHY = "https://raw.githubusercontent.com/APEX-WSU/CoRA/544a15315eaa1278f387594949f3031f35fb90f4"
_HIERARCHY_SUMS = {
    "classification_papers.json": "a1739fc47a9b6551b5f1e3a26e889e6d26063f92cb4e69c28871c7005ba12693",
    "paper_authors.json": "949ca3a88646223b1096e042c5c27ef4275f027aac6a4dc6739bd5081acafd01",
    "paper_references.json": "0c101060e6f2b22febef30a8344a2493dd2ac799b78f35d301ab2440db4fc391",
    "paper_terms.json": "97b448a34d1dde2c413e44e1621d85b3be1a568f5bd7c7a84f9cc78031d3a5dd",
    "term_dictionary.json": "a619ea409de1dda53cccb81f92593e07725a7c23a5ddabcf641bb4463d1e6bf1",
}
_HIERARCHY_FILES = tuple(Remote(f"{_HIERARCHY}/{name}", f"sha256:{digest}") for name, digest in _HIERARCHY_SUMS.items())
_COUNTRIES = "https://raw.githubusercontent.com/ZhenfengLei/KGDatasets/master/Countries/Countries_S1"
_COUNTRIES_SUMS = {
    "train.txt": "5256bf3fc4181d7e87d819571e3acfa5425fc5af365b9ebe5c113740534ca561",
    "valid.txt": "f4b27648148a44f87e627140ec3a02ca4c884c32d348591147ca72f1d6fff5b0",
    "test.txt": "262ca5ae5ed3aa1927026e0f258cc52b10830185b93465b93b9360727e719158",
}
_COUNTRIES_FILES = tuple(Remote(f"{_COUNTRIES}/{name}", f"sha256:{digest}") for name, digest in _COUNTRIES_SUMS.items())
_CORA_CREDIT = "CORA: McCallum, Nigam, Rennie and Seymore, 2000."
_HIERARCHY_CREDIT = f"{_CORA_CREDIT} Title words as published by the authors of SBR, in JSON by APEX-WSU/CoRA."
_SYNTHETIC = "Synthetic: the papers, classes and citations are made up."
_SYNTHETIC_COMMENTS = "Synthetic: the comments and their topics are made up."
_SYNTHETIC_STUDIES = "Synthetic: the studies, the drugs and the results are made up."
_SYNTHETIC_FACTS = "Synthetic: the things and the facts are made up."


def _in_id_order(corpus: Corpus) -> Corpus:
    return replace(corpus.take(np.argsort([int(name) for name in corpus.documents.ids])), warnings=corpus.warnings)


def _ten_classes(corpus: Corpus) -> Corpus:
    """The seven largest children of the three largest roots. The paper does not name its ten; this is our reading."""
    sizes, children = (corpus.labels == YES).sum(axis=0), corpus.taxonomy.children
    roots = sorted(children[-1], key=lambda root: -sizes[root])[:3]
    largest = sorted((child for root in roots for child in children[root]), key=lambda child: -sizes[child])[:7]
    return _in_id_order(corpus.keeping([corpus.taxonomy.paths[index] for index in largest], descendants=False))


def _karate() -> Corpus:
    import networkx as nx

    draft = Draft()
    add_graph(nx.karate_club_graph(), "karate", draft)
    return assemble(draft, "karate")


@dataclass(frozen=True)
class Named:
    """`local` is where a copy may be under WORKBENCH_DATA. With neither `remotes` nor `build`, it is in `sample_data/`."""

    title: str
    about: str
    credit: str
    labelled: float = 0.1
    remotes: tuple[Remote, ...] = ()
    local: str = ""
    refine: Callable[[Corpus], Corpus] = lambda corpus: corpus
    build: Callable[[], Corpus] | None = None
    is_relational: bool = False

    @property
    def synthetic(self) -> bool:
        return self.credit in (_SYNTHETIC, _SYNTHETIC_COMMENTS, _SYNTHETIC_STUDIES, _SYNTHETIC_FACTS)


CATALOGUE = {
    "papers": Named(
        "Sample papers", "1,000 titles in 11 classes on two levels, with citations.", _SYNTHETIC, labelled=0.03
    ),
    "guests": Named(
        "Guest comments",
        "600 comments on a hotel, each about any number of 6 topics, or none.",
        _SYNTHETIC_COMMENTS,
        labelled=0.03,
        build=guest_comments,
    ),
    "sleep": Named(
        "A review of sleeping pills",
        "800 abstracts to screen, with four criteria that define what to include.",
        _SYNTHETIC_STUDIES,
        labelled=0,
        build=sleep_studies,
    ),
    "toy": Named("Toy", "30 titles in 3 classes: small enough for a slide.", _SYNTHETIC, labelled=0.2),
    "karate": Named(
        "Karate club",
        "34 members, their ties, and the club each joined. No text.",
        "Zachary, 1977, as shipped with networkx.",
        0.15,
        build=_karate,
    ),
    "cora": Named(
        "Cora",
        "2,708 machine-learning papers in 7 classes.",
        f"{_CORA_CREDIT} This subset: Sen et al., 2008.",
        remotes=(Remote(f"{_LINQS}/cora.tgz", "md5:2fc040bee8ce3d920e4204effd1e9214"),),
        local="linqs/cora.tgz",
    ),
    "citeseer": Named(
        "CiteSeer",
        "3,312 computer-science papers in 6 classes.",
        "CiteSeer, from LINQS: Sen et al., 2008.",
        remotes=(Remote(f"{_LINQS}/citeseer.tgz", "md5:c8ded8ed395b31899576bfd1e91e4d6e"),),
        local="linqs/citeseer.zip",
    ),
    "cora10": Named(
        "CORA, 10 classes",
        "4,266 titles: our reconstruction of the paper’s setting.",
        _HIERARCHY_CREDIT,
        remotes=_HIERARCHY_FILES,
        local="cora-hierarchy",
        refine=_ten_classes,
    ),
    "cora81": Named(
        "CORA, 81 classes",
        "11,881 titles in a taxonomy of three levels.",
        _HIERARCHY_CREDIT,
        remotes=_HIERARCHY_FILES,
        local="cora-hierarchy",
        refine=_in_id_order,
    ),
    "smokers": Named(
        "Smokers and friends",
        "120 people and their friendships. Who smokes?",
        _SYNTHETIC_FACTS,
        build=smokers,
        is_relational=True,
    ),
    "atlas": Named(
        "An invented map",
        "64 countries and their borders. Which region is each in?",
        _SYNTHETIC_FACTS,
        build=atlas,
        is_relational=True,
    ),
    "countries": Named(
        "Countries",
        "271 places as triples, in the task S1. Which region is each test country in?",
        "Countries: Bouchard, Singh and Trouillon, 2015.",
        remotes=_COUNTRIES_FILES,
        local="relational/countries/S1",
        is_relational=True,
    ),
}


def sample_rules(name: str) -> str | None:
    """The rules that come with a sample."""
    path = SAMPLE_DATA / name / f"{name}.rules"
    return path.read_text("utf-8") if path.is_file() else None


def load_named(name: str) -> Work[Corpus]:
    named, paths = CATALOGUE[name], [SAMPLE_DATA / name]
    if named.remotes:
        folder = os.environ.get("WORKBENCH_DATA")
        paths = (
            [Path(folder, named.local)]
            if folder and Path(folder, named.local).exists()
            else (yield from fetch(named.remotes))
        )
    corpus = named.build() if named.build else named.refine((yield from read_corpus(read_paths(paths))))
    return replace(corpus.in_language(ENGLISH), name=name, credit=named.credit, synthetic=named.synthetic)
