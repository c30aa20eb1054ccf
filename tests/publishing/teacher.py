"""A teacher's own files, with awkward names and texts, and the site that the command makes with them."""

import pytest
from typer.testing import CliRunner

from workbench.cli.commands import app

MARKUP = "</script><img src=x onerror=alert(1)>"
LESSON = f"""
title = "Zoë’s {MARKUP}"
summary = "See ![a map](https://example.org/map.png)."
[[steps]]
title = "No control"
text = 'It is {{truth:.2f}}, {MARKUP} and $\\text{{<b>x</b>}}$.'
figure = {{ scene = "norm", formula = "a and b", norm = "product" }}
[[steps]]
title = "A chart or a table"
text = "There are {{documents}}."
figure = {{ scene = "graph", labels = 2 }}
control = {{ setting = "scene", label = "{MARKUP}", options = ["graph", "titles"] }}
"""
CHALLENGE = """
title = "Two choices"
text = "Make it true."
[reach]
figure = { scene = "norm", formula = "a and b", norm = "product", view = "Contour" }
controls = [
    { setting = "norm", label = "Norm", options = ["product", "lukasiewicz"] },
    { setting = "formula", label = "Formula", options = ["a and b", "a or b"] },
]
goals = [{ fact = "truth", above = 0.99, otherwise = "It is {truth:.2f}." }]
"""
NAME = "week #1 é"


def published(folder):
    """The site's folder, within this one."""
    for kind, text in (("lessons", LESSON), ("challenges", CHALLENGE)):
        (folder / "home" / kind).mkdir(parents=True)
        (folder / "home" / kind / f"{NAME}.toml").write_text(text, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WORKBENCH_HOME", str(folder / "home"))
        result = CliRunner().invoke(app, ["publish", "--out", str(folder / "site")], catch_exceptions=False)
    assert "index.html" in result.output
    return folder / "site"
