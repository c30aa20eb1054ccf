"""The two kinds of request that the pool's workers serve. Anything large goes through the project's folder."""

from typing import Any, ClassVar, TypeAlias

import msgspec

from workbench.processes.messages import Reply, Request
from workbench.steps import Work
from workbench.storage.project import Project

Columns: TypeAlias = dict[str, list[Any]]  # a table


class JobRequest(Request[Reply], frozen=True):
    """Long work on a project. It waits for its turn, reports its progress, and can be cancelled."""

    is_common: ClassVar[bool] = False  # whether it reads nothing of the project, so that one reply serves every visitor

    def run(self, project: Project) -> Work[Reply]:
        raise NotImplementedError


class Query(JobRequest[Reply], frozen=True):
    """What a page waits for, and must not work out in the server's process, where it would hold up every visitor.

    It goes ahead of long work. Its reply depends on its fields alone, so that it can be kept.
    """

    def answer(self, project: Project) -> Reply:
        raise NotImplementedError

    def run(self, project: Project) -> Work[Reply]:
        yield from ()
        return self.answer(project)


class Unfinished(msgspec.Struct):
    """A reply that puts its job back in the queue."""
