"""The comparisons that an experiment can make, each as a list of variants to train on the same splits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import combinations
from numbers import Integral

from workbench.corpus.model import Corpus
from workbench.errors import SettingError, unknown
from workbench.learning.methods import METHODS, method_named
from workbench.learning.settings import Settings
from workbench.logic.norms import NORMS
from workbench.logic.rule import Rule
from workbench.logic.syntax import HAS_WORD, Atom, name_of, walk
from workbench.ranges import Checked, number
from workbench.rules.definitions import Definition, definitions_among, sides_of
from workbench.rules.penalty import Family, Penalty
from workbench.rules.presets import PRESETS, rule_set_of
from workbench.rules.ruleset import NamedRule, RuleSet
from workbench.rules.templates import mentions_topic

LABELS_STUDY = "labels"
METHODS_STUDY = "methods"
KINDS_STUDY = "kinds"
WEIGHT_STUDY = "weight"
READING_STUDY = "reading"
WITHOUT_CRITERIA = "without criteria"
WEIGHTS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)
MAX_LEFT_OUT = 60


class RuleKind(StrEnum):
    """The paper's four kinds of rule, under its abbreviations."""

    TAXONOMY = "T"
    CITATION = "C"
    TRANSDUCTIVE = "TR"
    WORD = "IO"


KIND_NAMES = {
    RuleKind.TAXONOMY: "taxonomy",
    RuleKind.CITATION: "citation",
    RuleKind.TRANSDUCTIVE: "transductive or balance",
    RuleKind.WORD: "word",
}


class Curve(StrEnum):
    """The variants of the study of labels."""

    RULES = "your rules"
    LABELS_ALONE = "without your rules"
    RULES_AND_EMBEDDINGS = "your rules and meaning"
    EMBEDDINGS = "meaning, without your rules"


@dataclass(frozen=True)
class Design(Checked):
    """What an experiment compares, and on which splits. `rules` are presets or rule texts, joined in order.

    The study of labels runs at each of `counts`, and the others at `shares`. `own_labels` are the user's, by document
    id. Those documents are in every sample, and train on top of a share, but for the `audited` ones, which only test.
    """

    study: str = METHODS_STUDY
    rules: tuple[str, ...] = ("recommended",)
    methods: tuple[str, ...] = tuple(METHODS)
    shares: tuple[float, ...] = (0.1, 0.2, 0.3, 0.4)
    rule: str = ""  # whose weight the `weight` study varies, the first by default; or the definition to read by
    settings: Settings = Settings()
    repeats: int = number(5, 1, 1_000, "How many times to draw a new sample and split.")
    sample: int | None = number(None, 10, 10**7, "How many documents to draw for each repeat.")
    own_labels: dict[str, list[str]] = field(default_factory=dict, hash=False)
    counts: tuple[int, ...] = (0, 10, 30, 100, 300)
    audited: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        for count in self.counts:
            if not isinstance(count, Integral) or count < 0:
                raise SettingError(f"counts must be whole numbers of labels, from 0 up, not {count}")
        object.__setattr__(self, "counts", tuple(int(count) for count in self.counts))


@dataclass(frozen=True)
class Variant:
    """One way to train, called `label` in the study `group`.

    The fields after `settings` edit the rules: the `kinds` that keep their weight, one `norm` for all (in a reading,
    for the definitions), the `weight` of one named rule, and whether to drop the rules that use `About`.

    A rule that is left out keeps weight 0, so that every variant decodes alike and differences are the training's own.
    """

    group: str
    label: str
    rules: tuple[str, ...]
    settings: Settings
    kinds: tuple[RuleKind, ...] | None = None
    norm: str | None = None
    weight: tuple[str, float] | None = None
    drops_topics: bool = False

    def written_rules(self, view: Corpus) -> RuleSet:
        """The rules before any edit, with presets written for `view`, a corpus that holds training labels only."""
        return rule_set_of(self.rules, replace(view, representation=self.settings.representation), self.settings.task)

    def rules_for(self, view: Corpus) -> RuleSet:
        """The rules as they train."""
        written = self.written_rules(view)
        kept = [named for named in written.rules if not (self.drops_topics and mentions_topic(named.rule.formula))]
        edited = tuple(replace(named, rule=self._edited(named, view)) for named in kept)
        return written if edited == written.rules else RuleSet.of(edited)

    def _edited(self, named: NamedRule, view: Corpus) -> Rule:
        rule = named.rule
        if self.norm and (self.group != READING_STUDY or sides_of(rule)):
            rule = rule.with_options(norm=self.norm)
        if self.kinds is not None and kind_of(named.grounded(view)) not in self.kinds:
            rule = rule.with_options(weight=0.0)
        if self.weight and self.weight[0] == named.name:
            rule = rule.with_options(weight=self.weight[1], fixed=True)
        return rule


def kind_of(penalty: Penalty) -> RuleKind:
    if penalty.family is Family.LINKS:
        return RuleKind.CITATION
    atoms = (part for part in walk(penalty.rule.formula) if isinstance(part, Atom))
    if any(name_of(atom.predicate).text == HAS_WORD for atom in atoms):
        return RuleKind.WORD
    is_tautology = penalty.share_true == 1
    if penalty.family is Family.BALANCE or is_tautology:
        return RuleKind.TRANSDUCTIVE
    return RuleKind.TAXONOMY


def _weighted_rules(variant: Variant, view: Corpus) -> list[NamedRule]:
    """Those that train. A rule of weight 0 acts on predictions at most."""
    return [named for named in variant.rules_for(view).rules if named.rule.options.weight]


