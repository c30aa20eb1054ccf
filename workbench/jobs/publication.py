"""The lessons as a website, made in a worker."""

from typing import ClassVar

from workbench.jobs.requests import JobRequest
from workbench.publishing.site import build_site
from workbench.publishing.writing import zipped
from workbench.steps import Work
from workbench.storage.project import Project


class PublishLessons(JobRequest[bytes], frozen=True):
    """The site as a zip. The times at which its files were `edited` only make it a new question."""

    is_common: ClassVar[bool] = True
    edited: dict[str, int]

    def run(self, project: Project) -> Work[bytes]:
        return zipped((yield from build_site()))
