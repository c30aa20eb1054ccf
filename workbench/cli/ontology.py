"""The commands on ontologies."""

from typing import Annotated

import typer

import workbench as wb
from workbench.cli.options import OutFile, Sets, notes, progress_bar, settings_of

app = typer.Typer()

Files = Annotated[
    list[str], typer.Argument(metavar="ONTOLOGY...", help="OWL files with their imports, or zoo for the sample.")
]
Reasoner = Annotated[str, typer.Option(help="built-in, or pellet, which is complete but slower.")]
Seconds = Annotated[
    float, typer.Option("--time-limit", min=1, max=1e6, help="Seconds that each reasoning step may take.")
]
Features = Annotated[
    list[str] | None, typer.Option("--feature", help="A feature concept. Repeatable; by default, all named classes.")
]
KeepQuery = Annotated[
    bool, typer.Option("--keep-query", help="Keep the query's own classes among the features, as the slides do.")
]


@app.command()
def membership(
    files: Files,
    concept: Annotated[str, typer.Option(metavar="EXPR", help="A class, or a Manchester expression.")],
    out: OutFile,
    method: Annotated[str, typer.Option(help="rg, cm, lp, svm, lapsvm or knn.")] = "rg",
    reasoner: Reasoner = "built-in",
    seconds: Seconds = 120,
    features: Features = None,
    keep_query: KeepQuery = False,
    settings: Sets = None,
) -> None:
    """Predict who is in a concept where the reasoner cannot decide. An --out that ends in .ttl gets Turtle."""
    from workbench.ontology.membership import MembershipSettings, induced

    asked = settings_of(
        MembershipSettings, {"method": method, "keep_query": keep_query, "features": features or ()}, settings
    )
    with progress_bar() as progress:
        table = wb.membership(
            *files, concept=concept, reasoner=reasoner, time_limit=seconds, out=out, progress=progress, **asked
        )
    notes(table.attrs["notes"])
    entailed = (table["entailed"] != 0).sum()
    typer.echo(f"{len(table):,} individuals: {entailed:,} entailed, {len(induced(table)):,} induced")
    typer.echo(f"wrote {out}")


@app.command()
def membership_experiment(
    files: Files,
    out: OutFile,
    queries: Annotated[int, typer.Option(min=1, max=1_000, help="How many random queries to draw.")] = 20,
    seed: Annotated[int, typer.Option(min=0, help="Decides the queries and the folds.")] = 0,
    reasoner: Reasoner = "built-in",
    seconds: Seconds = 120,
    features: Features = None,
    keep_query: KeepQuery = False,
    settings: Sets = None,
) -> None:
    """Compare the learners with the reasoner on random queries, in ten folds. Writes a row for each fold."""
    from workbench.files.export import csv_text
    from workbench.ontology.membership import MembershipSettings
    from workbench.ontology.queries import rates_text, summarise_rates
    from workbench.storage.files import write_atomically

    asked = settings_of(MembershipSettings, {"keep_query": keep_query, "features": features or ()}, settings)
    with progress_bar() as progress:
        table = wb.membership_experiment(
            *files, queries=queries, seed=seed, reasoner=reasoner, time_limit=seconds, progress=progress, **asked
        )
    notes(table.attrs["notes"])
    write_atomically(out, csv_text(table))
    typer.echo(rates_text(summarise_rates(table)).to_string(index=False))
    typer.echo(f"wrote {out}")
