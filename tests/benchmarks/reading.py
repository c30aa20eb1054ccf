"""CPU seconds to load a large synthetic export, and to join one new document to a corpus.

python -m tests.benchmarks.reading [FORMAT...]
"""

import gc
import sys
import time

import pandas as pd

from tests.files.exports import WRITERS, invent, true_links
from workbench.files.frames import frames
from workbench.files.joining import join_new
from workbench.files.plan import ReadOptions
from workbench.files.readers import read_corpus
from workbench.files.sources import Source
from workbench.steps import finish


def main(formats):
    papers = invent(50_000, inside=10, outside=20)
    expected = true_links(papers)
    gc.freeze()  # the generator's objects are no part of the work
    for name in formats:
        source = Source("export", WRITERS[name](papers).encode())
        start = time.process_time()
        corpus = finish(read_corpus([source]))
        seconds = time.process_time() - start
        titles = corpus.documents.columns["title"]
        found = {(titles[citing], titles[cited]) for citing, cited in corpus.documents.links.tolist()}
        print(f"{name}: {seconds:.1f} s for {len(source.data) >> 20} MB", end="; ")
        print(
            f"{len(found & expected):,} of {len(expected):,} citations, and {len(found - expected)} wrong", flush=True
        )
    corpus = corpus.sample(20_000)
    new = pd.DataFrame({"id": ["new"], "title": ["Moss and ferns"], "references": [corpus.documents.ids[:5]]})
    start = time.process_time()
    finish(join_new(corpus, frames(new), ReadOptions()))
    print(f"One new document with its links, against 20,000: {time.process_time() - start:.3f} s")


if __name__ == "__main__":
    main(
        sys.argv[1:]
        or ["Web of Science text", "Web of Science tabs", "Web of Science BibTeX", "Scopus", "OpenAlex lines"]
    )
