"""The registry of methods."""

from workbench.errors import SettingError, unknown
from workbench.learning.baselines import BASELINES
from workbench.learning.method import Method
from workbench.learning.sbr import SBR

METHODS: dict[str, Method] = {"sbr": SBR(), **BASELINES}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise SettingError(unknown("method", name, METHODS))
    return METHODS[name]
