"""Regular expressions, written as /…/ or /…/i. RE2 runs them in linear time, so that none can hang a search."""

import re
from functools import lru_cache
from typing import Any

import re2

from workbench.errors import SettingError

PATTERN = r"/(?:[^/\\\n]|\\.)+/[A-Za-z]*"


def is_pattern(keyword: str) -> bool:
    return re.fullmatch(PATTERN, keyword) is not None and keyword.endswith(("/", "/i"))


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any:
    """Raises a SettingError that says what is wrong with it."""
    body, _, flags = pattern[1:].rpartition("/")
    if flags not in ("", "i"):
        raise SettingError(f"only i can follow a pattern, to ignore case, and {flags} stands there")
    options = re2.Options()
    options.case_sensitive = not flags
    options.log_errors = False
    try:
        return re2.compile(body, options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace").partition(": ")[0]
        is_unsupported = re.search(r"\(\?<?[=!]|\\[1-9]", body)
        hint = ". Patterns cannot look ahead, look behind or refer back" if is_unsupported else ""
        raise SettingError(f"the pattern {pattern} cannot be read: {cause}{hint}") from None
