"""What is worked out from a corpus's documents once, and shared by all who ask: words, features and neighbours."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from workbench.arrays import Array, Sparse
from workbench.corpus.documents import SIMILAR, Documents
from workbench.corpus.model import Corpus
from workbench.corpus.statistics import components
from workbench.corpus.text import EncoderId, Representation
from workbench.features.approximate import approximate_nearest, can_approximate
from workbench.features.blocks import Features, IdentityBlock, WordBlock, fit_features
from workbench.features.embeddings import EMBEDDINGS_BESIDE_WORDS, WORDS_BESIDE_EMBEDDINGS, EmbeddingBlock, unit_rows
from workbench.features.encoder import load_encoder
from workbench.features.encoder_runtimes import Prompt
from workbench.features.kept_neighbours import kept
from workbench.features.matrix import FeatureMatrix
from workbench.features.neighbours import Nearest, exact_nearest, similarities
from workbench.features.passages import boilerplate_of, estimated_passages
from workbench.features.smoothing import Smoother
from workbench.features.topics import Topic, about_rivals, commonest_words, partly_about
from workbench.features.words import Words
from workbench.steps import Work, finish, saying

NEIGHBOURS = 10  # of the relation Similar
MAX_FOR_EXACT = 5_000  # documents, among which comparing all pairs takes about a second
_FOUND_AT_ONCE = 30  # neighbours of each document, which serve any k up to that


class FeatureSpace:
    """Documents as points. Each part is computed when it is first used."""

    def __init__(self, documents: Documents, words: Words, representation: Representation) -> None:
        self.documents = documents
        self.words = words
        self.representation = representation
        self._embedded: EmbeddingBlock | None = None
        self._nearest: dict[int, Nearest] = {}
        self._neighbour_graphs: dict[int, Sparse] = {}
        self._smoothers: dict[tuple[str, int], Smoother] = {}
        self._about: dict[tuple[tuple[Topic, ...], bool], Array] = {}

    @property
    def encoder(self) -> EncoderId:
        return self.representation.encoder.for_language(self.documents.language)

    @cached_property
    def boilerplate(self) -> Array:
        return boilerplate_of(self.documents.texts)

    @cached_property
    def passage_count(self) -> int:
        """Roughly."""
        return estimated_passages(self.documents.texts)

    def embed(self) -> Work[EmbeddingBlock]:
        """Shows the progress of what the features and `about` would otherwise do silently."""
        if self._embedded is None:
            self._embedded = yield from EmbeddingBlock.fit(self.documents, self.encoder, self.boilerplate)
        return self._embedded

    @property
    def _embeddings(self) -> EmbeddingBlock:
        return finish(self.embed())

    @cached_property
    def directions(self) -> Array:
        """Each document's embedding, at unit length: (documents, dimensions). It needs the encoder."""
        return self._embeddings.transform(self.documents, self.words)

    def embed_words(self) -> Work[None]:
        """Shows the progress of what `about` would otherwise do silently, the first time that it is asked `partly`."""
        if "_word_directions" not in vars(self):
            embedding = load_encoder(self.encoder).embed(commonest_words(self.words).names or [""])
            yield from saying("Reading single words for their meaning", embedding)

    @cached_property
    def _word_directions(self) -> tuple[Sparse, Array]:
        """The commonest words of each document (documents, words), and the words' centred embeddings."""
        words = commonest_words(self.words)
        vectors = self._embeddings.vectors(words.names or [""], Prompt.DOCUMENT)
        return words.values, unit_rows(vectors - vectors.mean(axis=0))

    def about(self, topics: tuple[Topic, ...], partly: bool) -> Array:
        """How far each document is about each of some topics, in [0, 1]: (documents, topics)."""
        if (topics, partly) not in self._about:
            if partly:
                about = partly_about(self._embeddings, self.directions, *self._word_directions, topics)
            else:
                about = about_rivals(self._embeddings, self.directions, topics)
            self._about[topics, partly] = about
        return self._about[topics, partly]

    @cached_property
    def features(self) -> Features:
        """Words and numbers, and embeddings beside the words or in their place if the representation asks."""
        features = fit_features(self.documents, self.words)
        if not self.representation.has_embeddings:
            return features
        numbers = [block for block in features.blocks if not isinstance(block, WordBlock | IdentityBlock)]
        words = [block for block in features.blocks if isinstance(block, WordBlock)]
        if self.representation.features == "meaning" or not words:
            return Features((*numbers, self._embeddings))
        lighter_words = replace(words[0], weight=WORDS_BESIDE_EMBEDDINGS)
        return Features((lighter_words, *numbers, replace(self._embeddings, weight=EMBEDDINGS_BESIDE_WORDS)))

    @cached_property
    def points(self) -> FeatureMatrix:
        """(documents, features)"""
        return self.features.transform(self.documents, self.words)

    def with_keywords(self, keywords: tuple[str, ...]) -> "FeatureSpace":
        """For a kernel: the same space with a feature for each keyword, put before the others."""
        if not keywords:
            return self
        wider = copy(self)
        wider.features = self.features.with_keywords(keywords)
        own = Features(wider.features.blocks[:1]).transform(self.documents, self.words)
        wider.points = FeatureMatrix.of(own.sparse_part, self.points.sparse_part, self.points.dense_part)
        return wider

    def similarities(self, rows: slice, among: Array | None = None) -> Array:
        """From some documents to others, by default to all: (rows, among)."""
        others = self.points if among is None else self.points[among]
        return similarities(self.points[rows], others, by_distance=self.features.numeric)

    def find_nearest(self, k: int = NEIGHBOURS) -> Work[Nearest]:
        """At least k for each document. Among many documents they are approximate, and are kept on disk."""
        most = max(k, _FOUND_AT_ONCE)
        if most in self._nearest:
            return self._nearest[most]
        if len(self.documents) <= MAX_FOR_EXACT or not can_approximate(self.points):
            nearest = exact_nearest(self.similarities, len(self.documents), most)
        else:
            description = (self.documents.fingerprint, self.documents.vector_kind, self.representation, most)
            nearest = yield from kept(
                description, lambda: approximate_nearest(self.points, most, self.features.numeric)
            )
        return self._nearest.setdefault(most, nearest)

    def neighbours(self, k: int) -> Sparse:
        """The weighted graph that joins each document to the k most similar. `find_nearest` first shows the progress."""
        if k not in self._neighbour_graphs:
            self._neighbour_graphs[k] = finish(self.find_nearest(k)).graph(k)
        return self._neighbour_graphs[k]

    def relation(self, name: str) -> Sparse:
        """The 0/1 matrix of one of the documents' `relation_names`."""
        if name == SIMILAR:
            return (self.neighbours(NEIGHBOURS) > 0).astype(np.float32)
        return self.documents.relation(name)

    def smoother(self, relation: str, hops: int) -> Smoother:
        if (relation, hops) not in self._smoothers:
            self._smoothers[relation, hops] = Smoother(self.relation(relation), hops)
        return self._smoothers[relation, hops]

    @cached_property
    def _components(self) -> Array:
        """A number for each document, which it shares with all that a chain of shared features and links joins it to."""
        points = self.points
        has_dense_features = points.dense_part.any(axis=1, keepdims=True)  # these are shared by all that have them
        joins = sparse.hstack([self.documents.all_links, points.sparse_part, sparse.csr_array(has_dense_features)])
        nodes = joins.shape[1]
        graph = sparse.vstack([joins, sparse.csr_array((nodes - len(points), nodes))], format="csr")
        return components(graph)[: len(points)]

    def reached_from(self, sources: Array) -> Array:
        """A mask of the documents that share their component with one of the `sources`, which is a mask."""
        if self.features.numeric or self.points.dense_part.any(axis=1).all():
            return np.ones(len(self.points), bool)
        return np.isin(self._components, self._components[sources])


_SPACES: WeakKeyDictionary[Documents, dict[Representation, FeatureSpace]] = WeakKeyDictionary()


def space_of(corpus: Corpus) -> FeatureSpace:
    """The same space for every view of the same documents under the same representation, for as long as they live."""
    if corpus.documents not in _SPACES:
        twin = replace(corpus.documents)  # a space that held the key itself would keep it alive for ever
        _SPACES[corpus.documents] = {Representation(): FeatureSpace(twin, Words(twin), Representation())}
    spaces = _SPACES[corpus.documents]
    plain = spaces[Representation()]
    return spaces.setdefault(corpus.representation, FeatureSpace(plain.documents, plain.words, corpus.representation))
