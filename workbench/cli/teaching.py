"""The commands for teachers: publishing the lessons, and grading a class's challenges."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.options import OutFile, OutFolder, notes, progress_bar

app = typer.Typer()


@app.command()
def publish(out: OutFolder) -> None:
    """Write the lessons, the challenges and the norm explorer as a website that needs no server."""
    from workbench.publishing.site import build_site
    from workbench.publishing.states import CONTENTS
    from workbench.publishing.writing import write_site
    from workbench.steps import finish

    with progress_bar() as progress:
        site = finish(build_site(), progress)
    write_site(site, out)
    typer.echo(f"open {out / CONTENTS}, or copy the folder to any web host")


@app.command()
def grade(
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="The files that students handed in, or a zip of them.")
    ],
    out: OutFile,
) -> None:
    """Check every answer in a folder of hand-ins again, and write a row for each file, as CSV."""
    from workbench.files.export import csv_text
    from workbench.storage.files import write_atomically
    from workbench.teaching import grading

    table = grading.grade(folder, leaving_out=[out])
    write_atomically(out, csv_text(table))
    notes([f"{row.file}: {row.problem}" for row in table.itertuples() if row.problem])
    typer.echo(f"graded {table['solved'].count():,} of {len(table):,} files, and wrote {out}")
