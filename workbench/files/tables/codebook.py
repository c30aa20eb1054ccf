"""A codebook: a taxonomy in the words of content analysis, whose classes are codes, perhaps grouped in themes."""

import re

from workbench.files.plan import Use
from workbench.files.tables import headers
from workbench.files.tables.cells import holds_numbers
from workbench.files.tables.table import Table

_FILE_NAME = re.compile(r"(?i)cod(e|ing)[ _-]?(book|frame|scheme)[^/]*$")
_CODE_NAMES = "codename codelabel"
_CLASSES = f"{_CODE_NAMES} name label code class category theme topic"
_GROUPS = f"{headers.PARENTS} parentcode theme category"


def _class_column(table: Table) -> str | None:
    """One with a value for each row. Names are preferred to numbers."""
    distinct = [name for name in headers.matching(table.columns, _CLASSES) if table.is_distinct(name)]
    return min(distinct, key=lambda name: holds_numbers(table.columns[name]), default=None)


def is_codebook(table: Table) -> bool:
    """A column called code is not enough, since courses and products have codes too."""
    lists_only_keywords = table.find(headers.KEYWORDS) and not table.find(f"{headers.TEXTS} {headers.LABELS}")
    explains_codes = table.find("code") and (table.find("definition") or lists_only_keywords)
    return bool(_class_column(table) and (_FILE_NAME.search(table.file) or table.find(_CODE_NAMES) or explains_codes))


def codebook_uses(table: Table) -> dict[Use, list[str]]:
    """The columns that hold its classes, their parents and their ids."""
    classes = _class_column(table)
    parents = [name for name in headers.matching(table.columns, _GROUPS) if name != classes]
    ids = [name for name in headers.matching(table.columns, "id code") if name != classes and table.is_distinct(name)]
    return {Use.CLASS: [classes] if classes else [], Use.PARENT: parents[:1], Use.ID: ids[:1]}
