"""What all the visitors of one server share: its mode, and its workers."""

import atexit
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from joblib import cpu_count

from workbench.app.middleware import visitor_token
from workbench.errors import WorkbenchError
from workbench.jobs.live.resident import Resident
from workbench.jobs.pool import Pool
from workbench.resources import home
from workbench.storage.quota import visitors_folder
from workbench.storage.workspace import Workspace

_MOST_WORKERS = 8
_WORKERS_FOR_LARGE = 2
IDLE_SECONDS_SHARED = 120  # after which unused workers end, and what was kept for a visitor is dropped
IDLE_SECONDS_ALONE = 900


@dataclass
class Hosting:
    shared: bool = False
    template: Path | None = None

    @property
    def idle_seconds(self) -> float:
        return IDLE_SECONDS_SHARED if self.shared else IDLE_SECONDS_ALONE

    def workspace(self, cookies: Mapping[str, str]) -> Workspace:
        """On a shared server, the cookie alone decides whose projects these are. No address ever names one."""
        if not self.shared:
            return Workspace(home() / "projects", template=self.template)
        token = visitor_token(cookies)
        if token is None:
            raise WorkbenchError(
                "this server keeps each browser's projects apart with a cookie. Allow cookies for it, and reload"
            )
        return Workspace(visitors_folder() / hashlib.sha256(token.encode()).hexdigest()[:32], self.template)


hosting = Hosting()


@cache
def pool() -> Pool:
    jobs = Pool(cpu_count() if hosting.shared else max(2, cpu_count()), hosting.idle_seconds)
    atexit.register(jobs.close)
    return jobs


@cache
def resident() -> Resident:
    """The workers of the Studio's live loop. On a shared server there is always another to turn to."""
    if hosting.shared:
        made = Resident(hosting.idle_seconds, min(max(2, cpu_count()), _MOST_WORKERS), _WORKERS_FOR_LARGE)
    else:
        made = Resident(hosting.idle_seconds)
    atexit.register(made.close)
    return made
