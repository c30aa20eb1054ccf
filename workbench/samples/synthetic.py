"""A seeded generator of synthetic papers. `python -m workbench.samples.synthetic` rewrites `sample_data/papers`."""

import numpy as np

from workbench.arrays import Array
from workbench.corpus.documents import CITE, Documents
from workbench.corpus.model import Corpus, label_matrix
from workbench.corpus.taxonomy import Taxonomy
from workbench.corpus.text import TextOptions
from workbench.files.export import corpus_tables
from workbench.resources import SAMPLE_DATA

_TOPICS = {  # each class's share of the papers, and its phrases, commonest first
    "AI/Learning": (
        0.22,
        "neural networks, classifiers, reinforcement learning, decision trees, kernel methods, feature selection, boosting, gradient descent, Bayesian inference, clustering, generalisation bounds, training data, ensembles, regression, hidden variables, active learning",
    ),
    "AI/Vision": (
        0.13,
        "image segmentation, object recognition, stereo matching, optical flow, edge detection, camera calibration, face tracking, texture, shape models, scene geometry, feature matching, colour constancy, video sequences, contours",
    ),
    "AI/Planning": (
        0.10,
        "planning, heuristic search, goal ordering, action models, temporal constraints, robot navigation, plan repair, task scheduling, belief states, domain knowledge, path finding, partial orders, agents",
    ),
    "Systems/Networking": (
        0.14,
        "routing, congestion control, wireless networks, packet scheduling, multicast, transport protocols, traffic models, bandwidth allocation, switches, flow control, network topology, mobile hosts, latency",
    ),
    "Systems/Storage": (
        0.11,
        "file systems, caching, virtual memory, disk scheduling, crash recovery, page replacement, replication, prefetching, kernel buffers, write logs, memory allocation, snapshots, consistency",
    ),
    "Systems/Security": (
        0.08,
        "authentication, access control, intrusion detection, key exchange, encryption, secure protocols, information flow, signatures, sandboxes, audit logs, trust, privacy",
    ),
    "Languages/Compilers": (
        0.13,
        "register allocation, loop optimisation, code generation, data flow analysis, instruction scheduling, garbage collection, compilers, inlining, pointer analysis, parsing, vectorisation, intermediate code, profiling",
    ),
    "Languages/Semantics": (
        0.09,
        "type inference, lambda calculus, program verification, operational semantics, polymorphism, abstract interpretation, model checking, monads, proofs, subtyping, temporal logic, process algebra",
    ),
}
_GENERIC = "algorithms, performance, large systems, real applications, uncertainty, parallel machines, resource limits, benchmarks, noisy inputs, dynamic environments, scalability, cost models, distributed settings, complexity, sparse structure, graphs"
_ADJECTIVES = (
    "Efficient Adaptive Robust Incremental Scalable Practical Fast Probabilistic Modular Optimal Approximate Online"
)
_FORMS = (
    "{adjective} {0} for {1}",
    "{0} and {1}",
    "On {0} with {1}",
    "Towards {0} without {1}",
    "A study of {0}, {1} and {2}",
    "{adjective} {0}: from {1} to {2}",
    "Using {0} to improve {1}",
    "Rethinking {0} for {1} and {2}",
)
_PHRASE_FROM = (0.50, 0.10, 0.12, 0.28)  # its own class, its parent's classes, any class, or generic
_CITES_WITHIN = (0.74, 0.10, 0.16)  # its own class, its parent's classes, or any class
_CITATIONS_PER_PAPER = 1.0
_MISLABELLED = 0.04


def _drift(rng: np.random.Generator, topics: Array, reach: Array) -> Array:
    """Each topic itself (reach 0), any topic with the same parent (1), or any topic (2 and more)."""
    shares = np.array([share for share, _ in _TOPICS.values()])
    parents = np.array([path.partition("/")[0] for path in _TOPICS])
    chances = np.stack([np.eye(len(shares)), (parents[:, None] == parents) * shares, np.tile(shares, (len(shares), 1))])
    cumulative = chances[np.minimum(reach, 2), topics].cumsum(axis=-1)
    return np.asarray((rng.random(reach.shape)[..., None] * cumulative[..., -1:] > cumulative).sum(axis=-1))


def _titles(rng: np.random.Generator, topics: Array) -> tuple[str, ...]:
    phrases = [words.split(", ") for _, words in (*_TOPICS.values(), (0, _GENERIC))]
    reach = rng.choice(4, (len(topics), 3), p=_PHRASE_FROM)
    titles = []
    for pools in np.where(reach == 3, len(_TOPICS), _drift(rng, topics[:, None], reach)).tolist():
        chosen: list[str] = []
        for pool in pools:
            unused = [phrase for phrase in phrases[pool] if phrase not in chosen]
            chosen.append(unused[int(rng.random() ** 1.4 * len(unused))])
        adjectives = _ADJECTIVES.split()
        title = _FORMS[rng.integers(len(_FORMS))].format(*chosen, adjective=adjectives[rng.integers(len(adjectives))])
        titles.append(title[0].upper() + title[1:])
    return tuple(titles)


def _citations(rng: np.random.Generator, topics: Array, per_paper: float) -> Array:
    """Later papers cite earlier ones, and a few papers draw many of the citations."""
    citing = rng.integers(len(topics), size=round(per_paper * len(topics)))
    wanted = _drift(rng, topics[citing], rng.choice(3, len(citing), p=_CITES_WITHIN))
    fame, cited = rng.lognormal(0, 1, len(topics)), citing.copy()
    for topic in np.unique(topics):
        members = np.flatnonzero(topics == topic)
        cited[wanted == topic] = rng.choice(members, (wanted == topic).sum(), p=fame[members] / fame[members].sum())
    pairs = np.column_stack([np.maximum(citing, cited), np.minimum(citing, cited)])[citing != cited]
    return np.unique(pairs, axis=0).astype(np.int32)


def generate(size: int = 1_000, seed: int = 0, citations_per_paper: float = _CITATIONS_PER_PAPER) -> Corpus:
    rng = np.random.default_rng(seed)
    topics = _drift(rng, np.zeros(size, int), np.full(size, 2))
    columns = {"title": _titles(rng, topics), "year": tuple(str(1990 + 20 * row // size) for row in range(size))}
    links = _citations(rng, topics, citations_per_paper)
    labelled = _drift(rng, topics, np.where(rng.random(size) < _MISLABELLED, 2, 0))
    taxonomy = Taxonomy.from_paths(_TOPICS)
    numbers = [taxonomy.paths.index(path) for path in _TOPICS]
    documents = Documents(tuple(f"p{row + 1}" for row in range(size)), columns, {CITE: links}, TextOptions(("title",)))
    return Corpus(
        "papers", documents, taxonomy, label_matrix(taxonomy, [[numbers[topic]] for topic in labelled]), synthetic=True
    )


if __name__ == "__main__":
    for name, table in corpus_tables(generate()).items():
        (SAMPLE_DATA / "papers" / name).write_text(table, "utf-8")
