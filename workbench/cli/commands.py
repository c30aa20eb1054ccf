"""The commands. Each imports what it needs when it runs, so that `--help` answers at once."""

import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import workbench as wb
from workbench.cli import ontology, relations, teaching
from workbench.cli.options import (
    OutFile,
    OutFolder,
    Rules,
    Seed,
    Sets,
    Sources,
    TaskName,
    Tune,
    notes,
    progress_bar,
    reads_corpus,
    settings_of,
)
from workbench.corpus.language import LANGUAGES
from workbench.errors import SettingError

if TYPE_CHECKING:
    from workbench.corpus.model import Corpus

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.add_typer(ontology.app)
app.add_typer(relations.app)
app.add_typer(teaching.app)


def _load(sources: list[str], reading: dict[str, Any]) -> "Corpus":
    with progress_bar() as progress:
        corpus = wb.load(*sources, progress=progress, **reading)
    notes(corpus.warnings)
    return corpus


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free one from 8501.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback turns --shared on.")
    ] = "127.0.0.1",
    browser: Annotated[bool, typer.Option("--browser/--no-browser", help="Open the app in a browser.")] = True,
    shared: Annotated[bool, typer.Option("--shared", help="Give each browser projects of its own.")] = False,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An exported project that every new visitor starts from.")
    ] = None,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address of a proxy in front. It turns --shared on.")
    ] = None,
) -> None:
    """Learn with logic rules. With no command, starts the app."""
    if context.invoked_subcommand is None:
        from workbench.app.server import serve

        serve(host, port, browser, shared, template, public_url)


