"""Getting the encoder, and embedding a corpus with it."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.corpus.documents import Documents
from workbench.corpus.model import Corpus
from workbench.corpus.text import EncoderId
from workbench.features.encoder_download import download
from workbench.features.encoder_files import EncoderError, found_here
from workbench.features.encoder_runtimes import check_runtime
from workbench.features.space import space_of
from workbench.learning.settings import Settings
from workbench.rules.ruleset import NamedRule
from workbench.rules.templates import mentions_topic
from workbench.steps import Work


def encoder_for(settings: Settings, documents: Documents) -> EncoderId:
    """The one that the settings name, or else the one for the documents' language."""
    return settings.encoder_id.for_language(documents.language)


def download_encoder(settings: Settings, documents: Documents) -> Work[None]:
    """Downloads the encoder, if the settings need one that is not here. Call it only where the user has asked for that."""
    if settings.representation.has_embeddings or settings.encoder_digest:
        encoder = encoder_for(settings, documents)
        check_runtime(encoder)
        yield from download(encoder)


def tied_to_encoder(settings: Settings, documents: Documents, rules: Iterable[NamedRule] = ()) -> Settings:
    """The settings with their encoder's name, revision and digest, if it is here and the features or a rule need it."""
    is_needed = settings.representation.has_embeddings or any(mentions_topic(named.rule.formula) for named in rules)
    found = found_here(encoder_for(settings, documents)) if is_needed else None
    return settings.with_encoder(found) if found else settings


def prepared(corpus: Corpus, settings: Settings) -> Work[Corpus]:
    """The corpus under the features that the settings ask for.

    If those include embeddings, every text is embedded unless it has been. Raises an EncoderError if that cannot be done.
    """
    if not len(corpus):  # facts alone have neither words nor embeddings
        return corpus
    corpus = replace(corpus, representation=settings.representation)
    if settings.representation.has_embeddings:
        if not any(corpus.documents.texts):
            raise EncoderError("meaning is read from text, and these documents have none. Use words as the features")
        check_runtime(space_of(corpus).encoder)
        yield from space_of(corpus).embed()
    return corpus
