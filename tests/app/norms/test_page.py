import pytest

from workbench.app.norms.page import View
from workbench.jobs import tasks
from workbench.learning.settings import Settings
from workbench.steps import finish


@pytest.mark.parametrize("view", View)
def test_every_view_opens(visit, view):
    page = visit("norms")
    page.text_input(key="formula").set_value("a -> b and c")
    page.button_group(key="view").set_value(view.value).run()
    assert not page.exception
    assert not page.error
    assert page.button_group(key="view").value == view


def test_after_a_run_offers_the_rules_that_trained(project, visit):
    project.update(rules="mine: forall x: Robots(x) -> not Language(x)", settings=Settings(tune=False, iterations=5))
    finish(tasks.train(project, project.read().values()))
    page = visit("norms")
    page.button_group(key="view").set_value("After a run").run()
    assert page.selectbox[0].options == ["mine"]
