"""Jobs as a page shows them. The pool has no room for one, so they stay queued."""

from contextlib import closing

import pytest

from workbench.app import hosting
from workbench.jobs import pool as jobs
from workbench.jobs.tasks import LoadCorpus


@pytest.fixture
def pool(monkeypatch):
    with closing(jobs.Pool(0)) as idle:
        hosting.pool.cache_clear()
        monkeypatch.setattr(hosting, "Pool", lambda *_: idle)
        yield idle
        hosting.pool.cache_clear()


def waiting(page):
    return [bar.proto.text for bar in page.get("progress")]


def test_a_second_request_shows_its_place_and_each_can_be_cancelled(pool, project, visit):
    first = pool.submit(project, LoadCorpus("toy"))
    second = pool.submit(project, LoadCorpus("papers"))
    page = visit("data")
    assert waiting(page) == ["Waiting: number 1 in the queue", "Waiting: number 2 in the queue"]
    page.button(f"cancel {first.id}").click().run()
    assert waiting(page) == ["Waiting: number 1 in the queue"]
    assert [first.status, second.status] == ["cancelled", "queued"]
    assert not [note for note in page.run().info if "Cancelled" in note.value]


def test_a_failure_is_shown_though_a_later_job_follows_it(pool, project, visit):
    first = pool.submit(project, LoadCorpus("toy"))
    second = pool.submit(project, LoadCorpus("papers"))
    assert second is not first
    first.error = "It broke"
    first.end(jobs.JobStatus.FAILED)
    second.end(jobs.JobStatus.DONE)
    page = visit("data")
    assert [error.value for error in page.error] == ["It broke"]
    assert not page.run().error