def _sbr(design: Design, group: str, label: str = "") -> Variant:
    """SBR with the design's rules and settings."""
    return Variant(group, label, design.rules, replace(design.settings, method="sbr"))


def labels(design: Design, view: Corpus) -> list[Variant]:
    """How many labels are your rules worth? F1 from no labels up, with them and with the recommended rules alone."""
    settings = replace(design.settings, method="sbr")
    on_words = replace(settings, features="words")
    has_embeddings = settings.representation.has_embeddings
    variants = [
        Variant(LABELS_STUDY, Curve.RULES.value, design.rules, on_words, drops_topics=has_embeddings),
        Variant(LABELS_STUDY, Curve.LABELS_ALONE.value, ("recommended",), on_words),
    ]
    if has_embeddings:
        variants.append(Variant(LABELS_STUDY, Curve.RULES_AND_EMBEDDINGS.value, design.rules, settings))
        variants.append(Variant(LABELS_STUDY, Curve.EMBEDDINGS.value, ("recommended",), settings))
    return variants


def methods(design: Design, view: Corpus) -> list[Variant]:
    """F1 against the labelled share, for SBR and the baselines."""
    variants = []
    for name in design.methods:
        settings = replace(design.settings, method=name)
        is_baseline = not method_named(name).trains_on_rules
        if is_baseline and settings.kernel == "graph":
            settings = replace(settings, kernel=None)
        variants.append(Variant(METHODS_STUDY, name, design.rules, settings))
    return variants


def kinds(design: Design, view: Corpus, group: str = KINDS_STUDY) -> list[Variant]:
    """Taxonomy, citation, transductive and word rules, alone and combined, as in the paper’s Figure 2."""
    kernel = design.settings.kernel or "linear"  # the graph kernel would bring the links into every variant
    base = _sbr(replace(design, settings=replace(design.settings, kernel=kernel)), group)
    found = {kind_of(named.grounded(view)) for named in _weighted_rules(base, view)}
    present = [kind for kind in RuleKind if kind in found]
    subsets = (subset for size in range(len(present) + 1) for subset in combinations(present, size))
    return [replace(base, label="+".join(subset) or "no rules", kinds=subset) for subset in subsets]


def leave_out(design: Design, view: Corpus) -> list[Variant]:
    """Each rule left out in turn."""
    base = _sbr(design, "leave-out", "all rules")
    names = [named.name for named in _weighted_rules(base, view)]
    if len(names) > MAX_LEFT_OUT:
        raise SettingError(f"this study takes up to {MAX_LEFT_OUT} rules, and {len(names)} are on: switch some off")
    return [base, *(replace(base, label=f"without {name}", weight=(name, 0.0)) for name in names)]


def norms(design: Design, view: Corpus) -> list[Variant]:
    """The same rules under every norm."""
    return [replace(_sbr(design, "norms", name), norm=name) for name in NORMS]


def weight(design: Design, view: Corpus) -> list[Variant]:
    """F1 against one rule’s weight."""
    names = [named.name for named in _weighted_rules(_sbr(design, WEIGHT_STUDY), view)]
    if not names:
        raise SettingError("no rule has a weight to vary")
    name = design.rule or names[0]
    if name not in names:
        raise SettingError(unknown("rule", name, names))
    return [replace(_sbr(design, WEIGHT_STUDY, f"{value:g}"), weight=(name, value)) for value in WEIGHTS]


def definition_to_read_by(design: Design, view: Corpus) -> Definition:
    """That of the design's rule or, by default, one that is no criterion of another."""
    rules = RuleSet.read("\n".join(part for part in design.rules if part not in PRESETS)).rules
    definitions = {
        rules[place].name: own for place, own in definitions_among((own.rule for own in rules), view).items()
    }
    if not definitions:
        raise SettingError(
            "a replay needs a rule that defines a class, such as: forall x: Include(x) <-> A(x) and B(x)"
        )
    name = design.rule or list(definitions)[-1]
    if name not in definitions:
        raise SettingError(unknown("definition", name, definitions))
    return definitions[name]


def reading(design: Design, view: Corpus) -> list[Variant]:
    """Recall against the records read, likeliest first, with the definition under each norm and without criteria."""
    own_norm = definition_to_read_by(design, view).rule.options.norm
    base = _sbr(design, READING_STUDY)
    variants = [replace(base, label=name, norm=name) for name in dict.fromkeys([own_norm, *NORMS])]
    return [*variants, replace(base, label=WITHOUT_CRITERIA, rules=("none",))]


def paper(design: Design, view: Corpus) -> list[Variant]:
    """The paper’s Table 1 and Figure 2 with both presets. The given rules are its word rules."""
    presets = ("recommended", "paper")
    word_rules = tuple(part for part in design.rules if part not in presets)
    linear = replace(design.settings, kernel="linear")
    variants = methods(replace(design, rules=("recommended",)), view)
    variants.append(
        Variant(METHODS_STUDY, "sbr (paper preset)", ("paper",), linear, (RuleKind.TAXONOMY, RuleKind.CITATION))
    )
    for preset in presets:
        variants += kinds(replace(design, rules=(preset, *word_rules)), view, f"{KINDS_STUDY} ({preset} preset)")
    return variants


STUDIES: dict[str, Callable[[Design, Corpus], list[Variant]]] = {
    LABELS_STUDY: labels,
    METHODS_STUDY: methods,
    KINDS_STUDY: kinds,
    "leave-out": leave_out,
    "norms": norms,
    WEIGHT_STUDY: weight,
    READING_STUDY: reading,
    "paper": paper,
}
