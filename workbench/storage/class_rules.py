"""How a project's rules follow an edit to its classes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from workbench.corpus.model import Corpus
from workbench.corpus.taxonomy import Taxonomy
from workbench.logic.english import sentence
from workbench.logic.rule import Rule
from workbench.logic.rulebook import Rulebook
from workbench.logic.syntax import Name
from workbench.rules.contradictions import ClassChange
from workbench.rules.criteria import Criteria
from workbench.rules.definitions import Definition, definitions_among
from workbench.rules.keywords import keyword_of, with_classes_renamed
from workbench.rules.patterns import class_name
from workbench.rules.presets import overruling, recommended
from workbench.storage.definitions import definitions_in
from workbench.storage.recommendations import by_name, recommended_beside, stated_task, with_newly_recommended
from workbench.storage.rule_edits import parsed, rules_in


@dataclass(frozen=True)
class MovedRules:
    """`switched_off` names the rules that the edit would have made contradict themselves."""

    text: str
    switched_off: list[str]


def classes_with_keywords(text: str, taxonomy: Taxonomy) -> set[int]:
    names = {keyword.class_name for rule in rules_in(Rulebook.read(text)) if (keyword := keyword_of(rule))}
    return {index for name in names if (index := taxonomy.index_of(name)) is not None}


@dataclass(frozen=True)
class _Move:
    before: Corpus
    after: Corpus
    heirs: Mapping[int, int]

    def successor(self, rule: Rule) -> Rule | None:
        """None for a keyword or the definition of a deleted class. A deleted criterion leaves its definition."""
        keyword = keyword_of(rule)
        if keyword and self.before.taxonomy.index_of(keyword.class_name) not in (None, *self.heirs):
            return None
        definition = Definition.of(rule, self.before.taxonomy)
        if definition and definition.index not in self.heirs:
            return None
        if definition and not self.heirs.keys() >= set(definition.criteria) and (criteria := Criteria.of(definition)):
            left = {self.heirs[index]: demand for index, demand in criteria.demands.items() if index in self.heirs}
            return Criteria(left).rule(self.after, self.heirs[definition.index], rule) if left else None
        return with_classes_renamed(rule, lambda name: self._heir_name(name, rule))

    def _heir_name(self, name: Name, rule: Rule) -> Name:
        origin = self.before.taxonomy.index_of(name.text)
        if origin is None or origin not in self.heirs or self.after.taxonomy.index_of(name.text) == self.heirs[origin]:
            return name
        heir = class_name(self.after, self.heirs[origin])
        is_hidden_by_variable = rule.template is not None and heir.text == rule.template.variable
        return replace(heir, quoted=True) if is_hidden_by_variable else heir


def _is_repeated_as_recommended(rule: Rule, recommended: Mapping[str, Rule]) -> bool:
    own = recommended.get(rule.name)
    return (
        own is not None and rule.template is not None and (own.formula, own.template) == (rule.formula, rule.template)
    )


def moved_rules(text: str, before: Corpus, after: Corpus, heirs: Mapping[int, int]) -> MovedRules:
    """Each rule names the heirs of its classes, and the recommended rules are repeated for the classes that now need them.

    Both corpora hold training labels only. `heirs` are as for `ClassChange`.
    """
    move = _Move(before, after, heirs)
    defining = filter(None, (move.successor(own.rule) for own in definitions_in(text, before).values()))
    was = recommended_beside(text, before)
    now = recommended(after, overruling(stated_task(text), after), definitions_among(defining, after).values())
    old_ones = by_name(was)
    new_ones = by_name(now)
    change = ClassChange(before, after, heirs)
    switched_off: list[str] = []
    book = original = Rulebook.read(text)
    for place, entry in reversed(list(enumerate(original.entries))):
        rule = parsed(entry)
        if rule is None:
            continue
        if _is_repeated_as_recommended(rule, old_ones):
            moved = replace(rule, template=new_ones[rule.name].template) if rule.name in new_ones else None
        else:
            moved = move.successor(rule)
        if moved and not moved.options.off and change.contradicts(rule, moved):
            switched_off.insert(0, rule.name or f"“{sentence(rule)}”")
            moved = moved.with_options(off=True)
        if moved != rule:
            book = book.replaced(place, moved) if moved else book.removed(place)
    return MovedRules(with_newly_recommended(text if book is original else book.text, was, now), switched_off)
