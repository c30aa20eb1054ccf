def test_the_lesson_on_slopes_starts_and_ends_at_zero(visit):
    page = visit("lessons")
    page.query_params.update(lesson="slopes", step="2")
    text = " ".join(block.value for block in page.run().markdown)
    assert "starts at truth **0.00**, and ends at **0.00**" in text
