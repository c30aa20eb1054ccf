"""SBR Workbench: learning with logic rules. The names in `__all__` are the public API; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.api import Corpus, Run, load, load_run, predict, save_run, train, truth  # type: ignore[attr-defined]

__all__ = ["Corpus", "Run", "WorkbenchError", "load", "load_run", "predict", "save_run", "train", "truth"]


def __getattr__(name: str) -> Any:
    """The API is imported at first use, so that `workbench --help` and the workers start quickly."""
    if name in __all__:
        return getattr(import_module("workbench.api"), name)
    raise AttributeError(f"module 'workbench' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
