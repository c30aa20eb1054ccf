"""One small corpus of our own, in every format that the workbench reads."""

import gzip
import io
import json
import tarfile

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from workbench.files.export import zipped

IDS = ["007", "704.0010", "NA", "d4", "d5"]
TITLES = ["Café planning, again", 'The "best" plan', "Neural nets", "Query plans", "Untitled draft"]
LABELS = [["AI/Planning"], ["AI/Planning", "DB"], ["AI/Nets"], ["DB"], []]
LINKS = [("007", "704.0010"), ("NA", "007"), ("d4", "704.0010")]


def table(header=("id", "title", "labels"), join=";".join, **options):
    return pd.DataFrame(zip(IDS, TITLES, map(join, LABELS), strict=True), columns=header).to_csv(index=False, **options)


def links(header=("source", "target"), step=1, **options):
    return pd.DataFrame([pair[::step] for pair in LINKS], columns=header).to_csv(index=False, **options)


CLEAN = {"documents.csv": table(), "citations.csv": links()}
FRAME = pd.DataFrame(
    {"id": IDS, "title": TITLES, "labels": LABELS, "references": [[b for a, b in LINKS if a == name] for name in IDS]}
)


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def tarred(files):
    def write(buffer):
        with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
            for name, text in files.items():
                info = tarfile.TarInfo(name)
                info.size = len(text.encode())
                tar.addfile(info, io.BytesIO(text.encode()))

    return written(write)


def workbook(buffer):
    with pd.ExcelWriter(buffer) as book:
        FRAME.drop(columns="references").assign(labels=list(map(";".join, LABELS))).to_excel(
            book, sheet_name="papers", index=False, startrow=2
        )
        book.sheets["papers"]["A1"] = "My papers"
        pd.DataFrame(LINKS, columns=["citing", "cited"]).to_excel(book, sheet_name="links", index=False)


def graph():
    network = nx.DiGraph()
    network.add_nodes_from(
        (name, {"title": title, "class": ";".join(labels)})
        for name, title, labels in zip(IDS, TITLES, LABELS, strict=True)
    )
    network.add_edges_from(LINKS)
    return network


def npz(buffer):
    adjacency, words = (
        sparse.csr_array([[0, 1, 0], [0, 0, 0], [1, 0, 0]]),
        sparse.csr_array([[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 1]]),
    )
    parts = {
        f"{name}_matrix.{part}": getattr(matrix, part)
        for name, matrix in (("adj", adjacency), ("attr", words))
        for part in ("data", "indices", "indptr", "shape")
    }
    np.savez(buffer, **parts, labels=[0, 1, 0], class_names=["A", "B"], metadata=np.array({"never": "loaded"}))


