"""The controls of the import plan."""

from tests.app.test_keeping_work import find, words

TABLE = (
    "id,title,abstract,labels,kind,seen\n"
    "1,Alzheimer’s moss,On roofs,A,X,04/03/2019\n2,Gears,In clocks,B,Y,01/06/2019\n3,Ferns,In shade,A,Z,\n"
)


def uploaded(visit):
    page = visit("data")
    return page.file_uploader[0].set_value([("d.csv", TABLE.encode("cp1252"), "text/csv")]).run()


def test_a_use_that_is_taken_back_leaves_no_trace(visit):
    page = uploaded(visit)
    before = page.session_state["upload"].result.fingerprint
    for column, there, back in [
        ("title", "ignored", "text"),
        ("labels", "text", "labels"),
        ("kind", "id", "kept for rules"),
    ]:
        find(page.selectbox, column).set_value(there).run()
        assert page.session_state["upload"].result.fingerprint != before
        find(page.selectbox, column).set_value(back).run()
        assert page.session_state["upload"].result.fingerprint == before
    find(page.selectbox, "kind").set_value("labels").run()
    assert "**3** classes" in words(page)


def test_the_plan_shows_words_as_read_and_offers_the_order_of_ambiguous_dates(visit):
    page = uploaded(visit)
    assert "Non-ASCII words, as they were read: Alzheimer’s" in words(page)
    assert "is 04/03/2019 2019-03-04 or 2019-04-03" in page.session_state["upload"].result.warnings[-1]
    find(page.selectbox, "Date order").set_value("month-first").run()
    assert page.session_state["upload"].result.documents.columns["seen"] == ("2019-04-03", "2019-01-06", "")
