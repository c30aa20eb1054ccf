"""SBR Workbench: learning with logic rules. The names in `__all__` are the public API; everything else is internal."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.api.classifier import SBRClassifier
    from workbench.api.corpora import load
    from workbench.api.experiments import experiment
    from workbench.api.figures import plot_experiment, plot_graph, plot_norm, plot_run
    from workbench.api.norms import add_norm, truth
    from workbench.api.ontologies import membership, membership_experiment
    from workbench.api.runs import load_run, predict, save_run, train
    from workbench.corpus.model import Corpus
    from workbench.training.run import Run

# These libraries report their use unless this is set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__all__ = [
    "Corpus",
    "Run",
    "SBRClassifier",
    "WorkbenchError",
    "add_norm",
    "experiment",
    "load",
    "load_run",
    "membership",
    "membership_experiment",
    "plot_experiment",
    "plot_graph",
    "plot_norm",
    "plot_run",
    "predict",
    "save_run",
    "train",
    "truth",
]

_NAMES_IN = {
    "api.classifier": ("SBRClassifier",),
    "api.corpora": ("load",),
    "api.experiments": ("experiment",),
    "api.figures": ("plot_experiment", "plot_graph", "plot_norm", "plot_run"),
    "api.norms": ("add_norm", "truth"),
    "api.ontologies": ("membership", "membership_experiment"),
    "api.runs": ("load_run", "predict", "save_run", "train"),
    "corpus.model": ("Corpus",),
    "training.run": ("Run",),
}


def __getattr__(name: str) -> Any:
    """Each name is imported at first use, so that `workbench --help` and the workers start quickly."""
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(import_module(f"workbench.{module}"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
