from workbench.app.hosting import pool
from workbench.jobs.tasks import RunExperiment
from workbench.learning.settings import Settings


def test_the_page_opens_on_the_study_of_labels_and_answers_it(project, visit):
    rules = project.read().rules + '\nforall x: HasWord(x, "robot") -> Robots(x)\n'
    project.update(rules=rules, settings=Settings(tune=False, iterations=5))
    page = visit("experiments")
    page.multiselect(key="counts").set_value([0, 10])
    page.number_input(key="repeats").set_value(1).run()
    next(button for button in page.button if button.label == "Run").click().run()
    assert pool().latest(project, RunExperiment).ended.wait(120)
    page.run()
    assert not page.exception
    assert page.subheader[0].value.startswith("Your rules are worth")
    assert page.selectbox[0].options == ["0 labels", "10 labels"]
