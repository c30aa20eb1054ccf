import numpy as np
import pandas as pd

import workbench as wb
from workbench.files.export import corpus_tables


def test_on_withheld_cora_papers_the_saved_model_is_within_three_points_of_a_refit(real_data, tmp_path):
    corpus = wb.load(real_data / "linqs/cora.tgz")
    split = pd.read_csv(real_data / "linqs/cora-split.csv", dtype=str)
    is_test = split["split"] == "test"
    split[~is_test].to_csv(tmp_path / "split.csv", index=False)
    withheld = np.isin(corpus.documents.ids, split["id"][is_test])
    new = tmp_path / "new"
    new.mkdir()
    (new / "documents.csv").write_text(
        corpus_tables(corpus.showing(~withheld).take(np.flatnonzero(withheld)))["documents.csv"]
    )
    (new / "citations.csv").write_text(corpus_tables(corpus)["citations.csv"])
    answers = np.array(corpus.taxonomy.paths)[corpus.labels[withheld].argmax(axis=1)]

    run = wb.train(corpus.take(np.flatnonzero(~withheld)), split=tmp_path / "split.csv")
    saved = (wb.predict(run, new, refit=False)["labels"] == answers).mean()
    refitted = (wb.predict(run, new, refit=True)["labels"] == answers).mean()
    assert refitted > 0.78
    assert saved >= refitted - 0.03
