"""One run's result."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from workbench.app import session
from workbench.app.plot import SAVE, plot
from workbench.app.session import Snapshot
from workbench.app.text import literal
from workbench.app.train.new_documents import new_documents
from workbench.app.widgets.buttons import download_button
from workbench.app.widgets.tables import show_table
from workbench.charts import training
from workbench.charts.theme import shortened
from workbench.files.export import csv_text, for_excel, zipped
from workbench.jobs.queries import WorstViolations
from workbench.learning.methods import METHODS
from workbench.storage.outputs import command, run_files, script
from workbench.storage.project import Project
from workbench.storage.state import RunHeader
from workbench.training.estimates import Interval
from workbench.training.fitting import CurvePoint
from workbench.training.headline import concerns, relation_lines
from workbench.training.metrics import class_table
from workbench.training.run import Run

_MEASURES = {
    "micro_f1": ("Micro-F1", "The balance of precision and recall over all documents and classes: 1 is perfect."),
    "macro_f1": ("Macro-F1", "The average of each class’s F1, so rare classes count as much as common ones."),
    "precision": ("Precision", "Of the labels that the model gave, the share that is right."),
    "recall": ("Recall", "Of the true labels, the share that the model found."),
}
_MOST_CHANGES = 6


def curves(curve: Sequence[CurvePoint], name: str) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        plot(training.loss_curves(curve), f"{name}-loss")
    if any(point.f1 is not None for point in curve):
        with right:
            plot(training.f1_curve(curve), f"{name}-f1")


def _chosen(run: Run) -> str:
    """A Markdown list of the settings used, and of the rule weights that differ from those written."""
    chosen = run.metrics["chosen"]
    lines = [f"- {name}: **{value}**" for name, value in chosen["settings"].items()]
    written = {named.name: named.rule.options.weight for named in run.setup.rule_set.rules}
    changed = {name: weight for name, weight in chosen["weights"].items() if weight != written[name]}
    for name, weight in list(changed.items())[:_MOST_CHANGES]:
        if weight:
            lines.append(f"- {literal(name)}: weight **{weight:.3g}** (written: {written[name]:g})")
        else:
            lines.append(f"- {literal(name)}: **turned off**, as the evidence was against it")
    if METHODS[run.settings.method].trains_on_rules and written:
        if len(changed) > _MOST_CHANGES:
            lines.append(f"- and {len(changed) - _MOST_CHANGES} more changes, under Search")
        elif changed:
            lines.append("- other rule weights as written")
        else:
            lines.append("- rule weights as written")
    return "\n".join(lines)


def _how_scored(run: Run, header: RunHeader) -> str:
    metrics = run.metrics
    kind = "test documents" if run.split.has_test_set else "documents by cross-validation"
    sentences = [
        f"{METHODS[run.settings.method].title}, scored on {metrics['scored_documents']:,} {kind}.",
        f"It used {run.labels_used:,} labels in all, and took {run.seconds:.1f} s.",
    ]
    if run.interval:
        low, high = run.interval
        sentences.append(f"The 95% interval for micro-F1 is {low:.2f} to {high:.2f}.")
    if metrics["precision"] == metrics["recall"]:
        sentences.append("Precision equals recall because the model gives as many labels as there are.")
    if header.on_picks and not run.split.has_test_set:
        sentences.append(
            "**Those are documents that you picked, often hard ones. For a fair score, label a random audit.**"
        )
    if header.revealed:
        sentences.append("**You have seen the test labels, so this score may flatter rules written since.**")
    return " ".join(sentences)


def headline(run: Run, header: RunHeader) -> None:
    """The scores, what each ingredient added, and what the search chose."""
    metrics = run.metrics
    with_rules = METHODS[run.settings.method].trains_on_rules
    if warnings := metrics.get("warnings"):
        sentences = (literal(f"{warning[0].upper()}{warning[1:]}.") for warning in warnings)
        st.warning("  \n".join(sentences), icon=":material/warning:")
    if run.corpus.learned:
        for line in relation_lines(metrics):
            st.markdown(literal(line))
    if not len(run.corpus.taxonomy):
        return
    if metrics["micro_f1"] is None:
        st.info("There are too few labels to score this run. Its predictions are below.")
        return
    if hidden := concerns(metrics):
        st.warning(literal(f"Mind these scores: {', and '.join(hidden)}."), icon=":material/warning:")
    for column, (name, (label, about)) in zip(st.columns(4), _MEASURES.items(), strict=True):
        after = round(metrics[name], 3)  # first, so that the three figures on show agree
        before = round(metrics["without_rules"][name], 3)
        gain = f"{after - before:+z.3f}" if with_rules else None
        origin = f"from {before:.3f} without rules" if with_rules else None
        column.metric(label, f"{after:.3f}", gain, help=about, border=True, delta_description=origin)
    st.caption(_how_scored(run, header))
    left, right = st.columns([3, 2], gap="large")
    if metrics["micro_f1_after"]:
        with left:
            st.markdown(
                "**What each ingredient added**",
                help="Hard rules correct predictions after training. The graph kernel mixes in the words of linked documents.",
            )
            plot(training.ladder(run), "ladder")
    with right if metrics["micro_f1_after"] else left:
        st.markdown(
            f"**Chosen on validation labels, from {len(run.trials)} tries**"
            if run.trials
            else "**Trained without a search**"
        )
        st.markdown(_chosen(run))


def _rules(name: str, run: Run) -> None:
    if not run.setup.rule_set.rules:
        st.caption("This run had no rules.")
        return
    left, right = st.columns(2, gap="large")
    with left:
        plot(training.rule_satisfaction(run), "satisfaction", SAVE)
    with right:
        names = [report.name for report in run.rule_reports]
        at = st.selectbox("Worst violations of", range(len(names)), format_func=names.__getitem__)
        before = run.rule_reports[at].before
        after = run.rule_reports[at].after
        if after.wanted:
            st.caption(
                f"It asks for {after.wanted:,} true groundings. There were {before.found:,}, and now there are {after.found:,}."
            )
        elif after.truth is not None:
            st.caption(f"Its mean truth over all groundings went from {before.truth:.3f} to {after.truth:.3f}.")
        titles = run.corpus.documents.titles
        for truth, documents in session.ask(WorstViolations(name, at)):
            named = " → ".join(literal(shortened(titles[row], 48)) for row in documents)
            st.caption(f"**{truth:.2f}** {named}")


def _search(run: Run) -> None:
    if not run.trials:
        st.caption("No search was made for this run.")
        return
    weights = pd.DataFrame([run.weights_in(trial.candidate) for trial in run.trials])
    varied = weights.loc[:, weights.nunique() > 1].add_prefix("weight of ")
    table = pd.concat(
        [pd.DataFrame([{"validation F1": t.f1, **run.choices_in(t.candidate)} for t in run.trials]), varied], axis=1
    )
    show_table(table.sort_values("validation F1", ascending=False, kind="stable"), file_name="search.csv")


def _range(interval: Interval | None) -> str:
    return f"{interval[0]:.2f} to {interval[1]:.2f}" if interval else "unknown"


def _classes(run: Run) -> None:
    plot(training.per_class(run), "classes", SAVE)
    with st.expander("Precision, recall and F1 of every class"):
        held_out = run.scored
        table = class_table(run.corpus, held_out.rows, held_out.predicted, run.scored_without_rules.predicted)
        scores = list(run.class_scores.values())
        table.insert(1, "held out", pd.Series([own.support for own in scores], dtype="Int64"))
        table.insert(3, "precision, 95%", pd.Series([_range(own.precision_interval) for own in scores]))
        table.insert(5, "recall, 95%", pd.Series([_range(own.recall_interval) for own in scores]))
        show_table(table.fillna({"precision, 95%": "", "recall, 95%": ""}), file_name="classes.csv")


def _saved_curves(run: Run) -> None:
    if run.curve:
        curves(run.curve, "saved")
    st.caption(f"Training stopped: {run.stop_reason}.")


def _note_download(project: Project, name: str) -> None:
    project.note_download(project.run_header(name).corpus)


def _predictions(project: Project, name: str, run: Run) -> None:
    def labels() -> bytes:
        _note_download(project, name)
        return for_excel(csv_text(run.labels))

    download_button(
        "Download all predictions",
        lambda: for_excel(csv_text(run.predictions)),
        "predictions.csv",
        icon=":material/download:",
    )
    download_button("Download the labels, with source and confidence", labels, "labels.csv", icon=":material/download:")
    titled = run.predictions.copy()
    titled.insert(1, "title", run.corpus.documents.titles)
    show_table(titled)


def _reproduce(project: Project, name: str, run: Run) -> None:
    def archive() -> bytes:
        _note_download(project, name)
        return zipped(run_files(run))

    download_button(
        "Download the run, with its corpus, rules and split", archive, "run.zip", icon=":material/download:"
    )
    st.caption("In the unpacked folder, either of these gives the same result.")
    st.code(script(run), language="python")
    st.code(command(run), language="bash", wrap_lines=True)


def details(snapshot: Snapshot, name: str, run: Run) -> None:
    """Only the open tab is computed."""
    panels: dict[str, Callable[[], None]] = {
        "Curves": lambda: _saved_curves(run),
        "Classes": lambda: _classes(run),
        "Rules": lambda: _rules(name, run),
        "Search": lambda: _search(run),
        "Predictions": lambda: _predictions(snapshot.project, name, run),
        "New documents": lambda: new_documents(snapshot, name),
        "Reproduce": lambda: _reproduce(snapshot.project, name, run),
    }
    if not len(run.corpus.taxonomy):
        panels = {title: panels[title] for title in ("Curves", "Reproduce")}
    tabs = st.tabs(list(panels), key="result tab", on_change="rerun")
    for tab, panel in zip(tabs, panels.values(), strict=True):
        if tab.open:
            with tab:
                panel()