@app.command()
@reads_corpus()
def inspect(
    sources: Sources,
    reading: dict[str, Any],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show what was read, and what was dropped."""
    with progress_bar() as progress:
        corpus = wb.load(*sources, progress=progress, **reading)
    summary = corpus.summary()
    if as_json:
        typer.echo(json.dumps(summary, indent=2))
        return
    typer.echo(f"{corpus.name}: {corpus.counts}")
    if any(corpus.documents.texts):
        typer.echo(f"language: {LANGUAGES[corpus.documents.language]}")
    for fact in corpus.facts:
        typer.echo(f"{fact}: {len(fact):,}")
    if corpus.credit:
        typer.echo(corpus.credit)
    for line in corpus.readings:
        typer.echo(line)
    for note in corpus.warnings:
        typer.echo(f"note: {note}")


@app.command()
@reads_corpus()
def train(
    sources: Sources,
    out: OutFolder,
    reading: dict[str, Any],
    rules: Rules = None,
    task: TaskName = None,
    method: Annotated[str, typer.Option(help="sbr, svm, tsvm, lapsvm, rg, cm, lp or knn.")] = "sbr",
    split: Annotated[Path | None, typer.Option(metavar="FILE", help="A table of id and split.")] = None,
    labelled: Annotated[float | None, typer.Option(help="Train on this share of the labels.")] = None,
    seed: Seed = 0,
    tune: Tune = True,
    settings: Sets = None,
) -> None:
    """Train, and write predictions.csv, metrics.json and the saved run."""
    from workbench.analysis.checks import Reviewer
    from workbench.learning.settings import Settings
    from workbench.training.headline import score_lines

    asked = settings_of(Settings, {"method": method, "task": task, "seed": seed, "tune": tune}, settings)
    corpus = _load(sources, reading)
    with progress_bar() as progress:
        run = wb.train(corpus, rules or "recommended", labelled=labelled, split=split, progress=progress, **asked)
    wb.save_run(run, out)
    metrics = run.metrics
    notes(metrics["warnings"])
    reviewer = Reviewer(replace(corpus, labels=run.corpus.labels).showing(run.split.judging), run.settings)
    rules_used = run.rules
    del run  # the review needs its memory
    for review in reviewer.review(rules_used):
        notes(f"{review.name}: {finding.message}" for finding in review.findings if finding.level == "warning")
    for line in score_lines(metrics):
        typer.echo(line)
    first_weights = {name: f"{weight:.3g}" for name, weight in islice(metrics["chosen"]["weights"].items(), 8)}
    chosen = {**metrics["chosen"]["settings"], **first_weights}
    typer.echo(f"used: {', '.join(f'{name}={value}' for name, value in chosen.items())}\nwrote {out}")


@app.command()
@reads_corpus(features=False)
def predict(
    run: Annotated[Path, typer.Argument(metavar="DIR", help="What train wrote.")],
    sources: Sources,
    out: OutFile,
    reading: dict[str, Any],
    refit: Annotated[
        bool, typer.Option("--refit/--no-refit", help="Fit again with the new documents, or use the saved model.")
    ] = True,
) -> None:
    """Label new documents with a saved run."""
    from workbench.files.export import csv_text
    from workbench.storage.files import write_atomically

    with progress_bar() as progress:
        table = wb.predict(wb.load_run(run), *sources, refit=refit, progress=progress, **reading)
    notes(table.attrs["notes"])
    write_atomically(out, csv_text(table))
    typer.echo(f"labelled {len(table):,} documents\nwrote {out}")


@app.command()
@reads_corpus()
def export(
    sources: Sources,
    out: OutFolder,
    reading: dict[str, Any],
    keep: Annotated[
        list[str] | None, typer.Option("--class", help="Keep only the documents in this class. Repeatable.")
    ] = None,
    sample: Annotated[int | None, typer.Option(help="Keep a draw of this many documents.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="Decides the draw.")] = 0,
) -> None:
    """Write a corpus, or part of it, as documents.csv and citations.csv."""
    from workbench.files.export import corpus_tables
    from workbench.storage.folders import replace_files

    corpus = _load(sources, reading).subset(keep or (), sample, seed)
    replace_files(out, corpus_tables(corpus))
    typer.echo(f"wrote {len(corpus):,} documents to {out}")


@app.command()
@reads_corpus()
def experiment(
    sources: Sources,
    out: OutFolder,
    reading: dict[str, Any],
    study: Annotated[
        str, typer.Option(help="labels, methods, kinds, leave-out, norms, weight, reading or paper.")
    ] = "methods",
    rules: Rules = None,
    task: TaskName = None,
    methods: Annotated[str | None, typer.Option(help="Joined by commas. By default, all.")] = None,
    shares: Annotated[str, typer.Option(help="Labelled shares, joined by commas.")] = "0.1,0.2,0.3,0.4",
    counts: Annotated[str, typer.Option(help="Numbers of labels, for the labels study.")] = "0,10,30,100,300",
    repeats: Annotated[int, typer.Option(help="How many samples and splits to draw.")] = 5,
    sample: Annotated[int | None, typer.Option(help="Draw this many documents for each repeat.")] = None,
    rule: Annotated[
        str, typer.Option(help="The rule whose weight the weight study varies, or the definition to read by.")
    ] = "",
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Send the runs to a Dask cluster.")] = None,
    seed: Seed = 0,
    tune: Tune = True,
    settings: Sets = None,
) -> None:
    """Compare methods or rules over many splits. Run it again to resume."""
    from workbench.learning.settings import Settings

    asked = settings_of(Settings, {"task": task, "seed": seed, "tune": tune}, settings)
    if methods is not None:
        asked["methods"] = methods.replace(",", " ").split()
    corpus = _load(sources, reading)
    with progress_bar(announce=True) as progress:
        findings = wb.experiment(
            corpus,
            rules or "recommended",
            study=study,
            shares=_numbers(shares, float, "shares must be numbers joined by commas, such as 0.1,0.2"),
            counts=_numbers(counts, int, "counts must be whole numbers joined by commas, such as 0,30"),
            repeats=repeats,
            sample=sample,
            rule=rule,
            out=out,
            scheduler=scheduler,
            progress=progress,
            **asked,
        )
    for comparison in findings.studies:
        typer.echo(f"micro-F1, {comparison.study}\n{comparison.f1_table.to_string(float_format='%.3f', na_rep='')}\n")
    if findings.replays:
        typer.echo(f"{findings.summary.round(3).to_string(index=False)}\n")
    if findings.answer:
        typer.echo(findings.answer)
    typer.echo(f"wrote {out}")


def _numbers(text: str, kind: type, demand: str) -> list[Any]:
    try:
        return [kind(number) for number in text.split(",")]
    except ValueError:
        raise SettingError(f"{demand}, not {text}") from None
