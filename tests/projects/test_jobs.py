import time
from dataclasses import replace

import psutil
import pytest

from workbench.projects.jobs import Pool
from workbench.projects.workspace import Workspace


@pytest.fixture
def pool():
    jobs = Pool(1)
    yield jobs
    jobs.close()


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def train(pool, project, **settings):
    state = project.read()
    return pool.submit(project, "train", state=replace(state, settings=replace(state.settings, **settings)).values())


def ended(job):
    assert job.ended.wait(120)
    return job.status


def test_a_job_shows_progress_and_saves_its_run_and_the_worker_stays_warm(pool, home):
    project = Workspace(home / "a").current()
    job = train(pool, project)
    wait_until(lambda: any(point["f1"] for point in job.progress.detail.get("curve", ())))
    worker = pool.workers[0].process.pid
    assert train(pool, project) is job and ended(job) == "done" and project.runs() == [job.result]
    project.update(rules="forall x: Nope(x)")
    assert ended(bad := train(pool, project)) == "failed" and "no class Nope" in bad.error
    assert pool.workers[0].process.pid == worker


@pytest.mark.parametrize("how", ["cancel", "kill"])
def test_a_cancelled_or_killed_worker_is_replaced(pool, home, how):
    project = Workspace(home / "a").current()
    job = train(pool, project, iterations=5000, kernel="rbf")
    wait_until(lambda: job.progress.detail)
    worker = pool.workers[0].process.pid
    pool.cancel(job) if how == "cancel" else psutil.Process(worker).kill()
    assert (ended(job), "stopped unexpectedly" in job.error) == (
        ("cancelled", False) if how == "cancel" else ("failed", True)
    )
    assert ended(train(pool, project, tune=False)) == "done" and len(project.runs()) == 1
    assert not psutil.pid_exists(worker)


def test_owners_take_turns(pool, home):
    greedy, modest = Workspace(home / "greedy"), Workspace(home / "modest")
    projects = [greedy.create(str(at)) for at in range(3)] + [modest.current()]
    first = train(pool, projects[0], iterations=5000, kernel="rbf")
    wait_until(lambda: first.status == "running")
    waiting = [train(pool, project) for project in projects[1:]]
    assert [pool.position(job) for job in (first, *waiting)] == [0, 2, 3, 1]
    pool.cancel(first)
    wait_until(lambda: waiting[2].status != "queued")
    assert waiting[0].status == "queued"
