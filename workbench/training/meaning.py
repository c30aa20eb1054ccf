"""Getting a corpus ready to be read for its meaning."""

from dataclasses import replace

from workbench.corpus.model import Corpus
from workbench.features.encoder import EncoderMissing, download, encoder_named
from workbench.learning.settings import Settings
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
