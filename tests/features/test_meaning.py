import numpy as np
import pytest
from huggingface_hub import constants

from workbench.corpus.text import DEFAULT_ENCODER
from workbench.features import encoder as encoders
from workbench.features.encoder import EncoderMissing, download, encoder_named, is_available
from workbench.steps import finish

TEXTS = ["A robot arm grasps a cup", "Manipulators that pick up objects", "Query plans in relational databases"]


def test_texts_that_mean_the_same_are_close_with_no_word_in_common(encoder):
    vectors = finish(encoder_named(encoder).embed(TEXTS))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2


def test_a_text_is_embedded_once_and_whatever_its_batch(encoder, monkeypatch, tmp_path):
    together = finish(encoder_named(encoder).embed(TEXTS))
    progress = []
    again = finish(encoder_named(encoder).embed(TEXTS[::-1]), progress.append)
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    alone = finish(encoder_named(encoder).embed(TEXTS[1:2]))
    assert progress == []
    assert np.array_equal(again, together[::-1])
    assert np.array_equal(alone[0], together[1])


def test_an_encoder_is_read_from_a_folder(encoder, tmp_path):
    tokenizer, model = encoders._files(encoder)
    (tmp_path / "tokenizer.json").write_bytes(tokenizer.read_bytes())
    (tmp_path / "model.onnx").write_bytes(model.read_bytes())
    assert finish(encoder_named(str(tmp_path)).embed(TEXTS)).shape == (3, 384)


def test_offline_a_download_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    assert not is_available(DEFAULT_ENCODER)
    with pytest.raises(EncoderMissing, match="could not be downloaded"):
        finish(download(DEFAULT_ENCODER))
