"""Whether a project reads its documents for meaning, and what it would cost to."""

from workbench.app.hosting import pool
from workbench.app.studio.live_project import LiveProject
from workbench.app.studio.protocol import EmbeddingStatus
from workbench.corpus.language import ENGLISH, LANGUAGES
from workbench.features.encoder_download import DOWNLOAD_MB
from workbench.features.encoder_files import found_here, is_default
from workbench.features.encoder_runtimes import INSTALL_ENCODERS, lacks_extra, seconds_to_embed
from workbench.features.space import space_of
from workbench.jobs.pool import JobStatus
from workbench.jobs.tasks import AddEmbeddings
from workbench.steps import duration
from workbench.training.embedding import encoder_for

_WORTH_SAYING = 10  # seconds


def embedding_status(live: LiveProject) -> EmbeddingStatus:
    settings = live.state.settings
    documents = live.corpus.documents
    has_text = any(documents.texts)
    encoder = encoder_for(settings, documents)
    is_here = found_here(encoder) is not None
    needs_install = lacks_extra(encoder)
    is_usable = is_here and not needs_install
    passages = space_of(live.corpus).passage_count
    seconds = seconds_to_embed(encoder, passages)
    costs = []
    if not is_here:
        costs.append(f"{DOWNLOAD_MB[encoder.name]} MB download" if encoder.name in DOWNLOAD_MB else "a download")
    if seconds >= _WORTH_SAYING:
        costs.append(f"about {duration(seconds)}")
    job = pool().latest(live.project, AddEmbeddings)
    return EmbeddingStatus(
        possible=has_text,
        on=settings.representation.has_embeddings and is_usable,
        lacking=settings.representation.has_embeddings and not (is_usable and has_text),
        encoder=encoder.name,
        language=LANGUAGES[documents.language],
        is_foreign=documents.language != ENGLISH and is_default(encoder),
        passages=passages,
        cost=", ".join(costs),
        install=INSTALL_ENCODERS if needs_install else "",
        progress=(job.progress.message, job.progress.fraction) if job and job.under_way else None,
        failure=job.error if job and job.status is JobStatus.FAILED else "",
    )
