"""What a user can set about one training run."""

import re
from dataclasses import dataclass, replace
from os import PathLike

from workbench.corpus.task import Task
from workbench.corpus.text import EncoderId, Representation
from workbench.errors import SettingError
from workbench.learning.losses import LOSSES, SQUASHES
from workbench.ranges import Checked, choice, number

KERNEL_NAMES = ("linear", "graph", "polynomial", "rbf")
FEATURES = ("words", "meaning", "both")
GRAPHS = ("links", "similarity", "both", "mostly-links")


@dataclass(frozen=True)
class Settings(Checked):
    """A field left at None is the search's to choose. A field that is set is never changed."""

    method: str = "sbr"
    task: Task | None = choice(None, tuple(Task), "How many classes a document has, for the preset recommended.")
    tune: bool = True
    staged: bool = True  # without stages, labels and all rules train together from the start
    seed: int = number(0, 0, 2**32 - 1, "Decides the random split.")
    kernel: str | None = choice(
        None, KERNEL_NAMES, "How documents are compared. Graph: linear, after mixing in linked documents' words."
    )
    loss: str = choice("squared-hinge", LOSSES, "The price of getting a known label wrong.")
    squash: str = choice("clip", SQUASHES, "How a score becomes a truth value between 0 and 1.")
    regularisation: float | None = number(
        None, 1e-6, 1e3, "λr times the number of labelled documents. Larger is smoother."
    )
    iterations: int = number(60, 1, 10_000, "The most optimiser steps in each stage.")
    gamma: float = number(1.0, 1e-4, 1e4, "γ in the RBF kernel exp(−γ‖x − y‖²).")
    degree: int = number(2, 1, 6, "The degree of the polynomial kernel.")
    hops: int = number(10, 1, 50, "How many times the graph kernel smooths over the links.")
    graph: str | None = choice(None, GRAPHS, "The graph that the graph baselines run on.")
    neighbours: int = number(10, 1, 100, "k of the similarity graph that the graph baselines use.")
    mu: float | None = number(
        None,
        1e-6,
        1e6,
        "μ: the weight of a baseline’s graph or unlabelled term; for √l-NN, the power of its vote weights.",
    )
    labelled_tuples: float | None = number(
        None, 0.0, 1.0, "The share of each learned relation’s labels that train. The rest test."
    )
    features: str = choice("words", FEATURES, "What text is read for. Meaning needs an encoder, downloaded once.")
    encoder: str = ""  # a sentence encoder's name on the hub, or its folder. By default, the one for the language
    encoder_revision: str = ""  # its commit on the hub. A run that uses the encoder fills this in, and the digest
    encoder_digest: str = ""  # a hash of its files

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "task", self.task and Task(self.task))
        if not isinstance(self.encoder, str | PathLike):
            raise SettingError(f"encoder must be a model's name or a folder, not {self.encoder}")
        object.__setattr__(self, "encoder", str(self.encoder))
        if not re.fullmatch(r"([0-9a-f]{40})?", str(self.encoder_revision)):
            raise SettingError(
                f"encoder_revision must be a commit's 40 hexadecimal digits, not {self.encoder_revision}"
            )

    @property
    def encoder_id(self) -> EncoderId:
        return EncoderId(self.encoder, self.encoder_revision, self.encoder_digest)

    @property
    def representation(self) -> Representation:
        return Representation(self.features, self.encoder_id)

    def with_encoder(self, encoder: EncoderId) -> "Settings":
        return replace(self, encoder=encoder.name, encoder_revision=encoder.revision, encoder_digest=encoder.digest)
