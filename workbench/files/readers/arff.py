"""ARFF, dense or sparse, as Weka, MULAN and MEKA write it."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

from workbench.errors import DataError
from workbench.files.draft import Draft
from workbench.files.plan import Question, Role, Use
from workbench.files.sources import Source
from workbench.files.tables import headers
from workbench.files.tables.table import Table, check_cells

FORMAT = "ARFF"
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_VALUE = re.compile(rf"(?:{_QUOTED}|[^,\t])++")
_NUMERIC = ("numeric", "real", "integer")


@dataclass(frozen=True)
class _Attribute:
    """`values` are those of a nominal attribute."""

    name: str
    kind: str
    values: tuple[str, ...] = ()

    @property
    def is_binary(self) -> bool:
        return set(self.values) == {"0", "1"}

    @property
    def omitted(self) -> str:
        """The value that a sparse row leaves out."""
        if self.values:
            return self.values[0]
        return "0" if self.kind in _NUMERIC else ""


def _is_label_list(source: Source) -> bool:
    return source.head.startswith("<") and "mulan.sourceforge.net/labels" in source.head[:1_000]


def recognises(source: Source) -> bool:
    return re.match(r"(?i)(%.*\n\s*)*+@relation\s", source.head) is not None or _is_label_list(source)


def _unquoted(value: str) -> str:
    value = value.strip()
    if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1]).strip()
    return "" if value == "?" else value


def _values(text: str) -> list[str]:
    return [value for value in _VALUE.findall(text) if value.strip()]


def _attribute(line: str, source: Source, number: int) -> _Attribute:
    declared = _ATTRIBUTE.fullmatch(line)
    if not declared:
        raise DataError("an attribute must read: @attribute name type", source.name, number)
    name = _unquoted(declared[1])
    if declared[2].startswith("{"):
        return _Attribute(name, "nominal", tuple(map(_unquoted, _values(declared[2][1:].rpartition("}")[0]))))
    kind = re.split(r"[\s\[]", declared[2].lower())[0]
    if kind not in (*_NUMERIC, "string", "date"):
        raise DataError(f"attributes of the type {kind[:40]} are not read", source.name, number)
    return _Attribute(name, kind)


def _row(line: str, omitted: list[str], source: Source, number: int) -> list[str]:
    line = re.sub(r",\s*\{[0-9.]+\}$", "", line)  # the row's weight
    if not line.startswith("{"):
        cells = [_unquoted(value) for value in _values(line)]
        if len(cells) != len(omitted):
            raise DataError(f"this row has {len(cells)} values for {len(omitted)} attributes", source.name, number)
        return cells
    cells = list(omitted)
    for pair in _values(line[1:].removesuffix("}")):
        index, _, value = pair.strip().partition(" ")
        if not re.fullmatch("[0-9]{1,9}", index) or int(index) >= len(cells) or not line.endswith("}"):
            raise DataError("a sparse row must read: {index value, index value}", source.name, number)
        cells[int(index)] = _unquoted(value)
    return cells


def _labels(attributes: list[_Attribute], relation: str, listed: list[str], table: Table, draft: Draft) -> list[str]:
    """Those that MULAN's XML lists or MEKA's -C counts; or else the last attributes, if they are binary or nominal."""
    names = [attribute.name for attribute in attributes]
    if stated := table.all_named(listed):
        return stated
    if count := re.search(r"-C\s+(-?[1-9][0-9]{0,6})", relation):
        return names[: int(count[1])] if int(count[1]) > 0 else names[int(count[1]) :]
    if named := [name for name in headers.matching(names, "class label") if attributes[names.index(name)].values]:
        return named[:1]
    last_other = max((at for at, attribute in enumerate(attributes) if not attribute.is_binary), default=-1)
    options = table.plan.options
    chosen = table.all_named([name for name, use in options.columns.items() if use == Use.LABELS])
    if last_other < 0 and options.label_columns is None and not chosen:
        question = "every attribute is 0 or 1: which are the labels? Add MULAN's XML file, or name the label columns"
        raise Question(question, "label_columns", table.file)
    last = names[last_other + 1 :] or [attribute.name for attribute in attributes[-1:] if attribute.values]
    if last_other < 0 or options.label_columns is not None or not set(chosen) <= set(last):
        return []
    draft.report("the last attributes, taken as the labels", last, table.file)
    return last


def _read(source: Source, listed: list[str], draft: Draft) -> None:
    plan = draft.plan(source.name, FORMAT, Role.DOCUMENTS)
    lines = [(number, line) for number, line in source.lines() if not line.startswith("%")]
    data = next((at for at, (_, line) in enumerate(lines) if line.lower().startswith("@data")), 0)
    attributes = [_attribute(line, source, number) for number, line in lines[1:data]]
    names = [attribute.name for attribute in attributes]
    if not names or len(set(names)) < len(names):
        raise DataError("it needs attributes with distinct names, and then @data", source.name)
    check_cells(len(lines) - data, len(names), source.name)
    omitted = [attribute.omitted for attribute in attributes]
    rows = [_row(line, omitted, source, number) for number, line in lines[data + 1 :]]
    columns = {name: [row[at] for row in rows] for at, name in enumerate(names)}
    table = Table(plan, columns, [number for number, _ in lines[data + 1 :]])
    labels = _labels(attributes, lines[0][1], listed, table, draft)
    ids = [name for name in headers.matching(names, "id") if table.is_distinct(name)]
    features = [attribute for attribute in attributes if attribute.name not in labels + ids]
    table.stated = {
        Use.ID: ids,
        Use.LABELS: labels,
        Use.TEXT: [attribute.name for attribute in features if attribute.kind == "string"],
        Use.NUMBER: [attribute.name for attribute in features if attribute.kind in _NUMERIC or attribute.is_binary],
        Use.REFERENCES: [],
    }
    nominal = [attribute.name for attribute in features if attribute.values and not attribute.is_binary]
    draft.report("nominal attributes, which rules can test but which are not features", nominal, source.name)
    draft.tables.append(table)


def _listed_labels(source: Source) -> list[str]:
    source.check_entities()
    with source.parsing("XML"):
        return [element.attrib["name"] for element in ElementTree.fromstring(source.data).iterfind(".//{*}label")]


def read(sources: list[Source], draft: Draft) -> None:
    listed = [name for source in sources if _is_label_list(source) for name in _listed_labels(source)]
    for source in sources:
        if not _is_label_list(source):
            _read(source, list(dict.fromkeys(listed)), draft)
