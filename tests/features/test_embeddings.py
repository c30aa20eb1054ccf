import numpy as np
import pytest

from workbench.features.encoder import Encoder, load_encoder
from workbench.features.encoder_files import files_of
from workbench.steps import finish

TEXTS = ["A robot arm grasps a cup", "Manipulators that pick up objects", "Query plans in relational databases"]


def test_texts_that_mean_the_same_are_close_with_no_word_in_common(encoder):
    vectors = finish(load_encoder(encoder).embed(TEXTS))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_a_text_is_embedded_once_and_whatever_its_batch(encoder, monkeypatch, tmp_path):
    together = finish(load_encoder(encoder).embed(TEXTS))
    progress = []
    again = finish(load_encoder(encoder).embed(TEXTS[::-1]), progress.append)
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    alone = finish(Encoder(files_of(encoder)).embed(TEXTS[1:2]))
    assert progress == []
    assert np.array_equal(again, together[::-1])
    assert np.array_equal(alone[0], together[1])
