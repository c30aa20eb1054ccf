import pytest

from workbench.ontology.reasoning import reason
from workbench.projects.ontologies import sample_sources
from workbench.steps import finish


@pytest.fixture(scope="session")
def zoo():
    return finish(reason(sample_sources(), 60))
