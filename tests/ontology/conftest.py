import pytest

from workbench.ontology.reasoning import reason
from workbench.steps import finish
from workbench.storage.ontologies import sample_sources


@pytest.fixture(scope="session")
def zoo():
    return finish(reason(sample_sources(), 60))
