"""The comparisons that an experiment can make, each as a list of variants to train on the same splits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations

from workbench.corpus.documents import HAS_WORD
from workbench.corpus.model import Corpus
from workbench.errors import SettingError, unknown
from workbench.learning.methods import METHODS, method_named
from workbench.learning.settings import Settings
from workbench.logic.norms import NORMS
from workbench.logic.rule import Rule
from workbench.logic.syntax import Atom, walk
from workbench.ranges import Checked, number
from workbench.rules.penalty import Penalty
from workbench.rules.presets import rules_text
from workbench.rules.ruleset import NamedRule, RuleSet
from workbench.rules.templates import name_of

KINDS = {"T": "taxonomy", "C": "citation", "TR": "transductive or balance", "IO": "word"}
WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
MAX_LEFT_OUT = 60


@dataclass(frozen=True)
class Design(Checked):
    """What an experiment compares, and on which splits. `rules` are presets or rule texts, joined in order.

    `own_labels` are the user's, by document id. Those documents are in every sample, and always train.
    """

    study: str = "methods"
    rules: tuple[str, ...] = ("recommended",)
    methods: tuple[str, ...] = tuple(METHODS)
    shares: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4)
    rule: str = ""  # whose weight the `weight` study varies; the first by default
    settings: Settings = Settings()
    repeats: int = number(5, 1, 1_000, "How many times to draw a new sample and split.")
    sample: int | None = number(None, 10, 10**7, "How many documents to draw for each repeat.")
    own_labels: dict[str, list[str]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Variant:
    """One way to train. The fields after `settings` are edits to the rules.

    A rule that is left out keeps weight 0, so that every variant decodes alike and differences are the training's own.
    """

    group: str
    label: str
    rules: tuple[str, ...]
    settings: Settings
    kinds: tuple[str, ...] | None = None
    norm: str | None = None
    weight: tuple[str, float] | None = None

    def rules_for(self, view: Corpus) -> RuleSet:
        """The rules as edited, for a corpus that holds training labels only."""
        written = RuleSet.read("\n".join(rules_text(part, view) for part in self.rules))
        if (self.kinds, self.norm, self.weight) == (None, None, None):
            return written
        return RuleSet.of(replace(named, rule=self._edited(named, view)) for named in written.rules)

    def _edited(self, named: NamedRule, view: Corpus) -> Rule:
        rule = named.rule
        if self.norm:
            rule = rule.with_options(norm=self.norm)
        if self.kinds is not None and kind_of(named.grounded(view)) not in self.kinds:
            rule = rule.with_options(weight=0.0)
        if self.weight and self.weight[0] == named.name:
            rule = rule.with_options(weight=self.weight[1], fixed=True)
        return rule


def kind_of(penalty: Penalty) -> str:
    """Which of the paper's four `KINDS` a rule is."""
    if penalty.family == "links":
        return "C"
    if any(isinstance(part, Atom) and name_of(part.predicate).text == HAS_WORD for part in walk(penalty.rule.formula)):
        return "IO"
    return "TR" if penalty.family == "balance" or penalty.share_true == 1 else "T"


def _soft(variant: Variant, view: Corpus) -> list[Penalty]:
    return [named.grounded(view) for named in variant.rules_for(view).rules if named.rule.options.weight]


def _base(design: Design, group: str, label: str = "") -> Variant:
    return Variant(group, label, design.rules, replace(design.settings, method="sbr"))


def methods(design: Design, view: Corpus) -> list[Variant]:
    """F1 against the labelled share, for SBR and the baselines."""
    variants = []
    for name in design.methods:
        kernel = (
            design.settings.kernel if method_named(name).trains_on_rules or design.settings.kernel != "graph" else None
        )
        variants.append(Variant("methods", name, design.rules, replace(design.settings, method=name, kernel=kernel)))
    return variants


def kinds(design: Design, view: Corpus, group: str = "kinds") -> list[Variant]:
    """Taxonomy, citation, transductive and word rules, alone and combined, as in the paper’s Figure 2."""
    base = _base(design, group)
    base = replace(
        base, settings=replace(base.settings, kernel=base.settings.kernel or "linear")
    )  # graph would bring the links in
    present = [kind for kind in KINDS if kind in map(kind_of, _soft(base, view))]
    subsets = (subset for size in range(len(present) + 1) for subset in combinations(present, size))
    return [replace(base, label="+".join(subset) or "no rules", kinds=subset) for subset in subsets]


def leave_out(design: Design, view: Corpus) -> list[Variant]:
    """Each rule left out in turn."""
    base = _base(design, "leave-out", "all rules")
    names = [penalty.name for penalty in _soft(base, view)]
    if len(names) > MAX_LEFT_OUT:
        raise SettingError(f"this study takes up to {MAX_LEFT_OUT} rules, and {len(names)} are on: switch some off")
    return [base, *(replace(base, label=f"without {name}", weight=(name, 0.0)) for name in names)]


def norms(design: Design, view: Corpus) -> list[Variant]:
    """The same rules under every norm."""
    return [replace(_base(design, "norms", name), norm=name) for name in NORMS]


def weight(design: Design, view: Corpus) -> list[Variant]:
    """F1 against one rule’s weight."""
    names = [penalty.name for penalty in _soft(_base(design, ""), view)]
    name = design.rule or next(iter(names), "")
    if name not in names:
        raise SettingError(unknown("rule", name, names) if names else "no rule has a weight to vary")
    return [replace(_base(design, "weight", f"{value:g}"), weight=(name, value)) for value in WEIGHTS]


def paper(design: Design, view: Corpus) -> list[Variant]:
    """The paper’s Table 1 and Figure 2 with both presets. The given rules are its word rules."""
    words = tuple(part for part in design.rules if part not in ("recommended", "paper"))
    published = Variant(
        "methods", "sbr (paper preset)", ("paper",), replace(design.settings, kernel="linear"), kinds=("T", "C")
    )
    figures = (
        kinds(replace(design, rules=(preset, *words)), view, f"kinds ({preset} preset)")
        for preset in ("recommended", "paper")
    )
    return [
        *methods(replace(design, rules=("recommended",)), view),
        published,
        *(variant for figure in figures for variant in figure),
    ]


STUDIES: dict[str, Callable[[Design, Corpus], list[Variant]]] = {
    "methods": methods,
    "kinds": kinds,
    "leave-out": leave_out,
    "norms": norms,
    "weight": weight,
    "paper": paper,
}
