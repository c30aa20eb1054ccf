"""The experiment that measures the predictions, and its rates."""

from dataclasses import asdict

import streamlit as st

from workbench.app.plot import SAVE, plot
from workbench.app.session import Snapshot, act
from workbench.app.text import literal, section
from workbench.app.widgets.progress import follow, is_running
from workbench.app.widgets.tables import show_table
from workbench.charts.experiments import title_of
from workbench.charts.ontology import rate_bars
from workbench.errors import StorageError
from workbench.jobs.tasks import RateMembership
from workbench.ontology.membership import MembershipSettings
from workbench.ontology.queries import rates_text
from workbench.storage.ontologies import Ontology, SavedRates, saved_rates


def _changes_since(rates: SavedRates, ontology: Ontology, settings: MembershipSettings) -> list[str]:
    """How an experiment differed from one that would run now. It tries every learner, so that choice is no change."""
    now = asdict(settings)
    changes = []
    for name, value in asdict(rates.settings).items():
        if name == "method" or value == now[name]:
            continue
        changes.append("other feature concepts" if name == "features" else f"{name.replace('_', ' ')} = {value}")
    if rates.key != ontology.key:
        changes.append("the facts of another round of reasoning")
    return changes


def _show_rates(rates: SavedRates, changes: list[str]) -> None:
    if changes:
        st.caption(f":orange[:material/history:] Out of date: these rates were made with {', '.join(changes)}.")
    plot(rate_bars(rates.summary), "rates", SAVE)
    show_table(rates_text(rates.summary).assign(method=rates.summary["method"].map(title_of)), file_name="rates.csv")


def experiment(snapshot: Snapshot, ontology: Ontology, settings: MembershipSettings) -> None:
    section("How good are the predictions?")
    st.caption(
        "The experiment of Minervini, d’Amato and Fanizzi: 20 random queries and ten folds. A match agrees with the reasoner, a commission contradicts it, an omission abstains where it knew, and an induction answers where it could not."
    )
    st.button(
        "Run the experiment",
        on_click=act(snapshot.start, RateMembership(ontology.key, settings)),
        disabled=is_running(snapshot.project, RateMembership),
    )
    follow(snapshot.project, RateMembership)
    try:
        if rates := saved_rates(snapshot.project.folder, ontology):
            _show_rates(rates, _changes_since(rates, ontology, settings))
    except StorageError as error:
        st.warning(f"{literal(str(error))}. Run the experiment again.")
