"""The command that asks a trained model a question."""

from pathlib import Path
from typing import Annotated

import typer

import workbench as wb

app = typer.Typer()


@app.command()
def query(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="What train wrote.")],
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="Any formula. Its variables may be free.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the answer as CSV.")] = None,
) -> None:
    """Give a formula's truth on a trained model, or its truth for each binding of its free variables, as CSV."""
    import pandas as pd

    from workbench.files.export import csv_text
    from workbench.storage.files import write_atomically

    answer = wb.load_run(run).query(formula)
    table = pd.DataFrame({"truth": [answer]}) if isinstance(answer, float) else answer
    if out:
        write_atomically(out, csv_text(table))
    if isinstance(answer, float):
        typer.echo(f"{answer:.6g}")
    elif out:
        typer.echo(f"wrote {len(table):,} bindings to {out}, truest first")
    else:
        typer.echo(csv_text(table), nl=False)
