"""The readers of each format. A reader `recognises` a file by its content, and reads all that it has claimed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from workbench.corpus.model import Corpus
from workbench.errors import DataError, SettingError, WorkbenchError, unknown
from workbench.files.assembly import assemble
from workbench.files.document_files.choosing import LEGAL_NOTES, documents_among
from workbench.files.document_files.lot import DocumentFiles
from workbench.files.draft import Draft
from workbench.files.encodings import check_encoding, record_encoding
from workbench.files.frames import Frame, Input
from workbench.files.literature.citations import read_literature
from workbench.files.plan import DOCUMENT_FORMAT, ReadOptions, Role
from workbench.files.readers import (
    arff,
    bibtex,
    cora_json,
    delimited,
    excel,
    facts,
    graphs,
    in_memory,
    json_lines,
    line_formats,
    linqs,
    linqs_tab,
    npz,
    pajek,
    parquet,
    skos,
    svmlight,
    tagged,
)
from workbench.files.sources import Source, unpack
from workbench.files.tables.headers import plain
from workbench.files.tables.reading import read_tables
from workbench.files.unread import unread_layout, unread_suffix, unread_text, why_unread
from workbench.hardware import check_memory
from workbench.steps import Work


@dataclass(frozen=True)
class Reader:
    """`read` adds records and links to the draft, or tables, which are read once all files are parsed."""

    format: str
    recognises: Callable[[Source], bool]
    read: Callable[[list[Source], Draft], None]
    is_text: bool = True


def _each(read: Callable[[Source, Draft], None]) -> Callable[[list[Source], Draft], None]:
    def read_all(sources: list[Source], draft: Draft) -> None:
        for source in sources:
            read(source, draft)

    return read_all


# A file goes to the first reader that recognises it. CSV takes any text, so it is last.
READERS = (
    Reader(npz.FORMAT, npz.recognises, _each(npz.read), is_text=False),
    Reader(excel.FORMAT, excel.recognises, _each(excel.read), is_text=False),
    Reader(parquet.FORMAT, parquet.recognises, _each(parquet.read), is_text=False),
    Reader(graphs.GRAPHML, graphs.is_graphml, _each(graphs.read_graphml), is_text=False),
    Reader(graphs.GEXF, graphs.is_gexf, _each(graphs.read_gexf), is_text=False),
    Reader(graphs.GML, graphs.is_gml, _each(graphs.read_gml)),
    Reader(pajek.FORMAT, pajek.recognises, pajek.read),
    Reader(skos.FORMAT, skos.recognises, _each(skos.read)),
    Reader(cora_json.FORMAT, cora_json.recognises, cora_json.read),
    Reader(json_lines.FORMAT, json_lines.recognises, _each(json_lines.read)),
    Reader(tagged.WEB_OF_SCIENCE, tagged.is_web_of_science, _each(tagged.read_web_of_science)),
    Reader(tagged.RIS, tagged.is_ris, _each(tagged.read_ris)),
    Reader(tagged.MEDLINE, tagged.is_medline, _each(tagged.read_medline)),
    Reader(arff.FORMAT, arff.recognises, arff.read),
    Reader(bibtex.FORMAT, bibtex.recognises, _each(bibtex.read)),
    Reader(facts.FACTS, facts.is_facts, facts.read_facts),
    Reader(facts.MARKOV_LOGIC, facts.is_markov_logic, _each(facts.skip_markov_logic)),
    Reader(linqs_tab.FORMAT, linqs_tab.recognises, _each(linqs_tab.read)),
    *(Reader(form.name, form.recognises, _each(form.read)) for form in line_formats.FORMATS),
    Reader(svmlight.FORMAT, svmlight.recognises, _each(svmlight.read)),
    Reader(linqs.FORMAT, linqs.recognises, _each(linqs.read)),
    Reader(facts.TRIPLES, facts.is_triples, _each(facts.read_triples)),
    Reader(delimited.FORMAT, delimited.recognises, _each(delimited.read)),
)
FORMATS = [*(reader.format for reader in READERS), DOCUMENT_FORMAT]

_MEMORY_PER_BYTE = 6
_MEMORY_PER_LINE = 400
_MOST_FILES_FOR_A_NAME = 9  # with more, the name of the first says little
_ABOUT_THE_DATA = re.compile(rf"(?i)readme.*|({LEGAL_NOTES})\b.*|.*\.(rst|rules|py|ipynb|html|tex|eml)")


def _reader(source: Source, options: ReadOptions) -> Reader | None:
    if options.format:
        for reader in READERS:
            if reader.format.casefold() == options.format.casefold():
                return reader
        raise SettingError(unknown("format", options.format, FORMATS))
    for reader in READERS:
        if reader.recognises(source):
            return None if reader.is_text and unread_text(source) else reader
    return None


def _claim(sources: list[Source], draft: Draft, is_lenient: bool) -> dict[Reader, list[Source]]:
    """The files of each reader. One that no reader takes is an error, unless it came among others or reading `is_lenient`."""
    claimed = defaultdict(list)
    for source in sources:
        options = draft.options.for_file(source.name)
        if options.role_of(source.name) is Role.IGNORE:
            draft.plan(source.name, "", Role.IGNORE)
        elif reader := _reader(source, options):
            claimed[reader].append(source)
        elif source.incidental or is_lenient or not source.data.strip():
            draft.skip(source.name, why_unread(source))
        else:
            raise DataError(why_unread(source), source.name)
    return claimed


def _read_files(sources: list[Source], draft: Draft, is_lenient: bool) -> None:
    is_explained = draft.options.plans or draft.options.roles or draft.options.format
    if not is_explained and (layout := unread_layout(sources)):
        raise DataError(layout)
    claimed = _claim(sources, draft, is_lenient)
    for reader in READERS:
        if reader not in claimed:
            continue
        texts = claimed[reader] if reader.is_text else []
        try:
            for source in texts:
                check_encoding(source)
            reader.read(claimed[reader], draft)
        finally:
            for source in texts:
                record_encoding(source, draft)


def _files(inputs: Sequence[Input], draft: Draft) -> list[Source]:
    """The plain files, each with the encoding that was given for it."""
    unpacked = unpack(source for source in inputs if isinstance(source, Source))
    return [replace(source, given_encoding=draft.options.for_file(source.name).encoding) for source in unpacked]


def _data_files(files: list[Source], documents: set[Source], draft: Draft) -> list[Source]:
    """Those that are neither documents nor about the data. Among documents, the latter are named: they may be meant too."""
    others = [source for source in files if source not in documents]
    notes = {source for source in others if _ABOUT_THE_DATA.fullmatch(source.path.name)}
    for source in others:
        if source in notes and len(documents) > 1 and source.suffix != ".rules":
            draft.skip(source.name, unread_suffix(source) or "it seems to be about the data")
    return [source for source in others if source not in notes]


def _has_data_format(source: Source) -> bool:
    """Whether it is recognised as something else than a table with separators, which any text could be."""
    return bool(unread_text(source)) or any(reader.recognises(source) for reader in READERS[:-1])


def _check_fits(files: Sequence[Source]) -> None:
    size = sum(len(source.data) for source in files)
    lines = sum(source.data.count(b"\n") for source in files)
    needed = _MEMORY_PER_BYTE * size + _MEMORY_PER_LINE * lines
    check_memory(needed, f"reading {size / 2**20:,.0f} MB in {lines:,} lines", "split the files, and use a part")


def read_into(draft: Draft, inputs: Sequence[Input]) -> Work[None]:
    """Fills a draft. If this raises, every file still has a plan, which shows how far the reading got."""
    given = _files(inputs, draft)
    documents = documents_among(given, draft.options, _has_data_format)
    files = _data_files(given, set(documents), draft)
    _check_fits(files)
    frames = [frame for frame in inputs if isinstance(frame, Frame)]
    draft.several_files = len(files) + len(frames) + bool(documents) > 1
    try:
        _read_files(files, draft, is_lenient=len(documents) > 1)
        in_memory.read_frames(frames, draft)
        draft.several_files = draft.several_files or len(draft.tables) > 1
        document_files = DocumentFiles(documents, draft) if documents else None
        if document_files:
            yield from document_files.read()
        read_tables(draft.tables, draft)
    except WorkbenchError:
        planned = {plan.file for plan in draft.plans}
        for source in files:
            if not any(name.startswith(source.name) for name in planned):
                draft.plan(source.name, "")
        raise
    in_memory.read_graphs(frames, draft)
    if document_files:
        document_files.resolve_names()
    read_literature(draft)


def corpus_name(names: Iterable[str], draft: Draft) -> str:
    """A name for the corpus from the names of its files, other than those that only list its classes."""
    taxonomies = {plan.file.partition(" [")[0] for plan in draft.plans if plan.role == Role.TAXONOMY}
    paths = [PurePosixPath(name) for name in names if name not in taxonomies]
    if len(paths) > _MOST_FILES_FOR_A_NAME:
        tops = {path.parts[0] for path in paths}
        return tops.pop() if len(tops) == 1 else f"{len(paths):,} files"
    stems = [path.name.partition(".")[0] for path in paths]
    telling = [
        stem for stem in stems if stem.lower() not in ("", "citations", "documents", "links", "taxonomy", "predicates")
    ]
    return telling[0] if telling else "corpus"


def _check_names(draft: Draft) -> None:
    """Refuses options for a file or a column that is not there."""
    files = [plan.file for plan in draft.plans]
    spellings = {name for file in files for name in (file, file.rpartition("/")[2], file.partition(" [")[0])}
    for file in draft.options.plans.keys() - spellings:
        raise SettingError(unknown("file", file, files))
    columns = {plain(column): column for plan in draft.plans for column in plan.head}
    for name in (name for plan in draft.plans for name in plan.options.columns):
        if plain(name) not in columns:
            raise SettingError(unknown("column", name, columns.values()))


def read_corpus(inputs: Sequence[Input], options: ReadOptions | None = None, name: str = "") -> Work[Corpus]:
    draft = Draft(options or ReadOptions())
    yield from read_into(draft, inputs)
    _check_names(draft)
    return assemble(draft, name or corpus_name((given.name for given in inputs), draft))
