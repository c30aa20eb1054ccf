"""The simple ways to label a corpus, in a few lines of scikit-learn each. They get the same inputs as the workbench."""

import warnings
from functools import cached_property

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from workbench.corpus.task import Task
from workbench.features.encoder import load_encoder
from workbench.features.encoder_download import download
from workbench.features.space import space_of
from workbench.rules.keywords import keyword_of
from workbench.steps import finish


class Baselines:
    """Each method gives predictions by name, as masks (documents, classes). `shown` is a mask of the known labels."""

    def __init__(self, corpus, task, rule_set):
        self.corpus = corpus
        self.task = task
        self.rule_set = rule_set
        self.members = corpus.labels > 0
        self.one_each = np.eye(len(corpus.taxonomy), dtype=bool)

    @cached_property
    def words(self):
        return TfidfVectorizer(sublinear_tf=True).fit_transform(self.corpus.documents.texts)

    def embedded(self, texts):
        """By the encoder for the corpus's language, which reads the start of a long text."""
        encoder = space_of(self.corpus).encoder
        finish(download(encoder))
        return finish(load_encoder(encoder).embed(texts))

    @cached_property
    def embeddings(self):
        return self.embedded(self.corpus.documents.texts)

    @cached_property
    def descriptions(self):
        return self.embedded(list(map(self.corpus.taxonomy.topic, range(len(self.one_each)))))

    @cached_property
    def voted(self):
        """Every class that has a match or, where classes exclude each other, the one with the most.

        A class's matches are divided by the square root of their total, so that a broad rule does not win everywhere.
        """
        votes = np.zeros(self.members.shape)
        for named in self.rule_set.rules:
            keyword = keyword_of(named.rule)
            matches = np.any([space_of(self.corpus).words.holding(word) for word in keyword.words], axis=0)
            votes[:, self.corpus.taxonomy.find(keyword.class_name)] += matches
        votes /= np.sqrt(votes.sum(axis=0) + 1)
        return (votes > 0) & (self.task is Task.ANY or self.one_each[votes.argmax(axis=1)])

    def regressions(self, name, examples, members, points):
        """At a few settings. No class is a class of its own."""
        found = {}
        for inverse_penalty, class_weight in ((1, "balanced"), (10, "balanced"), (10, None)):
            machine = LogisticRegression(C=inverse_penalty, class_weight=class_weight)
            with warnings.catch_warnings(action="ignore"):
                if self.task is Task.ANY:
                    predicted = OneVsRestClassifier(machine).fit(examples, members).predict(points) > 0
                else:
                    numbers = np.where(members.any(axis=1), members.argmax(axis=1), -1)
                    predicted = machine.fit(examples, numbers).predict(points)[:, None] == np.arange(members.shape[1])
            found[f"{name}, C={inverse_penalty}{', balanced' if class_weight else ''}"] = predicted.reshape(
                self.members.shape
            )
        return found

    def from_nothing(self, shown):
        return self.regressions("labels", self.words[shown], self.members[shown], self.words) if shown.any() else {}

    def from_keywords(self, shown):
        members = np.where(shown[:, None], self.members, self.voted)
        rows = shown | members.any(axis=1) | (self.task is not Task.ONE)
        on_matches = self.regressions("matches", self.words[rows], members[rows], self.words)
        return {"vote": self.voted, **on_matches, **self.from_nothing(shown)}

    def from_names(self, shown):
        found = {"nearest description": self.one_each[(self.embeddings @ self.descriptions.T).argmax(axis=1)]}
        if shown.any():
            examples, members = self.embeddings[shown], self.members[shown]
            found |= self.regressions("labels", examples, members, self.embeddings)
            examples, members = np.vstack([examples, self.descriptions]), np.vstack([members, self.one_each])
            found |= self.regressions("labels and descriptions", examples, members, self.embeddings)
        return found

    def from_both(self, shown):
        rows = self.voted.any(axis=1) | (self.task is not Task.ONE)
        on_matches = self.regressions("matches, embedded", self.embeddings[rows], self.voted[rows], self.embeddings)
        return {**self.from_keywords(shown), **self.from_names(shown), **on_matches}
