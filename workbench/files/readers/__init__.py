"""One module a format. Each has `FORMAT`, `recognises(source)` and `read(sources, draft)`, and a line in `READERS`."""

import re
from collections.abc import Iterable, Sequence
from types import ModuleType

from workbench.corpus.model import Corpus
from workbench.errors import DataError, SettingError, unknown
from workbench.files.assembly import assemble
from workbench.files.draft import TABLE_ROLES, Draft, ReadOptions
from workbench.files.frames import Frame, Input
from workbench.files.readers import (
    cora_json,
    delimited,
    excel,
    graphs,
    in_memory,
    json_lines,
    linqs,
    npz,
    parquet,
    skos,
    svmlight,
)
from workbench.files.sources import Source, unpack

# A file goes to the first reader that recognises it. `delimited` takes any text, so it is last.
READERS: tuple[ModuleType, ...] = (npz, excel, parquet, graphs, skos, cora_json, json_lines, svmlight, linqs, delimited)

_PROSE = re.compile(r"(?i)(readme|licen[cs]e|copying|notice|changelog)\b.*|.*\.(md|rst|rules|pdf|py|ipynb|html)")


def read_into(draft: Draft, sources: Sequence[Input]) -> None:
    """Fills a draft. If this raises, the draft's previews still show how far it got."""
    claimed: dict[ModuleType, list[Source]] = {reader: [] for reader in READERS}
    for role in draft.options.roles.values():
        if role not in TABLE_ROLES:
            raise SettingError(unknown("role", role, TABLE_ROLES))
    for source in unpack(source for source in sources if isinstance(source, Source)):
        if _PROSE.fullmatch(source.path.name):
            continue
        if "ignore" in (draft.options.roles.get(source.name), draft.options.roles.get(source.path.name)):
            draft.preview(source.name, "", "ignore")
        elif reader := next((reader for reader in READERS if reader.recognises(source)), None):
            claimed[reader].append(source)
        else:
            problem = "it is not in a format that the workbench reads" if source.data.strip() else "it is empty"
            if source.data.startswith(b"\xd0\xcf\x11\xe0"):
                problem = "it is an old or password-protected Excel file: save it as .xlsx or CSV"
            elif 0 < source.data.count(0) < source.data.count(b"\n"):
                line = source.data.partition(b"\0")[0].count(b"\n") + 1
                problem += f" (line {line} holds a NUL character, which text may not)"
            if not source.incidental and source.data.strip():
                raise DataError(problem, source.name)
            draft.warnings.append(f"{source.name}: skipped, as {problem}")
    for reader, files in claimed.items():
        if files:
            reader.read(files, draft)
    in_memory.read([source for source in sources if isinstance(source, Frame)], draft)


def corpus_name(names: Iterable[str]) -> str:
    """A name for the corpus from the names of its files."""
    stems = [name.rpartition("/")[2].partition(".")[0] for name in names]
    return next(
        (stem for stem in stems if stem and stem.lower() not in ("citations", "documents", "links", "taxonomy")),
        "corpus",
    )


def read_corpus(sources: Sequence[Input], options: ReadOptions | None = None, name: str = "") -> Corpus:
    draft = Draft(options or ReadOptions())
    read_into(draft, sources)
    return assemble(draft, name or corpus_name(source.name for source in sources))
