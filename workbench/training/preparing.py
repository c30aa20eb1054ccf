"""The slow work that comes before a problem can be set, with its progress: meaning, and similar documents."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.corpus.documents import SIMILAR
from workbench.corpus.model import Corpus
from workbench.features.encoder import EncoderMissing, download, encoder_named
from workbench.features.space import space_of
from workbench.learning.settings import Settings
from workbench.logic.syntax import Atom, name_of, walk
from workbench.rules.ruleset import NamedRule
from workbench.steps import Work


def prepared(corpus: Corpus, settings: Settings) -> Work[Corpus]:
    """The corpus under the features that the settings ask for.

    If those include meaning, the encoder is downloaded unless it is here, and every text is embedded unless it has
    been. Raises EncoderMissing if that cannot be done.
    """
    if settings.representation.has_meaning:
        if not any(corpus.documents.texts):
            raise EncoderMissing("meaning is read from text, and these documents have none")
        yield from download(settings.encoder)
        yield from encoder_named(settings.encoder).embed(corpus.documents.texts)
    return replace(corpus, representation=settings.representation)


def find_similar(corpus: Corpus, rules: Iterable[NamedRule]) -> Work[None]:
    """Finds each document's nearest neighbours, if a rule speaks of `Similar`. Grounding would do it in silence."""
    atoms = (part for named in rules for part in walk(named.rule.formula) if isinstance(part, Atom))
    if not corpus.states(SIMILAR) and any(name_of(atom.predicate).text == SIMILAR for atom in atoms):
        yield from space_of(corpus).find_nearest()
