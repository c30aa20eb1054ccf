"""The `workbench` command. Commands gather input, call down, and show the result."""

import io
import sys

from workbench.errors import WorkbenchError


def main() -> None:
    """Expected failures go to standard error, with exit status 2 and no traceback."""
    from workbench.cli.commands import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Windows redirects in cp1252, which lacks most letters
    try:
        app(prog_name="workbench")
    except WorkbenchError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("error: this ran out of memory: try fewer documents, classes or rules", file=sys.stderr)
        sys.exit(2)
