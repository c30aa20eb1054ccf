"""Long texts: passages, boilerplate, and meaning that covers the whole document."""

from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.documents import NOTICE, TOPICS, long_report, sentences
from workbench.corpus.text import Representation
from workbench.features.encoder import load_encoder
from workbench.features.passages import PASSAGE_BYTES, boilerplate_of, estimated_passages, passages_of
from workbench.features.space import space_of
from workbench.steps import finish

NONE = boilerplate_of([])
OWN = [sentences(TOPICS["Space"], 8, seed) for seed in range(6)]


def embedded_space(texts):
    corpus = wb.load(documents=pd.DataFrame({"text": texts}), language="en")
    return space_of(replace(corpus, representation=Representation("meaning")))


@pytest.mark.parametrize("seed", range(20))
def test_passages_fit_and_lose_nothing(seed):
    random = Random(seed)
    pieces = ["word", " ", " ", ". ", "\n\n", "größer", "学习", "。", "😀", "x" * 700, " " * 600]
    text = "".join(random.choices(pieces, [*(random.random() * 40 for _ in pieces[:-2]), 1, 1], k=600)).strip()
    passages = passages_of(text, NONE)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(0 < len(passage.encode()) <= PASSAGE_BYTES for passage in passages)


def test_passages_end_with_sentences_and_are_about_as_many_as_was_said():
    text = sentences([], 300, 0)
    passages = passages_of(text, NONE)
    assert all(passage.endswith(".") for passage in passages)
    assert estimated_passages([text]) == pytest.approx(len(passages), rel=0.2)


@pytest.mark.parametrize(
    "notice", [NOTICE, NOTICE.replace(".", "").lower(), "本文件仅供指定收件人使用如有误收请立即删除并通知发件人"]
)
@pytest.mark.parametrize("layout", ["{notice} {own}", "{own}\n\n{notice}", "{own} {notice} {own}"])
def test_what_most_texts_share_is_left_out_wherever_it_stands(notice, layout):
    own = [f"Start{number} {text} End{number}" for number, text in enumerate(OWN)]
    texts = [*(layout.format(notice=notice, own=text) for text in own[:-1]), own[-1]]
    boilerplate = boilerplate_of(texts)
    for text in texts:
        assert " ".join(passages_of(text, boilerplate)).split() == text.replace(notice, "").split()
    assert passages_of(notice, boilerplate) == passages_of(notice, NONE)


def test_a_long_notice_is_left_out_even_if_few_texts_have_it_but_a_shared_sentence_is_not():
    sentence = "Patients were assigned at random to the drug or to a placebo for six weeks."
    own = [f"Start{seed} {sentences([], 3, seed)}" for seed in range(60)]
    boilerplate = boilerplate_of(
        [f"{(NOTICE, sentence, '', '')[number % 4]} {text}" for number, text in enumerate(own)]
    )
    assert passages_of(f"{NOTICE} {own[0]}", boilerplate) == [own[0]]
    assert passages_of(f"{sentence} {own[1]}", boilerplate) == [f"{sentence} {own[1]}"]


def test_copies_of_one_text_are_no_boilerplate():
    assert not len(boilerplate_of([NOTICE] * 20 + OWN))


def test_a_notice_changes_no_embedding(encoder):
    own = [f"Start{number} {text}" for number, text in enumerate(OWN)]
    assert np.array_equal(
        embedded_space([f"{NOTICE} {text}" for text in own]).directions, embedded_space(own).directions
    )


def test_an_embedding_is_the_mean_of_its_passages_by_length(encoder):
    raw = []
    for text in OWN:
        passages = passages_of(text, NONE)
        mean = np.average(finish(load_encoder(encoder).embed(passages)), axis=0, weights=list(map(len, passages)))
        raw.append(mean / np.linalg.norm(mean))
    centred = raw - np.mean(raw, axis=0)
    assert embedded_space(OWN).directions == pytest.approx(centred / np.linalg.norm(centred, axis=1)[:, None], abs=1e-5)


def test_the_end_of_a_text_decides_its_class_in_training_and_in_a_saved_run(encoder, tmp_path):
    topics = list(TOPICS) * 4
    texts = [long_report(topic, seed, before=12, after=0) for seed, topic in enumerate(topics)]
    corpus = wb.load(documents=pd.DataFrame({"text": texts[3:]}), taxonomy=pd.DataFrame({"class": list(TOPICS)}))
    wb.save_run(wb.train(corpus, features="both", task="one", tune=False), tmp_path)
    run = wb.load_run(tmp_path)
    assert run.labels["labels"].tolist() == topics[3:]
    assert wb.predict(run, documents=pd.DataFrame({"text": texts[:3]}), refit=False)["labels"].tolist() == topics[:3]


def test_the_case_of_long_documents(encoder):
    corpus = wb.load(Path(__file__).parent.parent / "cases/tasks/long-documents")
    table = wb.train(corpus, features="both", task="one", tune=False).labels
    assert all(name.startswith(label.lower()) for name, label in zip(table["id"], table["labels"], strict=True))


def test_a_run_of_format_2_still_reads_only_the_start_of_a_text(encoder):
    block = wb.load_run(Path(__file__).parent.parent / "released/format2/meaning").model.features.blocks[-1]
    documents = embedded_space([f"{NOTICE} {text}" for text in OWN[:2]]).documents
    first, second = block.transform(documents, None)
    assert first == pytest.approx(second, abs=1e-6)
