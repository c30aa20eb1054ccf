"""The corpus's language: detecting it, and what follows it."""

import json

import pandas as pd
import pytest
from typer.testing import CliRunner

import workbench as wb
from workbench.cli.commands import app
from workbench.corpus.language import LANGUAGES, OTHER, detected_language
from workbench.corpus.text import DEFAULT_ENCODER, MULTILINGUAL_ENCODER
from workbench.features import encoder_runtimes
from workbench.features.morphology import droppable_words, stems, stop_words_of
from workbench.features.space import space_of
from workbench.storage.formats import corpus_bytes, read_saved_corpus

TEXTS = {
    "en": ["The children are playing in the garden behind the house.", "We have not seen the new houses by the river."],
    "de": [
        "Die Kinder spielen nicht im Garten hinter dem Haus.",
        "Wir haben mit den Kindern die neuen Häuser gesehen.",
    ],
    "fr": ["Les enfants jouent dans le jardin derrière la maison.", "Nous n’avons pas vu les nouvelles maisons."],
    "ru": ["Дети играют в саду за домом.", "Мы не видели новые дома у реки."],
    "zh": ["孩子们在房子后面的花园里玩耍。", "我们还没有看到河边的新房子。"],
}
GERMAN = pd.DataFrame({"text": TEXTS["de"], "labels": ["A", "B"]})


@pytest.mark.parametrize("language", TEXTS)
def test_a_language_is_detected(language):
    assert detected_language(TEXTS[language]) == language


def test_mixed_unlisted_and_unknowable_languages():
    assert detected_language(TEXTS["en"] + TEXTS["de"]) == OTHER
    assert detected_language(["Börnin eru að leika sér í garðinum á bak við húsið þeirra."]) == OTHER
    assert [detected_language(texts) for texts in ([], [""], ["w1 w2", "17"], ["robot", "query"])] == ["en"] * 4


def test_the_real_corpora(real_data):
    folders = {folder: "de" if folder.name == "gnad" else "en" for folder in (real_data / "tasks").iterdir()}
    folders[real_data / "formats/annif"] = "fi"
    assert {folder: wb.load(folder).documents.language for folder in folders} == folders


def test_every_language_has_features():
    for language in LANGUAGES:
        assert len(stems(["a word"], language)) == 1
        assert droppable_words(language) < stop_words_of(language) or not stop_words_of(language)
    assert "není" not in droppable_words("cs") and "nie" not in droppable_words("sk")


def test_stems_stop_words_and_ideas_follow_the_language():
    german = space_of(wb.load(documents=GERMAN, stop_words=True))
    english = space_of(wb.load(documents=GERMAN, stop_words=True, language="en"))
    forms = {"kinder", "kindern", "haus", "häuser"}
    assert [len(forms & set(space.features.names)) for space in (german, english)] == [2, 4]
    assert {"die", "nicht"} & set(german.features.names) == {"nicht"}
    assert ["die" in space.words.commonest for space in (german, english)] == [False, True]


def test_the_language_is_shown_chosen_and_saved(tmp_path):
    GERMAN.to_csv(tmp_path / "d.csv", index=False)

    def shown(*options):
        return json.loads(CliRunner().invoke(app, ["inspect", str(tmp_path / "d.csv"), "--json", *options]).stdout)

    assert (shown()["language"], shown("--language", "nl")["language"]) == ("de", "nl")
    assert read_saved_corpus(corpus_bytes(wb.load(documents=GERMAN, language="nl")), "").documents.language == "nl"
    with pytest.raises(wb.WorkbenchError, match="no language xx"):
        wb.load(documents=GERMAN, language="xx")


def test_the_english_encoder_reads_german_only_if_it_is_named(encoder, monkeypatch):
    monkeypatch.setattr(encoder_runtimes, "find_spec", lambda name: None if name == "sentence_transformers" else name)
    corpus = wb.load(documents=GERMAN)
    with pytest.raises(
        wb.WorkbenchError, match=rf'{MULTILINGUAL_ENCODER} needs the extra.*pip install -e ".\[encoders\]"'
    ):
        wb.train(corpus, features="both")
    with pytest.raises(wb.WorkbenchError, match="needs the extra"):
        wb.SBRClassifier(features="both").fit(GERMAN["text"], GERMAN["labels"])
    assert wb.train(corpus, features="both", encoder=DEFAULT_ENCODER, tune=False).settings.encoder == DEFAULT_ENCODER
