"""The `workbench` command. Commands gather input, call down, and show the result."""

import sys

from workbench.errors import WorkbenchError


def main() -> None:
    """Expected failures go to standard error, with exit status 2 and no traceback."""
    from workbench.cli.commands import app

    try:
        app(prog_name="workbench")
    except WorkbenchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
