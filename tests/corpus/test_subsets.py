import itertools

import numpy as np

from workbench.corpus.splits import AUDIT, TEST, TRAIN, UNUSED, VALIDATION, Split, draw_split


def links_by_id(corpus):
    ids = corpus.documents.ids
    return {(ids[citing], ids[cited]) for citing, cited in corpus.documents.links}


def test_a_sample_has_just_the_links_among_its_documents(toy):
    sample = toy.sample(15, seed=1)
    kept = set(sample.documents.ids)
    assert links_by_id(sample) == {link for link in links_by_id(toy) if set(link) <= kept}


def test_folds_hold_out_each_training_label_once_and_no_other(toy):
    split = draw_split(toy, 0.5, seed=0)
    folds = split.folds(0, toy.documents.originals)
    assert np.array_equal(sum(fold.validation for fold in folds), split.train)
    assert all(np.array_equal(fold.train | fold.validation, split.train) for fold in folds)


def test_no_text_is_left_on_two_sides_of_a_given_split():
    pairs = np.array(list(itertools.product([TRAIN, VALIDATION, TEST, AUDIT], repeat=2)), np.int8)
    kept = Split(pairs.ravel()).without_leaks(np.repeat(np.arange(len(pairs)), 2)).roles.reshape(-1, 2)
    for roles in np.where(kept == AUDIT, TEST, kept):
        assert len(set(roles) - {UNUSED}) == 1
