"""The extra `encoders`, against sentence-transformers itself."""

from importlib.util import find_spec

import pandas as pd
import pytest

import workbench as wb
from workbench.corpus.text import MULTILINGUAL_ENCODER, EncoderId
from workbench.features.encoder import load_encoder
from workbench.features.encoder_download import download
from workbench.features.encoder_runtimes import Prompt
from workbench.steps import finish

pytestmark = [
    pytest.mark.extra,
    pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra encoders"),
    pytest.mark.xdist_group("sentence-transformers"),
]
E5 = "intfloat/e5-small-v2"
TEXTS = ["A robot arm grasps a cup", "Der Torwart hält den Elfmeter in der letzten Minute.", "学习", "word " * 90]


def library_model(name, **options):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, **options)


def ours(name, prompt):
    finish(download(EncoderId(name)))
    return finish(load_encoder(EncoderId(name)).embed(TEXTS, prompt))


@pytest.mark.parametrize("name", [MULTILINGUAL_ENCODER, E5])
def test_vectors_equal_the_librarys(name):
    vectors = [ours(name, prompt) for prompt in Prompt]
    expected = library_model(name).encode(TEXTS, normalize_embeddings=True)
    assert all(own == pytest.approx(expected, abs=1e-6) for own in vectors)


@pytest.mark.parametrize(
    ("options", "before_documents", "before_queries"),
    [
        ({"prompts": {"query": "query: ", "document": "passage: "}}, "passage: ", "query: "),
        ({"prompts": {"topic": "topic: "}, "default_prompt_name": "topic"}, "topic: ", "topic: "),
    ],
)
def test_a_folder_keeps_its_own_pooling_and_prompts(options, before_documents, before_queries, tmp_path):
    model = library_model(E5, **options)
    model[1] = type(model[1])(384, pooling_mode="cls")
    model.save(str(tmp_path), create_model_card=False)
    for prompt, before in zip(Prompt, (before_documents, before_queries), strict=True):
        expected = model.encode([before + text for text in TEXTS], prompt="")
        assert ours(str(tmp_path), prompt) == pytest.approx(expected, abs=1e-6)


def test_german_is_read_by_the_multilingual_encoder_and_a_run_is_tied_to_it(tmp_path):
    texts = {
        "Der Torwart hält den Elfmeter in der letzten Minute.": "Sport",
        "Die Läuferin gewinnt das Rennen mit großem Vorsprung.": "Sport",
        "Die Bank erhöht die Zinsen für Kredite.": "Wirtschaft",
        "Die Aktien des Konzerns verlieren an der Börse.": "Wirtschaft",
    }
    classes = pd.DataFrame({"class": ["Sport", "Wirtschaft"]})
    corpus = wb.load(documents=pd.DataFrame({"text": list(texts)}), taxonomy=classes)
    wb.save_run(wb.train(corpus, features="both", task="one", tune=False), tmp_path)
    run = wb.load_run(tmp_path)
    assert run.labels["labels"].tolist() == list(texts.values())
    assert (run.settings.encoder, len(run.settings.encoder_revision)) == (MULTILINGUAL_ENCODER, 40)
    english = pd.DataFrame({"text": ["The striker scores twice in the final."]})
    assert wb.predict(run, documents=english)["labels"].tolist() == ["Sport"]
