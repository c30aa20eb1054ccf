"""The commands on ontologies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.options import OutFile, Sets, notes, pairs, progress_bar
from workbench.errors import SettingError, unknown
from workbench.steps import finish

if TYPE_CHECKING:
    from workbench.ontology.membership import MembershipSettings
    from workbench.storage.ontologies import Ontology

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


def _open(files: list[str], reasoner: str, seconds: float) -> "Ontology":
    from workbench.files.sources import read_paths
    from workbench.ontology.reasoning import MAY_MISS
    from workbench.resources import home
    from workbench.storage.ontologies import open_ontology, sample_sources

    if reasoner not in ("built-in", "pellet"):
        raise SettingError(unknown("reasoner", reasoner, ("built-in", "pellet")))
    sources = sample_sources() if files == ["zoo"] and not Path("zoo").exists() else read_paths(map(Path, files))
    with progress_bar() as progress:
        ontology = finish(open_ontology(home() / "cache", sources, seconds), progress)
    notes([*ontology.knowledge.warnings, *([MAY_MISS] if reasoner == "built-in" else [])])
    return ontology


def _settings(ontology: "Ontology", features: list[str] | None, **values: object) -> "MembershipSettings":
    from workbench.api import configured
    from workbench.ontology.manchester import parse_concept
    from workbench.ontology.membership import MembershipSettings

    concepts = [parse_concept(name, ontology.knowledge) for name in features or ()]
    if any(concept.kind != "class" for concept in concepts):
        raise SettingError("a feature must be a named class")
    settings: MembershipSettings = configured(
        MembershipSettings, {**values, "features": tuple(concept.name for concept in concepts)}
    )
    return settings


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
    from workbench.files.export import csv_text
    from workbench.ontology.assertions import turtle
    from workbench.ontology.manchester import parse_concept
    from workbench.ontology.membership import Space, doubts, induced, membership_table
    from workbench.ontology.propagation import entail
    from workbench.storage.files import write_atomically

    ontology = _open(files, reasoner, seconds)
    query = parse_concept(concept, ontology.knowledge)
    chosen = _settings(ontology, features, **{"method": method, "keep_query": keep_query, **pairs(settings)})
    if reasoner == "pellet":
        with progress_bar() as progress:
            ontology = finish(ontology.decide([query], seconds), progress)
    table = membership_table(Space(ontology.knowledge, query, chosen), entail(ontology.knowledge, [query])[:, 0])
    notes(doubts(table))
    write_atomically(out, turtle(table, query, chosen.method) if out.suffix == ".ttl" else csv_text(table))
    typer.echo(
        f"{len(table):,} individuals: {(table['entailed'] != 0).sum():,} entailed, {len(induced(table)):,} induced\nwrote {out}"
    )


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
    from workbench.ontology.queries import rates_text, summarise_rates
    from workbench.storage.files import write_atomically

    ontology = _open(files, reasoner, seconds)
    chosen = _settings(ontology, features, **{"keep_query": keep_query, **pairs(settings)})
    with progress_bar() as progress:
        table = finish(ontology.experiment(chosen, queries, seed, seconds if reasoner == "pellet" else None), progress)
    write_atomically(out, csv_text(table))
    typer.echo(f"{rates_text(summarise_rates(table)).to_string(index=False)}\nwrote {out}")
