"""The why panel and the lessons say nothing that their own numbers deny."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from workbench.teaching.lessons import Step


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


@pytest.mark.parametrize(("text", "shown"), [("{a:.2f}", "0.00"), ("{a:+.2f}", "+0.00"), ("{a:.0%}", "0%")])
@pytest.mark.parametrize("zero", [-0.0, -1e-9])
def test_a_lesson_prints_no_negative_zero(text, shown, zero):
    assert Step("", "", text, {}).words({"a": zero}) == f"**{shown}**"


def test_the_lesson_on_slopes_starts_and_ends_at_zero(visit):
    page = visit("lessons")
    page.query_params.update(lesson="slopes", step="2")
    text = " ".join(block.value for block in page.run().markdown)
    assert "starts at truth **0.00**, and ends at **0.00**" in text
