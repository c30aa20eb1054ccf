"""How often a guessed encoding gives back the text that was saved: python -m tests.benchmarks.decoding

Needs WORKBENCH_DATA. Each table is a random draw of rows from a real corpus, with at least one non-ASCII character.
The peer is charset-normalizer, which chooses among the same encodings.
"""

import os
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd

from workbench.errors import DataError
from workbench.files.sources import ENCODINGS, Source

SIZES = (3, 30, 300)
DRAWS = 5


def tables(encoding):
    rng = np.random.default_rng(0)
    for path in sorted(Path(os.environ["WORKBENCH_DATA"]).glob("**/documents.csv")):
        rows = pd.read_csv(path, dtype=str, keep_default_na=False)
        lines = pd.Series([",".join(row) for row in rows.to_numpy()])
        lines = lines.str.encode(encoding, "ignore").str.decode(encoding)
        telling = lines[~lines.map(str.isascii)]
        for size in SIZES * DRAWS if len(telling) else ():
            drawn = [*telling.sample(1, random_state=rng), *lines.sample(size - 1, random_state=rng)]
            yield "\r\n".join([",".join(rows.columns), *drawn])


def ours(data):
    try:
        return Source("table.csv", data).text()
    except DataError:
        return None


def peer(data):
    return str(charset_normalizer.from_bytes(data, cp_isolation=list(ENCODINGS)).best())


if __name__ == "__main__":
    for encoding in ("cp1252", "utf-8", "utf-16"):
        texts = list(tables(encoding))
        right = {read.__name__: sum(read(text.encode(encoding)) == text for text in texts) for read in (ours, peer)}
        print(f"{encoding}: of {len(texts)} tables, {right}")
