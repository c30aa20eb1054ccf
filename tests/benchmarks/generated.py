"""Large synthetic corpora, as tables that `workbench.load` reads from a folder."""

import os
from pathlib import Path

import numpy as np
import pandas as pd


def abstracts(size, seed=0):
    """Each is 150 words drawn from four real abstracts of arxiv9: two of its class, and two of any. They have no links."""
    real = pd.read_csv(Path(os.environ["WORKBENCH_DATA"], "arxiv9/documents.csv"), dtype=str)
    words = [np.array(text.split(), object) for text in real["title"] + " " + real["abstract"]]
    members = real.groupby("labels").indices
    rng = np.random.default_rng(seed)
    labels = rng.choice(real["labels"], size)
    sources = ([*rng.choice(members[label], 2), *rng.integers(len(real), size=2)] for label in labels)
    pools = (np.concatenate([words[row] for row in rows]) for rows in sources)
    texts = [" ".join(rng.choice(pool, 150)) for pool in pools]
    return pd.DataFrame({"id": np.arange(size), "text": texts, "labels": labels})


def many_classes(size, classes, seed=0):
    """As `abstracts`, but each of so many classes draws half of its words from one real abstract of its own."""
    real = pd.read_csv(Path(os.environ["WORKBENCH_DATA"], "arxiv9/documents.csv"), dtype=str)
    words = [np.array(text.split(), object) for text in real["abstract"]]
    rng = np.random.default_rng(seed)
    labels = np.arange(size) % classes
    texts = [
        " ".join([*rng.choice(words[own], 60), *rng.choice(words[rng.integers(len(words))], 60)]) for own in labels
    ]
    return pd.DataFrame({"id": np.arange(size), "text": texts, "labels": [f"class {own}" for own in labels]})
