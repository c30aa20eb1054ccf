"""The why panel says nothing that its own numbers deny."""

import numpy as np
from streamlit.testing.v1 import AppTest


def test_no_rule_is_said_to_have_pulled_a_score_against_the_way_that_it_moved(papers_run):
    def panels(run, places):
        import streamlit as st

        from workbench.app.graph.why import _rules

        for column, (document, index) in zip(st.columns(len(places)), places, strict=True):
            with column:
                _rules(run, document, index)

    change = papers_run.final.scores - papers_run.without_rules.scores
    risen = np.argwhere(change > 0.05)[:25].tolist()
    page = AppTest.from_function(panels, args=(papers_run, risen), default_timeout=60).run()
    assert not page.exception
    headings = [[expander.label for expander in column.expander] for column in page.columns if column.expander]
    assert headings
    for labels in headings:
        assert not any(" down" in label for label in labels) or any(" up" in label for label in labels)
