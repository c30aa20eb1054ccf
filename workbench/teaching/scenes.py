"""The figures that a lesson can show. Each comes with the facts that its text may quote, and a link into a full page."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from workbench.analysis.layout import layout
from workbench.charts import norms
from workbench.charts.norm_words import probe_in_words, section_in_words, slopes_in_words
from workbench.charts.ontology import membership_picture
from workbench.errors import SettingError, unknown
from workbench.learning.objective import LABEL_TERM, SMOOTHNESS_TERM
from workbench.logic.landscape import Landscape, Section
from workbench.logic.own_norms import norm_named
from workbench.logic.parser import parse_formula
from workbench.ontology.knowledge import Knowledge
from workbench.ontology.manchester import parse_concept
from workbench.ontology.membership import STATUSES, MembershipSettings, Space, membership_table, statuses
from workbench.ontology.propagation import entail
from workbench.ontology.reasoning import TIME_LIMIT
from workbench.resources import home
from workbench.steps import finish
from workbench.storage.ontologies import open_ontology, sample_sources
from workbench.teaching.illustration import Illustration
from workbench.teaching.regions import regions, terms
from workbench.training.playground import Scene, train_scene
from workbench.training.replay import kept_steps, replay_of

_HEIGHT = 470
_PLAYGROUND_KEYS = {"norm": "logic", "gamma": "locality"}  # settings that the playground's address calls otherwise
_PLANE_CHARTS = ("regions", "terms")
_STATUS_FACTS = ("members", "induced_members", "unknown", "induced_non_members", "non_members")


def _norm_facts(section: Section, probe: Sequence[float]) -> dict[str, float]:
    truth, slopes = section.at(*probe)
    final_truth, _ = section.at(*section.downhill(tuple(probe))[-1])
    _, is_true, truth_at_corners = section.landscape.corners()
    return {
        **dict(zip("ab", probe, strict=False)),
        "truth": float(truth),
        "slope": float(np.linalg.norm(slopes)),
        "atoms_pushed": float(np.count_nonzero(slopes)),
        "final_truth": float(final_truth),
        "stuck": section.stuck_share(),
        "true_rows": float(is_true.sum()),
        "corner_error": float(np.abs(truth_at_corners - is_true).max()),
    }


def norm_scene(
    formula: str,
    norm: str,
    view: str = "Surface",
    probe: Sequence[float] = (0.8, 0.3),
    dot: bool = True,
    **parameters: Any,
) -> Illustration:
    """A formula under a norm. The facts are taken at `probe`, which is drawn if `dot` is true."""
    landscape = Landscape(parse_formula(formula), norm_named(norm, **parameters))
    section = Section(landscape, tuple(landscape.atoms[:2]), {})
    probe = probe[: len(section.axes)]
    facts = _norm_facts(section, probe)
    drawn_probe = probe if dot else None
    if view == "Surface":
        figure = norms.surface(section, _HEIGHT, drawn_probe)
    else:
        figure = norms.contour(section, _HEIGHT, drawn_probe, slopes=view == "Slopes")
    sentences = [section_in_words(section, landscape.norm.title, is_surface=view == "Surface")]
    address = {"formula": formula, "norm": norm, "beside": "nothing", "view": view, **parameters}
    if view == "Slopes":
        sentences.append(slopes_in_words(section))
        address |= {f"probe{axis}": value for axis, value in enumerate(probe)}
    if dot:
        sentences.append(probe_in_words(section, probe, facts["truth"], facts["final_truth"]))
    return Illustration(figure, " ".join(sentences), facts, "norms", address)


def _playground_address(rules: Sequence[str], settings: dict[str, Any]) -> dict[str, Any]:
    address: dict[str, Any] = {}
    for name, value in settings.items():
        address[_PLAYGROUND_KEYS.get(name, name)] = str(value).lower() if isinstance(value, bool) else value
    if flipped := address.pop("flipped", ()):
        address["clicked"] = "-".join(map(str, flipped))
    if "weight" in address:
        address["weight"] = f"{address['weight']:g}"
    if rules:
        address["rules"] = list(rules)
    return address


def _regions_in_words(scene: Scene, facts: dict[str, float]) -> str:
    words = (
        f"Synthetic points ({scene.shape}), of which the {facts['labels']} large ones are labelled. Letters show "
        f"where the model says A (blue) or B (orange). It gets {facts['accuracy']:.0%} of the others right. "
        f"On pale ground it is undecided, and {facts['undecided']:.0%} of them lie there."
    )
    if scene.rules or scene.typed:
        words += " The dashed line is the boundary without rules."
    if facts["violating"]:
        words += f" The {facts['violating']} points with a red ring break a rule."
    return words


def _terms_in_words(costs: dict[str, float], step: int) -> str:
    listed = ", ".join(f"{name} {cost:.4f}" for name, cost in costs.items())
    return f"A line for each cost in the objective, by step of training. At step {step} they are: {listed}."


def plane_scene(
    rules: Sequence[str] = (), progress: float = 1.0, truth: bool = False, chart: str = "regions", **settings: Any
) -> Illustration:
    """The playground. `progress` is how far through training to show, from 0 to 1, and `truth` shows the true classes."""
    if chart not in _PLANE_CHARTS:
        raise SettingError(unknown("chart", chart, _PLANE_CHARTS))
    scene = Scene(rules=tuple(rules), **settings)
    history = train_scene(scene)
    steps = kept_steps(history)
    wanted = progress**2 * history.last_step  # squared, since the first steps move the most
    step = min(steps, key=lambda kept: abs(kept - wanted))
    now = history.at(step)
    costs = dict(history.checkpoints[step].terms)
    facts = {
        "accuracy": now.accuracy,
        "share_true": now.share_true,
        "undecided": now.undecided,
        "accuracy_without": history.without_rules.accuracy,
        "undecided_without": history.without_rules.undecided,
        "labels": history.labelled.sum(),
        "violating": len(now.violating),
        "label_loss": costs.pop(LABEL_TERM),
        "smoothness": costs.pop(SMOOTHNESS_TERM),
        "rule_cost": sum(costs.values()),
    }
    if chart == "terms":
        figure = terms(replay_of(history), steps.index(step), _HEIGHT)
        description = _terms_in_words(history.checkpoints[step].terms, step)
    else:
        figure = regions(replay_of(history, [step]), 0, _HEIGHT, truth)
        description = _regions_in_words(scene, facts)
    address = _playground_address(rules, {**settings, "truth": truth})
    if step < history.last_step:
        address["step"] = step
    return Illustration(figure, description, facts, "playground", address)


@cache
def _zoo() -> Knowledge:
    return finish(open_ontology(home() / "cache", sample_sources(), TIME_LIMIT)).knowledge


def ontology_scene(concept: str, predict: bool = True, **settings: Any) -> Illustration:
    """A concept's members in the sample ontology: those entailed and, with `predict`, those induced."""
    query = parse_concept(concept, _zoo())
    space = Space(_zoo(), query, MembershipSettings(**settings))
    table = membership_table(space, entail(_zoo(), [query])[:, 0])
    if not predict:
        table = table.assign(predicted=table["entailed"])
    found = statuses(table)
    facts = {name: float((found == status).sum()) for name, status in zip(_STATUS_FACTS, STATUSES, strict=True)}
    figure = membership_picture(space.graph, layout(space.graph), space.knowledge.names, table, _HEIGHT)
    description = (
        "A graph of similar entries. Triangles are members of {concept}: {members:g} proved, with a ring, and "
        "{induced_members:g} predicted. Squares are not: {non_members:g} proved, and {induced_non_members:g} predicted. "
        "Any that stay unknown are circles: {unknown:g} here."
    ).format(concept=concept, **facts)
    return Illustration(figure, description, facts, "ontology")