SAME_CORPUS = {
    "semicolons": {"d.csv": table(sep=";"), "c.csv": links(sep=";")},
    "tabs": {"d.tsv": table(sep="\t"), "c.tsv": links(sep="\t")},
    "separator hint": {**CLEAN, "documents.csv": "sep=;\n" + table(sep=";")},
    "BOM and CRLF": {name: text.replace("\n", "\r\n").encode("utf-8-sig") for name, text in CLEAN.items()},
    "UTF-16": {name: text.encode("utf-16") for name, text in CLEAN.items()},
    "UTF-16 without a mark": {name: text.encode("utf-16-le") for name, text in CLEAN.items()},
    "Windows-1252": {name: text.encode("cp1252") for name, text in CLEAN.items()},
    "title rows": {"d.csv": "My papers,,\nExported on Monday\n\n" + table(), "c.csv": "Citations\n" + links()},
    "a row of units": {**CLEAN, "documents.csv": table().replace("\n", "\n,(text),-\n", 1)},
    "copied from a chat": {name: f"```csv\n{text}```\n" for name, text in CLEAN.items()},
    "blank rows": {name: text.replace("\n", "\n\n,\n") for name, text in CLEAN.items()},
    "header case and spacing": {"d.csv": table((" ID", "Title ", "LABELS")), "c.csv": links(("Source", " Target"))},
    "label case and spacing": {**CLEAN, "documents.csv": table().replace("AI/Planning;DB", " ai / planning ; DB")},
    "synonyms": {"d.csv": table(("paper_id", "title", "category")), "c.csv": links(("from", "to"))},
    "cited first": {"d.csv": table(), "c.csv": links(("cited", "citing"), -1)},
    "bars": {**CLEAN, "documents.csv": table(join="|".join)},
    "commas": {**CLEAN, "documents.csv": table(join=", ".join)},
    "spaces": {**CLEAN, "documents.csv": table(join=" ".join)},
    "Python lists": {**CLEAN, "documents.csv": table(join=repr)},
    "JSON lists": {**CLEAN, "documents.csv": table(join=json.dumps)},
    "0/1 columns": {
        **CLEAN,
        "documents.csv": FRAME[["id", "title"]]
        .assign(**{c: [int(c in row) for row in LABELS] for c in ("AI/Planning", "AI/Nets", "DB")})
        .to_csv(index=False),
    },
    "references column": {"d.csv": FRAME.to_csv(index=False)},
    "labels in their own file": {
        "d.csv": FRAME[["id", "title"]].to_csv(index=False),
        "l.csv": FRAME[["id", "labels"]].explode("labels").to_csv(index=False),
        "c.csv": links(),
    },
    "taxonomy table": {
        **CLEAN,
        "documents.csv": table().replace("AI/", ""),
        "t.csv": "class,parent\nPlanning,AI\nNets,AI\nDB,\n",
    },
    "zip with litter": {
        "a.zip": zipped(
            {
                **{f"a/{n}": t for n, t in CLEAN.items()},
                "__MACOSX/a/._documents.csv": b"\0\5",
                "a/.DS_Store": b"\0",
                "README": "Hi",
            }
        )
    },
    "tar with a member that climbs out": {"a.tgz": tarred({f"../../{name}": text for name, text in CLEAN.items()})},
    "gzip": {f"{name}.gz": gzip.compress(text.encode()) for name, text in CLEAN.items()},
    "JSON Lines": {"d.txt": FRAME.to_json(orient="records", lines=True)},
    "JSON list": {"d.json": FRAME.to_json(orient="records", indent=1)},
    "Parquet": {"d.bin": written(FRAME.to_parquet)},
    "Excel": {"d.xlsx": written(workbook)},
    "GraphML": {"g.xml": "\n".join(nx.generate_graphml(graph()))},
}
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/c/> .
:1 a s:Concept ; s:prefLabel "Tiere"@de, "Animals"@en ; s:narrower :2 . :2 a s:Concept ; s:prefLabel "Cats"@en ."""
OTHER_FORMATS = {  # with their documents, classes and links
    "LINQS": ({"x.content": "a\t1\t0\t0\tA\nb\t0\t1\t0\tB\n", "x.cites": "a\tb\n"}, 2, ("A", "B"), [[1, 0]]),
    "LINQS with spaces": ({"x": "a 1 0 0.5 A\nb 0  1 0 B\n", "x.cites": "a b\n"}, 2, ("A", "B"), [[1, 0]]),
    "SVMlight": ({"x": "1,10 3:0.5 1:1 # note\n2 2:-1\n 4:1\n"}, 3, ("1", "2", "10"), []),
    "GML": (
        {
            "x": 'graph [ directed 1\n node [ id 0 label "p" gt "A" ] node [ id 1 label "q" gt "B" ] edge [ source 1 target 0 ] ]'
        },
        2,
        ("A", "B"),
        [[1, 0]],
    ),
    "npz": ({"x": written(npz)}, 3, ("A", "B"), [[0, 1], [2, 0]]),
    "SKOS": ({"d.csv": "text,subject_uris\nmiaow,<http://example.org/c/2>\n", "t": SKOS}, 1, ("Animals", "Cats"), []),
    "CORA JSON": (
        {
            "a": '{"1": {"W": 0.5}, "2": {"V": 1}}',
            "b": '{"W": "word", "V": NaN}',
            "c": '{"A/B": [1, 9], "A": [2]}',
            "d": "[[1, 2], [2, 2]]",
            "e": '{"1": ["X"]}',
        },
        2,
        ("A", "B"),
        [[0, 1]],
    ),
}
