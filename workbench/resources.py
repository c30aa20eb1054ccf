"""Where things are on disk. `assets/` and `sample_data/` are inside the package once installed, and beside it in a checkout."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent

ASSETS = _ROOT / "assets"
SAMPLE_DATA = _ROOT / "sample_data"


def home() -> Path:
    """The folder of saved projects, downloads and caches."""
    return (
        Path(os.environ.get("WORKBENCH_HOME") or user_data_path("sbr-workbench", appauthor=False))
        .expanduser()
        .resolve()
    )
