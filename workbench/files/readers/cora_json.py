"""Hierarchical CORA as five JSON files: terms by paper, their dictionary, papers by class, references and authors."""

import re
from collections import defaultdict
from typing import Any

from workbench.corpus.documents import CITE
from workbench.corpus.domains import DOCUMENT
from workbench.errors import DataError
from workbench.files.draft import Draft, Links, Records
from workbench.files.readers.json_lines import parse_json
from workbench.files.sources import Source
from workbench.files.statements import Facts
from workbench.files.tables.cells import cell_text
from workbench.files.tables.headers import known_names

FORMAT = "CORA JSON"
_KINDS = {
    "references": r"\[\s*\[",
    "terms": r'\{\s*"[^"]*"\s*:\s*\{',
    "authors": r'\{\s*"\d+"\s*:\s*\[\s*["\]]',
    "classes": r'\{\s*"[^"]*"\s*:\s*\[',
    "dictionary": r'\{\s*"[^"]*"\s*:\s*("|NaN)',
}


def _kind(source: Source) -> str | None:
    return next((kind for kind, start in _KINDS.items() if re.match(start, source.head)), None)


def recognises(source: Source) -> bool:
    """One JSON value of one of the five shapes, rather than rows with column names."""
    keys = re.findall(r'"([^"]*)"\s*:', source.head[:300])[:3]
    has_rows = known_names(keys) or re.search(
        r'\}[ \t]*\n\s*\{|"(results|data|items|records|documents)"\s*:\s*\[', source.head
    )
    return _kind(source) is not None and not has_rows


def _authorship(file: Source, authors: dict[str, list[str]], papers: list[str]) -> Facts:
    wrote = Facts(file.name, "wrote", signature=("author", DOCUMENT))
    for row, paper in enumerate(papers, 1):
        for author in filter(None, map(cell_text, authors.get(paper, ()))):
            wrote.add(row, (author, paper))
    return wrote


def read(sources: list[Source], draft: Draft) -> None:
    files = {str(_kind(source)): source for source in sources}
    if "terms" not in files:
        raise DataError("this looks like part of hierarchical CORA, which also needs paper_terms.json", sources[0].name)
    values: dict[str, Any] = defaultdict(dict, {kind: parse_json(file.text(), file) for kind, file in files.items()})
    for kind, file in files.items():
        draft.plan(file.name, FORMAT, kind)
    words = {code: word if isinstance(word, str) else "NaN" for code, word in values["dictionary"].items()}
    ids = [cell_text(paper) for paper in values["terms"]]
    with files["terms"].parsing(FORMAT):
        columns = {
            "title": [
                cell_text(" ".join(words.get(code, code) for code in terms)) for terms in values["terms"].values()
            ]
        }
    if "authors" in files:
        with files["authors"].parsing(FORMAT):
            columns["authors"] = [cell_text("; ".join(values["authors"].get(paper, ()))) for paper in ids]
            draft.facts.append(_authorship(files["authors"], values["authors"], ids))
    labels: dict[str, list[str]] = defaultdict(list)
    if "classes" in files:
        with files["classes"].parsing(FORMAT):
            for name, papers in values["classes"].items():
                draft.subclasses.append((cell_text(name), ""))
                for paper in papers:
                    labels[cell_text(paper)].append(cell_text(name))
        draft.report(
            "classified ids that have no words, dropped", sorted(labels.keys() - set(ids)), files["classes"].name
        )
    listed = [[name for name in labels[paper] if name] for paper in ids]
    draft.records.append(
        Records(files["terms"].name, range(1, len(ids) + 1), ids, listed, columns=columns, text=("title",))
    )
    if "references" in files:
        with files["references"].parsing(FORMAT):
            citing, cited = zip(*((cell_text(a), cell_text(b)) for a, b in values["references"]), strict=True)
        draft.links.append(Links(files["references"].name, citing, cited, CITE))
