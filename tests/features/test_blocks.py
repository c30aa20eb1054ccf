import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import euclidean_distances

import workbench as wb
from tests.making import read
from workbench.corpus.text import TextOptions
from workbench.features.matrix import FeatureMatrix
from workbench.features.space import space_of
from workbench.features.tokens import tokenise


def test_the_word_block_agrees_with_scikit_learn_on_known_and_on_new_documents(papers):
    corpus = papers.with_text(TextOptions(("title",), merge_plurals=False, min_frequency=2))
    known = corpus.take(np.arange(200))
    theirs = TfidfVectorizer(tokenizer=tokenise, token_pattern=None, sublinear_tf=True, min_df=2)
    theirs.fit(known.documents.texts)
    ours = space_of(known).features
    assert ours.names == tuple(theirs.get_feature_names_out())
    expected = theirs.transform(corpus.documents.texts).toarray()
    assert ours.transform(corpus.documents).joined().toarray() == pytest.approx(expected, abs=1e-6)


def test_new_numbers_are_standardised_as_the_known_ones_were():
    features = space_of(read({"d.csv": "id,u,labels\na,1,A\nb,3,B\nc,,A\n"})).features
    new = read({"d.csv": "id,u,labels\nx,7,A\ny,,B\n"})
    assert features.transform(new.documents).dense_part.tolist() == [[5], [0]]


@pytest.mark.parametrize(("sparse_width", "dense_width"), [(4, 3), (0, 3), (4, 0)])
def test_a_feature_matrix_acts_as_its_parts_side_by_side(sparse_width, dense_width):
    rng = np.random.default_rng(0)
    whole = rng.normal(size=(6, sparse_width + dense_width)).astype(np.float32)
    matrix = FeatureMatrix.of(sparse.csr_array(whole[:, :sparse_width]), whole[:, sparse_width:])
    weights = rng.normal(size=(matrix.width, 2))
    values = rng.normal(size=(6, 2))
    assert matrix.times(weights) == pytest.approx(whole @ weights)
    assert matrix.transposed_times(values) == pytest.approx(whole.T @ values)
    assert matrix[:2].squared_distances(matrix) == pytest.approx(euclidean_distances(whole[:2], whole) ** 2, abs=1e-4)


def test_forms_of_a_word_share_a_column_even_in_new_documents():
    features = space_of(read({"d.csv": "title,labels\nplans news,A\nplans planning new,B\n"})).features
    new = read({"d.csv": "title,labels\nplanned,A\n"})
    assert features.names == ("new", "news", "plans")
    assert features.transform(new.documents).joined().toarray().tolist() == [[0, 0, 1]]


def test_dropping_stop_words_keeps_negations_and_keywords():
    corpus = read({"documents.csv": "id,text,labels\na,the fire is not out,A\nb,the bill is never paid,B\n"})
    corpus = corpus.with_text(TextOptions(("text",), stop_words=True))
    assert space_of(corpus).features.names == ("never", "not", "paid")
    run = wb.train(corpus, 'forall x: HasWord(x, "fire") -> A(x)', tune=False)
    assert run.model.features.names == ("fire", "never", "not", "paid")
