"""What a lesson or a challenge shows beside its words."""

from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from workbench.charts.theme import Figure


@dataclass(frozen=True)
class Rendering:
    """An illustration as a page takes it: a `chart` in JSON, or else a `table` in HTML."""

    description: str
    chart: str = ""
    table: str = ""


@dataclass(frozen=True, eq=False)
class Illustration:
    """A figure, what it shows in words, and the facts that a text may quote.

    A figure that is mostly words is a table in HTML, which the browser can wrap and read aloud. `address` holds the
    query parameters with which `page` shows the same view.
    """

    figure: Figure | Markup
    description: str
    facts: dict[str, float] = field(default_factory=dict)
    page: str = ""
    address: dict[str, Any] = field(default_factory=dict)

    def rendered(self) -> Rendering:
        if isinstance(self.figure, Markup):
            return Rendering(self.description, table=str(self.figure))
        return Rendering(self.description, chart=self.figure.to_json(validate=False))
