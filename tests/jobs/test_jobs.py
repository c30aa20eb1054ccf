import errno
import subprocess
import time
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import psutil
import pytest

from workbench.errors import LimitError
from workbench.experiments.experiment import plan
from workbench.experiments.studies import Design
from workbench.jobs.pool import Pool
from workbench.jobs.queries import PlanExperiment
from workbench.jobs.tasks import LoadCorpus, Train
from workbench.processes.messages import decode, encode
from workbench.steps import finish
from workbench.storage.project import Project
from workbench.storage.results import design_of
from workbench.storage.state import Started
from workbench.storage.workspace import Workspace

ONE_RULE = "for C in classes: forall x, y: Cite(x, y) -> (C(x) <-> C(y))"  # a run fits again without each of its rules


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
    return pool.submit(project, Train(replace(state, settings=replace(state.settings, **settings))))


def ended(job):
    assert job.ended.wait(120)
    return job.status


def test_a_job_shows_progress_and_saves_its_run_and_the_worker_stays_warm(pool, home):
    project = Workspace(home / "a").current()
    project.update(rules=ONE_RULE)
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
    project.update(rules=ONE_RULE)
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


def test_a_second_request_waits_for_the_first_even_beside_an_idle_worker(home):
    project = Workspace(home / "a").current()
    with closing(Pool(2)) as pool:
        first = train(pool, project, iterations=5000, kernel="rbf")
        second = pool.submit(project, Train(replace(project.read(), rules="forall x: Nope(x)")))
        assert second is not first
        wait_until(lambda: first.progress.detail)
        assert second.status == "queued"
        pool.cancel(first)
        assert ended(second) == "failed"
        assert "no class Nope" in second.error


def test_the_last_request_has_the_last_word_and_a_repeat_is_harmless(pool, home):
    project = Workspace(home / "a").current()
    jobs = [pool.submit(project, LoadCorpus(name)) for name in ("toy", "toy", "papers", "toy")]
    assert jobs[0] is jobs[1]
    assert len(set(jobs)) == 3
    assert [ended(job) for job in jobs] == ["done"] * 4
    assert len(project.corpus(project.read().corpus)) == 30


def test_too_many_requests_are_refused_in_words():
    with closing(Pool(0)) as idle:
        project = Project(Path("nowhere"))
        for number in range(5):
            idle.submit(project, LoadCorpus(str(number)))
        with pytest.raises(LimitError, match="not started, because 5 like it are under way"):
            idle.submit(project, LoadCorpus("one more"))


def test_an_unexpected_exception_is_named_and_the_worker_lives_on(pool, home):
    project = Workspace(home / "a").current()
    job = pool.submit(project, LoadCorpus("no such corpus"))
    assert ended(job) == "failed"
    assert "KeyError" in job.error
    assert "memory" not in job.error
    worker = pool.workers[0].process.pid
    assert ended(pool.submit(project, LoadCorpus("toy"))) == "done"
    assert pool.workers[0].process.pid == worker


def test_workers_start_when_needed_answer_queries_beside_a_long_job_and_end_when_idle(home):
    project = Workspace(home / "a").current()
    with closing(Pool(1, idle_seconds=0.5)) as pool:
        assert [worker.process for worker in pool.workers] == [None, None]
        long = train(pool, project, iterations=5000, kernel="rbf")
        wait_until(lambda: long.status == "running")
        busy = next(worker for worker in pool.workers if worker.job is long)
        wait_until(lambda: busy.process)
        psutil.Process(busy.process.pid).suspend()
        experiment = Started(project.read().corpus, asdict(Design("kinds", repeats=1, sample=100)))
        assert finish(pool.answer(project, PlanExperiment(experiment)))
        pool.cancel(long)
        wait_until(lambda: not any(worker.process for worker in pool.workers))


@pytest.mark.parametrize("study", ["labels", "kinds", "weight"])
def test_a_plan_from_a_worker_names_the_same_results(home, study):
    project = Workspace(home / "a").current()
    name = project.read().corpus
    design = asdict(Design(study, repeats=1, sample=100))
    query = PlanExperiment(Started(name, design))
    corpus = project.corpus(name)
    planned = decode(encode(query.answer(project)), query.reply_type())
    assert [task.key(corpus) for task in planned] == [task.key(corpus) for task in plan(design_of(design), corpus)]


def test_a_worker_that_cannot_start_fails_its_job(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

    monkeypatch.setattr(subprocess, "Popen", refuse)
    with closing(Pool(1)) as pool:
        job = pool.submit(Project(Path("nowhere")), LoadCorpus("toy"))
        assert job.ended.wait(10)
        assert "could not be started: Resource temporarily unavailable" in job.error
